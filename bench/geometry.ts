import { resolve } from "node:path";
import type { MjData, MjModel } from "@mujoco/mujoco";
import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import type { ShapeSettings } from "../actors/cell/world.ts";
import type { Cell } from "../src/index.ts";
import { compileSource, readModelSource } from "../src/model/compile.ts";
import { ids, namesOf } from "../src/model/fields.ts";
import { jointsOf } from "../src/model/joints.ts";
import { loadMujoco } from "../src/model/mujoco.ts";
import { collides } from "../src/model/solids.ts";
import { extended } from "../src/model/source.ts";

// The robot's own description, placed and measured by MuJoCo. The product lends only its file loader.

const mujoco = await loadMujoco();
const FAR_M = 0.2;
const PREFIX = "judged/";

export interface Solid {
  readonly id: number;
  readonly kind: "obstacle" | "link" | "part";
  readonly name: string;
  /** The rigid group of bodies that it belongs to, and the group that this hangs from. */
  readonly weld: number;
  readonly parentWeld: number;
}

function poseOf({ atM, rpyRad }: { atM: readonly number[]; rpyRad: readonly number[] }): Matrix4 {
  const [roll, pitch, yaw] = rpyRad;
  return new Matrix4()
    .makeRotationFromEuler(new Euler(roll, pitch, yaw, "ZYX"))
    .setPosition(atM[0], atM[1], atM[2]);
}

function sizeOf(solid: ShapeSettings): number[] {
  if (solid.shape === "box") return solid.sizeM.map((sideM) => sideM / 2);
  if (solid.shape === "cylinder") return [solid.radiusM, solid.lengthM / 2];
  return solid.shape === "sphere" ? [solid.radiusM] : [1, 1, 1];
}

/** The cell's obstacles and parts are the last geoms of the world, and are placed by hand. */
async function compile({ folder, robot, world }: Cell): Promise<MjModel> {
  const geoms = [...Object.values(world.obstacles), ...Object.values(world.parts)].map(
    (solid, at) => `<geom name="${PREFIX}${at}" type="${solid.shape}" size="${sizeOf(solid).join(" ")}"/>`,
  );
  const source = await readModelSource(resolve(folder, robot.model));
  return compileSource(mujoco, extended(source, `<worldbody>${geoms.join("")}</worldbody>`));
}

/** The robot among the cell's obstacles and keep-out volumes, with each part in the tool's grasp. */
export class Geometry {
  readonly solids: readonly Solid[];
  /** Pairs of links that the description lets touch. */
  readonly excluded: readonly (readonly string[])[];
  /** No point of the robot moves further than this for a radian, or a metre, of any joint. */
  readonly reachM: number;
  /** As last placed. */
  readonly tool = new Matrix4();
  private readonly data: MjData;
  private readonly witness = new mujoco.DoubleBuffer(6);
  private readonly joints: { address: number; source: number; multiplier: number; offset: number }[];
  private readonly toolBody: number;
  private readonly toolInBody = new Matrix4();
  /** In the map for an obstacle, and in the tool's frame for a part. */
  private readonly loose: { id: number; isPart: boolean; pose: Matrix4 }[];

  static async of(cell: Cell): Promise<Geometry> {
    return new Geometry(cell, await compile(cell));
  }

