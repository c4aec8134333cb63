import type { Finding } from "../../machines/reasons.ts";
import type { JointLimits } from "../motion/limits.ts";
import type { Work } from "../work.ts";
import { jointsBetween } from "./clearance/chain.ts";
import { Kinematics } from "./kinematics.ts";
import type { Pose, RobotModel } from "./model.ts";
import { poseError } from "./pose.ts";
import { TwistSolver } from "./twist.ts";

/** A radian of the tool's rotation counts as this much travel. */
export const TURN_WEIGHT_M = 0.2;
/** An arm short of joints gives up orientation by stages, and so ends at the nearest one it can have. */
const POSITION_FIRST_WEIGHTS_M = [TURN_WEIGHT_M / 2, 0.005, 0];
const POSITION_TOLERANCE_M = 1e-4;
const ROTATION_TOLERANCE_RAD = 1e-3;
const CONVERGED_M = 1e-7;
const STALLED_RAD = 1e-7;
const MAX_STEPS = 80;
const LONGEST_STEP_RAD = 0.3;
const FIRST_DAMPING = 0.01;
const LEAST_DAMPING = 1e-5;
const STEP_UNITS = 3;
/** A joint that moves more than `JUMP_RAD` must move the tool by this much a radian. */
const LEAST_LEVER_M = 0.02;
const JUMP_RAD = 0.1;

/** Refuses a large joint motion for a small one of the tool, which is how a singularity shows. */
export function findJump(
  names: readonly string[],
  from: ArrayLike<number>,
  to: ArrayLike<number>,
  toolTravelM: number,
): Finding | null {
  const bound = Math.max(JUMP_RAD, toolTravelM / LEAST_LEVER_M);
  const joint = names.findIndex((_, index) => Math.abs(to[index] - from[index]) > bound);
  if (joint < 0) return null;
  const value = Math.abs(to[joint] - from[joint]);
  const message = `${names[joint]}: moves ${value.toFixed(2)} rad for ${(toolTravelM * 1000).toFixed(1)} mm of the tool, the limit is ${bound.toFixed(2)}`;
  return { code: "SINGULARITY", message, subject: names[joint], value, bound };
}

/** Finds joint positions for a tool pose, by Levenberg and Marquardt's method. One solve at a time. */
export class InverseKinematics {
  private readonly tool: string;
  private readonly limits: JointLimits;
  private readonly kinematics: Kinematics;
  private readonly solver: TwistSolver;
  private readonly setsOrientation: boolean;
  private readonly jacobian: Float64Array;
  private readonly error = new Float64Array(6);
  private readonly start: Float64Array;
  private readonly step: Float64Array;
  private readonly trial: Float64Array;

  constructor(model: RobotModel, limits: JointLimits) {
    const count = model.joints.length;
    const sources = jointsBetween(model, model.frames[model.tool].link, -1).map(({ joint }) => joint.source);
    this.tool = model.tool;
    this.limits = limits;
    this.kinematics = new Kinematics(model);
    this.solver = new TwistSolver(count);
    this.setsOrientation = new Set(sources.filter((joint) => !limits.isGripper[joint])).size >= 6;
    this.jacobian = new Float64Array(6 * count);
    this.start = new Float64Array(count);
    this.step = new Float64Array(count);
    this.trial = new Float64Array(count);
  }

  /** `out` may be `seed`. After a finding it holds the nearest that was found. */
  *solve(target: Pose, seed: ArrayLike<number>, out: Float64Array): Work<Finding | null> {
    const { start } = this;
    for (let joint = 0; joint < start.length; joint++)
      start[joint] = out[joint] = this.withinRange(joint, seed[joint]);
    const travelM = this.errorAt(start, target, TURN_WEIGHT_M);
    for (const weightM of this.setsOrientation ? [TURN_WEIGHT_M] : POSITION_FIRST_WEIGHTS_M) {
      yield* this.descend(target, weightM, out);
    }
    return this.findMiss(target, out) ?? findJump(this.limits.joints, start, out, travelM);
  }

  private *descend(target: Pose, weightM: number, q: Float64Array): Work<void> {
    const { step, trial } = this;
    let damping = FIRST_DAMPING;
    let errorM = this.errorAt(q, target, weightM);
    for (let steps = 0; steps < MAX_STEPS && errorM > CONVERGED_M; steps++) {
      this.findStep(q, weightM, damping);
      let longest = 0;
      for (let joint = 0; joint < step.length; joint++) longest = Math.max(longest, Math.abs(step[joint]));
      if (longest < STALLED_RAD) return;
      const share = Math.min(1, LONGEST_STEP_RAD / longest);
      for (let joint = 0; joint < step.length; joint++)
        trial[joint] = this.withinRange(joint, q[joint] + share * step[joint]);
      const trialM = this.errorAt(trial, target, weightM);
      const improved = trialM < errorM;
      if (improved) q.set(trial);
      damping = improved ? Math.max(LEAST_DAMPING, damping / 3) : damping * 4;
      errorM = improved ? trialM : this.errorAt(q, target, weightM);
      yield STEP_UNITS;
    }
  }

  /** Solves again without each joint that the step would drive into a limit it already rests on. */
  private findStep(q: Float64Array, weightM: number, damping: number): void {
    const { jacobian, step, limits } = this;
    const count = step.length;
    this.kinematics.jacobian(jacobian);
    for (let i = 3 * count; i < 6 * count; i++) jacobian[i] *= weightM;
    step.fill(0);
    for (let round = 0; round <= count; round++) {
      let blocked = false;
      for (let joint = 0; joint < count; joint++) {
        const isBlocked =
          step[joint] < 0
            ? q[joint] <= limits.lower[joint]
            : step[joint] > 0 && q[joint] >= limits.upper[joint];
        if (isBlocked || limits.isGripper[joint])
          for (let row = 0; row < 6; row++) jacobian[row * count + joint] = 0;
        blocked ||= isBlocked;
      }
      if (round > 0 && !blocked) return;
      this.solver.solve(jacobian, this.error, step, damping);
    }
  }

  /** Leaves the kinematics at `q` and the weighted error in `error`. */
  private errorAt(q: Float64Array, target: Pose, weightM: number): number {
    const { error } = this;
    this.kinematics.update(q);
    poseError(this.kinematics.toolPose(), target, error);
    for (let axis = 3; axis < 6; axis++) error[axis] *= weightM;
    return Math.hypot(error[0], error[1], error[2], error[3], error[4], error[5]);
  }

  private withinRange(joint: number, value: number): number {
    const { lower, upper, isGripper } = this.limits;
    return isGripper[joint] ? value : Math.max(lower[joint], Math.min(upper[joint], value));
  }

  private findMiss(target: Pose, q: Float64Array): Finding | null {
    const { error, tool: subject } = this;
    this.errorAt(q, target, 1);
    const miss = (value: number, bound: number, unit: string): Finding => {
      const message = `${subject}: gets no nearer than ${(value * 1000).toFixed(1)} ${unit} to the target, the tolerance is ${(bound * 1000).toFixed(1)} ${unit}`;
      return { code: "UNREACHABLE", message, subject, value, bound };
    };
    const missM = Math.hypot(error[0], error[1], error[2]);
    const missRad = Math.hypot(error[3], error[4], error[5]);
    if (!(missM <= POSITION_TOLERANCE_M)) return miss(missM, POSITION_TOLERANCE_M, "mm");
    const allowedRad = this.setsOrientation ? ROTATION_TOLERANCE_RAD : Infinity;
    return missRad <= allowedRad ? null : miss(missRad, ROTATION_TOLERANCE_RAD, "mrad");
  }
}
