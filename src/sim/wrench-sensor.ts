import type { Cell } from "../../actors/cell/cell.ts";
import type { Random } from "../../actors/random.ts";
import { ids } from "../model/fields.ts";
import type { Physics } from "./physics.ts";

/** A torque's noise and bias are those of a force on these levers. */
const NOISE_LEVER_M = 0.04;
const BIAS_LEVER_M = 0.03;

const deviations = (forceN: number, leverM: number): number[] =>
  ids(6).map((axis) => (axis < 3 ? forceN : forceN * leverM));

function addressOf({ mujoco, model }: Physics, kind: "force" | "torque", site: number): number {
  const type = (kind === "force" ? mujoco.mjtSensor.mjSENS_FORCE : mujoco.mjtSensor.mjSENS_TORQUE).value;
  const sensor = ids(model.nsensor).find(
    (id) => model.sensor_type[id] === type && model.sensor_objid[id] === site,
  );
  if (sensor === undefined) {
    throw new Error(`robot.hasWrench needs a <${kind}> sensor on the tool's site. Add one to the model.`);
  }
  return model.sensor_adr[sensor];
}

/** A wrist sensor: noisy, late, biased, and loaded by the tool that hangs from it. */
export class WrenchSensor {
  readonly measured = new Float64Array(6);
  readonly truth = new Float64Array(6);
  readonly delayMs: number;
  private readonly site: number;
  private readonly forceAddress: number;
  private readonly torqueAddress: number;
  private readonly noise: readonly number[];
  private readonly bias: readonly number[];
  /** The last few wrenches, as a ring. */
  private readonly inFlight: Float64Array;
  private oldest = 0;
  /** The tool's weight in the base frame, and its centre of mass in the tool's. */
  private readonly weightN: readonly number[];
  private readonly centreM: readonly number[];

  /** `physics` must be up to date with its positions. */
  constructor(
    private readonly physics: Physics,
    { robot, simulation }: Cell,
    private readonly random: Random,
  ) {
    const { model, data, periodS } = physics;
    this.site = physics.idOf("site", robot.tool);
    this.forceAddress = addressOf(physics, "force", this.site);
    this.torqueAddress = addressOf(physics, "torque", this.site);
    const { delayMs, noiseN, biasN } = simulation.wrench;
    this.noise = deviations(noiseN, NOISE_LEVER_M);
    this.bias = deviations(biasN, BIAS_LEVER_M).map((deviation) => random.normal(deviation));
    const body: number = model.site_bodyid[this.site];
    this.weightN = ids(3).map((axis) => model.opt.gravity[axis] * model.body_subtreemass[body]);
    const lever = ids(3).map(
      (axis) => data.subtree_com[3 * body + axis] - data.site_xpos[3 * this.site + axis],
    );
    this.centreM = ids(3).map((axis) => this.alongToolAxis(axis, lever));
    const delayTicks = Math.round(delayMs / (1000 * periodS));
    this.delayMs = 1000 * periodS * delayTicks;
    this.inFlight = new Float64Array(6 * (delayTicks + 1));
    for (let tick = 0; tick <= delayTicks; tick++) this.sample();
  }

  sample(): void {
    const { inFlight, truth, measured } = this;
    const { sensors } = this.physics.views;
    const newest = this.oldest;
    this.oldest = (newest + 6) % inFlight.length;
    // MuJoCo gives what the arm exerts on the tool, which is the opposite.
    for (let axis = 0; axis < 3; axis++) {
      truth[axis] = inFlight[newest + axis] = -sensors[this.forceAddress + axis];
      truth[3 + axis] = inFlight[newest + 3 + axis] = -sensors[this.torqueAddress + axis];
    }
    for (let axis = 0; axis < 6; axis++) {
      measured[axis] = inFlight[this.oldest + axis] + this.bias[axis] + this.random.normal(this.noise[axis]);
    }
    this.removeWeight(truth);
  }

  private removeWeight(wrench: Float64Array): void {
    const { centreM, weightN } = this;
    for (let axis = 0; axis < 3; axis++) {
      const forceN = this.alongToolAxis(axis, weightN);
      const next = (axis + 1) % 3;
      const last = (axis + 2) % 3;
      wrench[axis] -= forceN;
      wrench[3 + next] -= centreM[last] * forceN;
      wrench[3 + last] += centreM[next] * forceN;
    }
  }

  private alongToolAxis(axis: number, vector: readonly number[]): number {
    const rotations = this.physics.views.siteRotations;
    const at = 9 * this.site + axis;
    return rotations[at] * vector[0] + rotations[at + 3] * vector[1] + rotations[at + 6] * vector[2];
  }
}
