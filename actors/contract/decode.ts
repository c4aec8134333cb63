import type { Finding } from "../../machines/reasons.ts";
import { InverseKinematics } from "../geometry/ik.ts";
import type { Pose } from "../geometry/model.ts";
import { poseError } from "../geometry/pose.ts";
import type { JointLimits } from "../motion/limits.ts";
import { brief } from "../numbers.ts";
import type { Work } from "../work.ts";
import { poseCause } from "./causes.ts";
import type { Layout, PoseSlot } from "./layout.ts";
import { readPose } from "./pose-action.ts";

/** A contract's `maxStep` may be a few mm, which as an angle would allow no turn at all. */
const LEAST_TURN_BOUND_RAD = 0.5;

/** What a chunk's relative actions start from. */
export interface Start {
  /** The observed state, but for joints that keep their command. */
  readonly observed: readonly number[];
  /** The command at that time. Velocities go on from it, or a sagging arm would sink with each chunk. */
  readonly commanded: readonly number[];
}

/** `count` rows of joint positions. A joint that no column drives stays where it starts. */
export function decodeJoints(
  layout: Layout,
  actions: Float64Array,
  count: number,
  start: Start,
): Float64Array {
  const { observed, commanded } = start;
  const [jointCount, width] = [observed.length, layout.width];
  const targets = new Float64Array(count * jointCount);
  if (layout.joints.length < jointCount)
    for (let row = 0; row < count; row++) targets.set(observed, row * jointCount);
  for (const { column, joint, channel } of layout.joints) {
    const { anchor } = channel;
    // How much of each step the next one builds on. A measured state can only be predicted here.
    const carried =
      anchor === "measured" ? layout.followedShare : Number(anchor === "previous" || anchor === "velocity");
    let base = anchor === "absolute" ? 0 : anchor === "velocity" ? commanded[joint] : observed[joint];
    for (let row = 0; row < count; row++) {
      const value = channel.read(actions[row * width + column]);
      targets[row * jointCount + joint] = base + value;
      base += carried * value;
    }
  }
  return targets;
}

/** Turns Cartesian actions into joint positions. One job at a time. */
export class PoseDecoder {
  private readonly solvers: readonly InverseKinematics[];
  private readonly solved: Float64Array;
  private readonly error = new Float64Array(6);

  constructor(
    private readonly layout: Layout,
    limits: JointLimits,
  ) {
    this.solvers = layout.poses.map(({ tool }) => new InverseKinematics(tool.model, limits));
    this.solved = new Float64Array(limits.joints.length);
  }

  /** Fills in each arm's joints in the rows of `targets`. */
  *decode(actions: Float64Array, start: Start, targets: Float64Array): Work<Finding | null> {
    const { poses, contract, width, followedShare } = this.layout;
    const { anchor } = contract;
    const origin = anchor === "velocity" ? start.commanded : start.observed;
    for (const [arm, slot] of poses.entries()) {
      const predicted = [...origin];
      const first = slot.tool.poseAt(origin);
      let [last, seed]: [Pose, ArrayLike<number>] = [first, origin];
      for (let row = 0; row * origin.length < targets.length; row++) {
        const chained = anchor === "previous" || anchor === "velocity" ? last : first;
        const from = anchor === "measured" ? slot.tool.poseAt(predicted) : chained;
        const pose = readPose(contract, slot, actions, row * width, from);
        if (!pose) return this.noRotation(slot, row);
        const target = targets.subarray(row * origin.length, (row + 1) * origin.length);
        const jump = this.findJump(slot, row, last, pose);
        const failure = jump ?? (yield* this.solve(arm, pose, seed, target));
        if (failure && row > 0) return failure;
        if (failure)
          return { ...failure, message: failure.message + poseCause(this.layout, slot, actions, first) };
        for (const joint of slot.tool.joints)
          predicted[joint] += followedShare * (target[joint] - predicted[joint]);
        [last, seed] = [pose, target];
      }
    }
    return null;
  }

  /** Writes over `target` whatever in one action is relative to the state measured now. */
  *retarget(
    actions: Float64Array,
    row: number,
    measured: readonly number[],
    target: Float64Array,
  ): Work<Finding | null> {
    const { joints, poses, contract, width } = this.layout;
    for (const { column, joint, channel } of joints) {
      if (channel.anchor === "measured")
        target[joint] = measured[joint] + channel.read(actions[row * width + column]);
    }
    if (contract.anchor !== "measured") return null;
    for (const [arm, slot] of poses.entries()) {
      const pose = readPose(contract, slot, actions, row * width, slot.tool.poseAt(measured));
      const failure = pose ? yield* this.solve(arm, pose, measured, target) : this.noRotation(slot, row);
      if (failure) return failure;
    }
    return null;
  }

  private *solve(
    arm: number,
    pose: Pose,
    seed: ArrayLike<number>,
    target: Float64Array,
  ): Work<Finding | null> {
    const failure = yield* this.solvers[arm].solve(pose, seed, this.solved);
    for (const joint of this.layout.poses[arm].tool.joints) target[joint] = this.solved[joint];
    return failure;
  }

  private noRotation({ name: subject }: PoseSlot, row: number): Finding {
    const message = `${subject}: action ${row} holds no rotation in the form ${this.layout.contract.rotation}. Check actions.rotation.`;
    return { code: "WRONG_SHAPE", subject, message };
  }

  private findJump({ name: subject }: PoseSlot, row: number, from: Pose, to: Pose): Finding | null {
    const { error } = this;
    const { maxStep } = this.layout.contract;
    poseError(from, to, error);
    const jump = (verb: string, value: number, unit: string, bound: number): Finding | null => {
      if (value <= bound) return null;
      const message = `${subject}: action ${row} ${verb} the tool ${brief(value)} ${unit}, the limit is ${bound}.`;
      return { code: "DISCONTINUOUS", subject, value, bound, message };
    };
    return (
      jump("moves", Math.hypot(error[0], error[1], error[2]), "m", maxStep) ??
      jump("turns", Math.hypot(error[3], error[4], error[5]), "rad", Math.max(maxStep, LEAST_TURN_BOUND_RAD))
    );
  }
}
