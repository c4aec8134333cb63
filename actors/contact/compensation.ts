import type { Cell } from "../cell/cell.ts";
import type { ContactSettings } from "../cell/contact.ts";
import { poseOf } from "../cell/resolve-world.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { HeldPart, Inertial } from "../geometry/model.ts";
import { carry, carryBack, rotateBack, type Transform, transformOf } from "../geometry/transform.ts";
import { addScaled, cross, scale, vector } from "../geometry/vector.ts";
import { rotateWrench } from "./vectors.ts";

/** The model's masses from the tool's link on, in the tool's frame. */
function modelLoads({ model, robot }: Cell): Inertial[] {
  const kinematics = new Kinematics(model);
  kinematics.update(robot.home);
  const tool = transformOf(kinematics.toolPose());
  const isCarried = (link: number): boolean =>
    link >= 0 && (link === model.frames[model.tool].link || isCarried(model.links[link].parent));
  return model.links.flatMap(({ inertial }, link): Inertial[] => {
    if (!inertial || !isCarried(link)) return [];
    const at = Float64Array.from(inertial.atM);
    carry(kinematics.linkTransform(link), at, at);
    carryBack(tool, at, at);
    return [{ massKg: inertial.massKg, atM: [at[0], at[1], at[2]] }];
  });
}

/** Turns a sensor's reading into the world's wrench on the tool, about the tool point and in its frame. */
export class Compensation {
  /** The force of the weight that was last taken out. */
  readonly weightN = vector();
  private readonly sensor: Transform;
  private readonly sensorAtM: Float64Array;
  private readonly sign: number;
  private readonly toolLoads: readonly Inertial[];
  private readonly gravity: Float64Array;
  private massKg = 0;
  private readonly momentKgM = vector();
  private readonly read = new Float64Array(6);
  private readonly down = vector();
  private readonly torque = vector();

  constructor(
    private readonly cell: Cell,
    { sensor }: ContactSettings["wrench"],
  ) {
    const { payload, gravityMps2 } = cell.robot;
    this.sensor = transformOf(poseOf(sensor));
    this.sensorAtM = Float64Array.from(sensor.atM);
    this.sign = sensor.sign;
    this.gravity = Float64Array.from(gravityMps2);
    if (sensor.readsWeight) this.toolLoads = payload ? [payload] : modelLoads(cell);
    else this.toolLoads = [];
    this.hold(null);
  }

  hold(part: HeldPart | null): void {
    const held = part && { massKg: this.cell.world.parts[part.name].massKg, atM: part.pose.position };
    this.massKg = 0;
    this.momentKgM.fill(0);
    for (const { massKg, atM } of held ? [...this.toolLoads, held] : this.toolLoads) {
      this.massKg += massKg;
      addScaled(this.momentKgM, massKg, Float64Array.from(atM));
    }
  }

  /** The sensor's bias stays in `out`. */
  apply(reading: readonly number[], toolRotation: Float64Array, out: Float64Array): void {
    const { read, down, torque, weightN } = this;
    for (let axis = 0; axis < 6; axis++) read[axis] = this.sign * reading[axis];
    rotateWrench(this.sensor, read, out);
    cross(this.sensorAtM, out, torque);
    for (let axis = 0; axis < 3; axis++) out[3 + axis] += torque[axis];
    rotateBack(toolRotation, this.gravity, down);
    scale(down, this.massKg, weightN);
    cross(this.momentKgM, down, torque);
    for (let axis = 0; axis < 3; axis++) {
      out[axis] -= weightN[axis];
      out[3 + axis] -= torque[axis];
    }
  }
}
