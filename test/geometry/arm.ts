import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import { InverseKinematics } from "../../actors/geometry/ik.ts";
import type { Obstacle, Pose, RobotModel, Solid, Vec3, World } from "../../actors/geometry/model.ts";
import { type JointLimits, StepLimits } from "../../actors/motion/limits.ts";
import type { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import { loadRobotModel } from "../../src/model/load-model.ts";
import { loadMujoco } from "../../src/model/mujoco.ts";

export const mujoco: MainModule = await loadMujoco();

/** Six joints and a two-finger gripper, with every kind of shape, an offset anchor and a reference angle. */
export function armXml(scenery = ""): string {
  return `<mujoco><compiler angle="radian"/>
  <asset><mesh name="palm" vertex="-.02 -.04 0 .02 -.04 0 .02 .04 0 -.02 .04 0 -.01 -.05 .03 .01 -.05 .03 .01 .05 .03 -.01 .05 .03 0 0 .01"/></asset>
  <worldbody>${scenery}
  <body name="base"><geom type="cylinder" size=".06 .03" pos="0 0 .03"/>
  <body name="turret" pos="0 0 .065"><joint name="pan" range="-3 3"/><geom type="cylinder" size=".04 .03" pos="0 0 .03"/>
  <body name="upper" pos="0 0 .1"><joint name="lift" axis="0 1 0" pos="0 0 .01" range="-2 2"/><geom type="capsule" size=".03" fromto="0 0 .02 0 0 .3"/>
  <body name="forearm" pos="0 0 .3" euler="0 .2 0"><joint name="elbow" axis="0 1 0" ref=".2" range="-2.8 2.8"/><geom type="box" size=".02 .02 .08" pos="0 0 .1"/>
  <body name="twist" pos="0 0 .2"><joint name="roll" range="-3 3"/><geom type="capsule" size=".02" fromto="0 0 0 0 0 .08"/>
  <body name="wrist" pos="0 0 .1"><joint name="flex" axis="0 1 0" range="-2 2"/><geom type="sphere" size=".02"/>
  <body name="hand" pos="0 0 .07"><joint name="spin" range="-3 3"/><geom type="mesh" mesh="palm"/>
    <geom size=".2" contype="0" conaffinity="0"/><site name="tip" pos="0 0 .08"/>
    <body name="left" pos="0 .005 .055"><joint name="grip" type="slide" axis="0 1 0" range="0 .04"/><geom type="box" size=".008 .005 .025"/></body>
    <body name="right" pos="0 -.005 .055"><joint name="mirror" type="slide" axis="0 1 0"/><geom type="box" size=".008 .005 .025"/></body>
  </body></body></body></body></body></body></body></worldbody>
  <equality><joint joint1="mirror" joint2="grip" polycoef="0 -1 0 0 0"/></equality></mujoco>`;
}

export async function loadXml(
  xml: string,
  options: Omit<Parameters<typeof loadRobotModel>[0], "file">,
): Promise<RobotModel> {
  const folder = mkdtempSync(join(tmpdir(), "reins-model-"));
  writeFileSync(join(folder, "robot.xml"), xml);
  return loadRobotModel({ ...options, file: join(folder, "robot.xml") }).finally(() =>
    rmSync(folder, { recursive: true }),
  );
}

export function limitsOf({ joints }: RobotModel, gripper: string): JointLimits {
  const each = (value: number): number[] => joints.map(({ kind }) => (kind === "slide" ? value / 10 : value));
  return {
    joints: joints.map(({ name }) => name),
    lower: joints.map(({ lower }) => lower ?? -Math.PI),
    upper: joints.map(({ upper }) => upper ?? Math.PI),
    velocity: each(2),
    acceleration: each(10),
    jerk: each(500),
    isGripper: joints.map(({ name }) => name === gripper),
  };
}

export const arm = await loadXml(armXml(), { tool: "tip" });
export const limits = limitsOf(arm, "grip");
export const stepLimits = new StepLimits(limits, 1000);
export const READY = [0, 0.4, 1.5, 0, Math.PI - 1.9, 0, 0.02];

export function box(name: string, position: Vec3, halfSizeM: Vec3, keepOut = false): Obstacle {
  return { name, keepOut, shape: { kind: "box", halfSizeM }, pose: { position, quaternion: [1, 0, 0, 0] } };
}

export const TABLE = box("table", [0, 0, -0.01], [1, 1, 0.01]);

export function worldOf(...obstacles: Obstacle[]): World {
  return { clearanceM: 0.01, selfClearanceM: 0.005, workspace: null, obstacles };
}

export function pointingDown(x: number, y: number, z: number): Pose {
  return { position: [x, y, z], quaternion: [0, 0, 1, 0] };
}

const ik = new InverseKinematics(arm, limits);

/** The fingertips are level with the tool point. */
export function postureAt(x: number, y: number, z: number): Float64Array {
  const q = new Float64Array(7);
  const finding = finish(ik.solve(pointingDown(x, y, z), READY, q));
  if (finding) throw new Error(finding.message);
  return q;
}

/** Postures along a straight line of the tool, both ends included. */
export function line(from: Vec3, to: Vec3, count: number): Float64Array[] {
  const at = (index: number, axis: number): number =>
    from[axis] + ((to[axis] - from[axis]) * index) / (count - 1);
  return Array.from({ length: count }, (_, index) => postureAt(at(index, 0), at(index, 1), at(index, 2)));
}

export function randomPosture(random: Random, { lower, upper } = limits): Float64Array {
  return Float64Array.from(lower, (low, joint) => random.uniform(low, upper[joint]));
}

export function flat(points: readonly ArrayLike<number>[]): Float64Array {
  return Float64Array.from(points.flatMap((point) => Array.from(point)));
}

export function densely(points: readonly Float64Array[], stepRad: number): Float64Array[] {
  return points.flatMap((to, index) => {
    const from = points[Math.max(0, index - 1)];
    const steps =
      Math.ceil(Math.max(...to.map((value, joint) => Math.abs(value - from[joint]))) / stepRad) || 1;
    return Array.from({ length: steps }, (_, step) =>
      from.map((value, joint) => value + ((to[joint] - value) * (step + 1)) / steps),
    );
  });
}

/** A solid other than a hull, as MJCF. */
export function geomXml({ shape, pose }: Solid): string {
  const size =
    shape.kind === "box"
      ? shape.halfSizeM
      : "radiusM" in shape
        ? [shape.radiusM, "halfLengthM" in shape ? shape.halfLengthM : 0]
        : [1, 1, 1];
  return `<geom type="${shape.kind}" size="${size.join(" ")}" pos="${pose.position.join(" ")}" quat="${pose.quaternion.join(" ")}"/>`;
}

/** The arm among obstacles as MuJoCo sees it, with its own list of the pairs that count. */
export class Oracle {
  readonly model: MjModel;
  readonly data: MjData;
  private readonly pairs: [number, number, number][] = [];
  private readonly witness = new mujoco.DoubleBuffer(6);

  constructor(world: World) {
    this.model = mujoco.MjModel.from_xml_string(armXml(world.obstacles.map(geomXml).join("")));
    this.data = new mujoco.MjData(this.model);
    const { geom_bodyid: bodyOf, geom_contype: collides, body_parentid: parentOf, ngeom } = this.model;
    const [turret, left] = [2, 8];
    for (let a = 0; a < ngeom; a++) {
      for (let b = 0; b < a; b++) {
        const isSkipped = bodyOf[a] <= turret || bodyOf[b] === left || parentOf[bodyOf[a]] === bodyOf[b];
        if (isSkipped || !collides[a] || !collides[b]) continue;
        this.pairs.push([a, b, bodyOf[b] === 0 ? world.clearanceM : world.selfClearanceM]);
      }
    }
  }

  place(q: ArrayLike<number>): void {
    this.data.qpos.set([...Array.from(q), -q[6]]);
    mujoco.mj_kinematics(this.model, this.data);
  }

  /** The least distance beyond a clearance, up to 2 cm. */
  slackM(postures: readonly ArrayLike<number>[]): number {
    let leastM = 0.02;
    for (const q of postures) {
      this.place(q);
      for (const [a, b, clearanceM] of this.pairs) {
        leastM = Math.min(
          leastM,
          mujoco.mj_geomDistance(this.model, this.data, a, b, 0.04, this.witness) - clearanceM,
        );
      }
    }
    return leastM;
  }
}
