import type { Finding } from "../../machines/reasons.ts";
import type { JointLimits } from "../motion/limits.ts";
import type { Random } from "../random.ts";
import type { Work } from "../work.ts";
import type { Clearance } from "./clearance.ts";
import { findJump, InverseKinematics, TURN_WEIGHT_M } from "./ik.ts";
import { Kinematics } from "./kinematics.ts";
import type { Pose, RobotModel } from "./model.ts";
import { multiplyQuaternions, poseError, quaternionFromRotationVector } from "./pose.ts";
import { connect, type Space, shorten } from "./rrt.ts";

/** A polyline in joint space, from the start to the goal, both included. */
export interface Plan {
  corners: Float64Array[];
}

const IK_RESTARTS = 40;
const ENOUGH_GOALS = 4;
/** Extra room to search with, in turn. A spline will round the corners, so some is better than none. */
const ROOMS_M = [0.004, 0];
const MAX_LINE_STEPS = 2000;

/** Plans paths that its `Clearance`, as configured, accepts. Grippers stay as they start. One plan at a time. */
export class Planner {
  private readonly limits: JointLimits;
  private readonly clearance: Clearance;
  private readonly kinematics: Kinematics;
  private readonly ik: InverseKinematics;

  constructor(model: RobotModel, limits: JointLimits, clearance: Clearance) {
    this.limits = limits;
    this.clearance = clearance;
    this.kinematics = new Kinematics(model);
    this.ik = new InverseKinematics(model, limits);
  }

  *planTo(from: ArrayLike<number>, goal: Pose | readonly number[], random: Random): Work<Plan | Finding> {
    const start = Float64Array.from(from);
    const goals = yield* "position" in goal
      ? this.poseGoals(start, goal, random)
      : this.jointGoals(start, goal);
    if (!Array.isArray(goals)) return goals;
    const blocked = yield* this.sweep([start, goals[0]]);
    if (!blocked) return { corners: [start, goals[0]] };
    for (const roomM of ROOMS_M) {
      const space = this.spaceAround(start, roomM, random);
      const path = yield* connect(space, start, goals);
      const corners = path && (yield* shorten(space, path, random));
      // Edges were checked one by one, and half of them backwards.
      if (corners && !(yield* this.sweep(corners))) return { corners };
    }
    return {
      ...blocked,
      code: "NO_PATH",
      message: `no way round was found. On the direct way, ${blocked.message}`,
    };
  }

  /** Keeps the tool on a straight line, turning steadily, with a corner every `stepM`. */
  *straightTo(from: ArrayLike<number>, goal: Pose, stepM: number): Work<Plan | Finding> {
    const line = yield* this.lineTo(from, goal, stepM);
    return "code" in line ? line : ((yield* this.sweep(line.corners)) ?? line);
  }

  /** The same line, not yet checked against anything in its way. */
  *lineTo(from: ArrayLike<number>, goal: Pose, stepM: number): Work<Plan | Finding> {
    const corners = [Float64Array.from(from)];
    const twist = new Float64Array(6);
    this.kinematics.update(corners[0]);
    const origin = this.kinematics.toolPose();
    poseError(origin, goal, twist);
    const travelM = Math.hypot(...twist.map((value, row) => (row < 3 ? value : value * TURN_WEIGHT_M)));
    const steps = Math.min(MAX_LINE_STEPS, Math.ceil(travelM / stepM) || 1);
    for (let step = 1; step <= steps; step++) {
      const [last, next] = [corners[step - 1], new Float64Array(from.length)];
      const finding =
        (yield* this.ik.solve(partWay(origin, twist, step / steps), last, next)) ??
        findJump(this.limits.joints, last, next, travelM / steps);
      if (finding) return finding;
      corners.push(next);
    }
    return { corners };
  }

  private *jointGoals(start: Float64Array, goal: readonly number[]): Work<Float64Array[] | Finding> {
    const { joints, lower, upper, isGripper } = this.limits;
    const q = start.map((value, joint) => (isGripper[joint] ? value : goal[joint]));
    for (const [joint, value] of q.entries()) {
      if (value < Math.min(lower[joint], start[joint]) || value > Math.max(upper[joint], start[joint])) {
        const bound = value < lower[joint] ? lower[joint] : upper[joint];
        const message = `${joints[joint]}: the goal is ${value.toFixed(3)}, the limit is ${bound.toFixed(3)}`;
        return { code: "POSITION_LIMIT", message, subject: joints[joint], value, bound };
      }
    }
    return (yield* this.clearance.checkGoal(start, q)) ?? [q];
  }

  /** The solution next to the start if it is free, and otherwise a few from random seeds, nearest first. */
  private *poseGoals(start: Float64Array, goal: Pose, random: Random): Work<Float64Array[] | Finding> {
    const nearest = start.slice();
    let reason = yield* this.solveFree(start, goal, nearest);
    if (!reason) return [nearest];
    const goals: Float64Array[] = [];
    for (let restart = 1; restart <= IK_RESTARTS && goals.length < ENOUGH_GOALS; restart++) {
      const q = this.sample(start, random, Math.min(1, (2 * restart) / IK_RESTARTS));
      const finding = yield* this.solveFree(start, goal, q);
      if (!finding) goals.push(q);
      // What is in the way says more than that some seed led nowhere.
      else if (reason.code === "UNREACHABLE" && finding.code !== "UNREACHABLE") reason = finding;
    }
    const farness = (q: Float64Array): number => Math.hypot(...q.map((value, joint) => value - start[joint]));
    return goals.length > 0 ? goals.sort((a, b) => farness(a) - farness(b)) : reason;
  }

  /** A jump does not matter here, since the path to the goal is planned in joint space. */
  private *solveFree(start: Float64Array, goal: Pose, q: Float64Array): Work<Finding | null> {
    const finding = yield* this.ik.solve(goal, q, q);
    return finding?.code === "UNREACHABLE" ? finding : yield* this.clearance.checkGoal(start, q);
  }

  /** A random posture, drawn in towards the start when `spread` is under 1. */
  private sample(start: Float64Array, random: Random, spread: number): Float64Array {
    const { lower, upper, isGripper } = this.limits;
    return start.map((value, joint) => {
      if (isGripper[joint]) return value;
      const drawn = random.uniform(
        Math.max(lower[joint], value - 2 * Math.PI),
        Math.min(upper[joint], value + 2 * Math.PI),
      );
      return value + spread * (drawn - value);
    });
  }

  private spaceAround(start: Float64Array, roomM: number, random: Random): Space {
    return {
      sample: () => this.sample(start, random, 1),
      isFree: (from, to) => this.isFree([from, to], roomM),
    };
  }

  private *isFree(corners: readonly Float64Array[], roomM: number): Work<boolean> {
    return (yield* this.sweep(corners, roomM)) === null;
  }

  sweep(corners: readonly Float64Array[], roomM = 0): Work<Finding | null> {
    const points = new Float64Array(corners.length * corners[0].length);
    for (const [index, corner] of corners.entries()) points.set(corner, index * corner.length);
    return this.clearance.sweep(points, corners.length, roomM);
  }
}

function partWay({ position, quaternion }: Pose, twist: Float64Array, share: number): Pose {
  const [x, y, z, ...turn] = twist.map((value) => value * share);
  return {
    position: [position[0] + x, position[1] + y, position[2] + z],
    quaternion: multiplyQuaternions(quaternionFromRotationVector(turn), quaternion),
  };
}