  private constructor(
    private readonly cell: Cell,
    private readonly model: MjModel,
  ) {
    this.data = new mujoco.MjData(model);
    const { moving } = jointsOf(mujoco, model, cell.limits.joints);
    this.joints = [...moving].map(([id, drive]) => {
      const address = model.jnt_qposadr[id];
      return { ...drive, address, offset: drive.offset + model.qpos0[address] };
    });
    const bodies = namesOf(mujoco, model, "body");
    const site = namesOf(mujoco, model, "site").indexOf(cell.robot.tool);
    this.toolBody = site < 0 ? bodies.indexOf(cell.robot.tool) : model.site_bodyid[site];
    if (site >= 0) readPose(this.toolInBody, model.site_pos, model.site_quat, site);

    const first = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM.value, `${PREFIX}0`);
    const { obstacles, parts } = cell.world;
    this.loose = [
      ...Object.values(obstacles).map((one) => ({ isPart: false, pose: poseOf(one) })),
      ...Object.values(parts).map(({ grasp }) => ({ isPart: true, pose: poseOf(grasp).invert() })),
    ].map((one, at) => ({ ...one, id: first + at }));
    const roots = new Set([...moving.keys()].map((id) => model.body_rootid[model.jnt_bodyid[id]]));
    const links = ids(model.ngeom).filter(
      (id) => collides(model, id) && roots.has(model.body_rootid[model.geom_bodyid[id]]),
    );
    const solid = (id: number, kind: Solid["kind"], name: string, body: number): Solid => {
      const weld = model.body_weldid[body];
      return { id, kind, name, weld, parentWeld: model.body_weldid[model.body_parentid[weld]] };
    };
    const partsFrom = first + Object.keys(obstacles).length;
    this.solids = [
      ...Object.keys(obstacles).map((name, at) => solid(first + at, "obstacle", name, 0)),
      ...links.map((id) => solid(id, "link", bodies[model.geom_bodyid[id]], model.geom_bodyid[id])),
      ...Object.keys(parts).map((name, at) => solid(partsFrom + at, "part", name, this.toolBody)),
    ];
    this.excluded = Array.from<number, string[]>(model.exclude_signature, (both) => [
      bodies[both >>> 16],
      bodies[both & 0xffff],
    ]);
    this.reachM = this.longestLeverM();
  }

  /** `base` starts with the x, y and yaw of a mobile base in the map. */
  place(q: readonly number[], base: readonly number[] | null = null): void {
    const { model, data, cell } = this;
    const { qpos, geom_xpos: positions, geom_xmat: rotations } = data;
    for (const { address, source, multiplier, offset } of this.joints)
      qpos[address] = multiplier * q[source] + offset;
    mujoco.mj_kinematics(model, data);
    readPose(this.tool, data.xpos, data.xquat, this.toolBody).multiply(this.toolInBody);
    const map = new Matrix4();
    if (base && cell.base) {
      map.makeRotationZ(base[2]).setPosition(base[0], base[1], 0);
      map.multiply(poseOf(cell.base.armAt)).invert();
    }
    for (const { id, isPart, pose } of this.loose) {
      const { elements } = new Matrix4().multiplyMatrices(isPart ? this.tool : map, pose);
      for (let row = 0; row < 3; row++) {
        positions[3 * id + row] = elements[12 + row];
        for (let column = 0; column < 3; column++)
          rotations[9 * id + 3 * row + column] = elements[4 * column + row];
      }
    }
  }

  /** Negative for an overlap, and never more than `FAR_M`. */
  distanceM(a: Solid, b: Solid): number {
    return mujoco.mj_geomDistance(this.model, this.data, a.id, b.id, FAR_M, this.witness);
  }

  delete(): void {
    for (const owned of [this.witness, this.data, this.model]) owned.delete();
  }

  /** Each chain stretched out straight, with every slide at its furthest. */
  private longestLeverM(): number {
    const { model, cell } = this;
    const lengthM = (values: number[], id: number): number =>
      new Vector3().fromArray(values, 3 * id).length();
    const chainM = (body: number): number =>
      body === 0 ? 0 : lengthM(model.body_pos, body) + chainM(model.body_parentid[body]);
    const originM = (pose: Matrix4): number => new Vector3().setFromMatrixPosition(pose).length();
    const tipsM = this.solids.map(({ id, kind }) => {
      if (kind === "obstacle") return 0;
      const grasp = this.loose.find((one) => one.id === id)?.pose;
      const centreM = grasp
        ? chainM(this.toolBody) + originM(this.toolInBody) + originM(grasp)
        : chainM(model.geom_bodyid[id]) + lengthM(model.geom_pos, id);
      return centreM + model.geom_rbound[id];
    });
    const { lower, upper } = cell.limits;
    const slackM = [
      ...ids(model.njnt).map((id) => 2 * lengthM(model.jnt_pos, id)),
      ...cell.model.joints.map(({ kind }, at) => (kind === "slide" ? Math.max(-lower[at], upper[at]) : 0)),
    ];
    const leverM = slackM.reduce((sum, one) => sum + one, Math.max(...tipsM));
    const gearing = (joint: number): number =>
      this.joints.reduce(
        (sum, { source, multiplier }) => sum + (source === joint ? Math.abs(multiplier) : 0),
        0,
      );
    return Math.max(1, leverM) * Math.max(...lower.map((_, joint) => gearing(joint)));
  }
}

function readPose(into: Matrix4, positions: number[], quaternions: number[], id: number): Matrix4 {
  const at = 4 * id;
  const turn = new Quaternion(quaternions[at + 1], quaternions[at + 2], quaternions[at + 3], quaternions[at]);
  return into.compose(new Vector3().fromArray(positions, 3 * id), turn, new Vector3(1, 1, 1));
}
