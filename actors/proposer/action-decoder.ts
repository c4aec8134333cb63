import type { Finding } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { InverseKinematics } from "../geometry/ik.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { Pose, Vec3 } from "../geometry/model.ts";
import { IDENTITY_POSE, multiplyQuaternions, quaternionFromRotationVector } from "../geometry/pose.ts";
import type { ChunkEnvelope } from "../inputs.ts";
import type { Route } from "../motion/route.ts";
import { brief } from "../numbers.ts";
import type { Work } from "../work.ts";

const POSE_WIDTH = 7;
const TWIST_WIDTH = 6;

/** How many of a chunk's actions the card plays. */
export function playedCount(chunk: ChunkEnvelope, card: Card): number {
  return Math.min(chunk.count, card.chunks.playFirst ?? Infinity);
}

/** Reads a chunk's numbers as the card's action contract declares them. */
export class ActionDecoder {
  private readonly kinematics: Kinematics;
  private readonly ik: InverseKinematics;

  constructor(private readonly cell: Cell) {
    this.kinematics = new Kinematics(cell.model);
    this.ik = new InverseKinematics(cell.model, cell.limits);
  }

  /** What is wrong with the numbers themselves. */
  check(chunk: ChunkEnvelope, card: Card): Finding[] {
    const { chunkId, count, width, actions } = chunk;
    const { space, maxCount } = card.actions;
    const expected = card.offer
      ? POSE_WIDTH
      : space === "joint"
        ? this.cell.limits.joints.length
        : TWIST_WIDTH;
    const findings: Finding[] = [];
    if (count > maxCount) {
      const message = `${chunkId} has ${count} actions, the limit is ${maxCount}.`;
      findings.push({ code: "TOO_LARGE", value: count, bound: maxCount, message });
    }
    if (width !== expected || count === 0) {
      const shape = width < 0 ? "rows of unequal length" : `${count} actions of ${width} numbers`;
      const message = `${chunkId} has ${shape}, and each action needs ${expected}.`;
      findings.push({ code: "WRONG_SHAPE", value: width, bound: expected, message });
    }
    const bad = actions.findIndex((value) => !Number.isFinite(value));
    if (bad >= 0) {
      const message = `${chunkId}: number ${bad % width} of action ${Math.floor(bad / width)} is ${actions[bad]}.`;
      findings.push({ code: "NON_FINITE", message });
    }
    if (findings.length > 0 || card.offer || space !== "joint") return findings;
    return this.checkTargets(this.jointTargets(chunk, card), chunk.fingerprint.q, card);
  }

  poses({ actions, count }: ChunkEnvelope): Pose[] {
    return Array.from({ length: count }, (_, row): Pose => {
      const [x, y, z, ...turn] = actions.subarray(row * POSE_WIDTH, (row + 1) * POSE_WIDTH);
      const [w, i, j, k] = turn.map((part) => part / (Math.hypot(...turn) || 1));
      return { position: [x, y, z], quaternion: [w, i, j, k] };
    });
  }

  /** The joint route of a chunk that passed `check`. `sent` is the last command. */
  *route(chunk: ChunkEnvelope, card: Card, sent: Float64Array): Work<Route | Finding[]> {
    const { isGripper } = this.cell.limits;
    // A gripper that squeezes is measured short of its command. Starting from there would let go.
    const origin = chunk.fingerprint.q.map((measured, joint) => (isGripper[joint] ? sent[joint] : measured));
    const count = playedCount(chunk, card);
    const stepMs = 1000 / card.actions.rateHz;
    if (card.actions.space === "joint") {
      const points = this.jointTargets(chunk, card).subarray(0, count * origin.length);
      return { kind: "policy", points, count, stepMs, origin };
    }
    const points = yield* this.solvePoses(chunk, card, origin, count);
    return points instanceof Float64Array ? { kind: "policy", points, count, stepMs, origin } : points;
  }

  private jointTargets({ actions, width, fingerprint }: ChunkEnvelope, card: Card): Float64Array {
    const { anchor } = card.actions;
    if (anchor === "absolute") return actions;
    const targets = new Float64Array(actions.length);
    for (let at = 0; at < actions.length; at++) {
      const chained = anchor === "previous" && at >= width;
      targets[at] = actions[at] + (chained ? targets[at - width] : fingerprint.q[at % width]);
    }
    return targets;
  }

  private checkTargets(targets: Float64Array, observed: readonly number[], card: Card): Finding[] {
    const { joints, lower, upper, isGripper } = this.cell.limits;
    const { maxStep } = card.actions;
    const width = joints.length;
    let outside: Finding | undefined;
    let jump: Finding | undefined;
    let start: Finding | undefined;
    for (let at = 0; at < targets.length; at++) {
      const joint = at % width;
      if (isGripper[joint]) continue;
      const [value, subject, action] = [targets[at], joints[joint], Math.floor(at / width)];
      const bound = Math.min(upper[joint], Math.max(lower[joint], value));
      if (!outside && Math.abs(value - bound) > card.chunks.maxBend) {
        const message = `${subject}: action ${action} asks ${brief(value)}, the limit is ${brief(bound)}.`;
        outside = { code: "POSITION_LIMIT", subject, value, bound, message };
      }
      const step = Math.abs(value - (action === 0 ? observed[joint] : targets[at - width]));
      if (step <= maxStep) continue;
      const from = action === 0 ? "the observed state" : "the one before";
      const message = `${subject}: action ${action} is ${brief(step)} from ${from}, the limit is ${maxStep}.`;
      if (action === 0) start ??= { code: "STATE_DIVERGED", subject, value: step, bound: maxStep, message };
      else jump ??= { code: "DISCONTINUOUS", subject, value: step, bound: maxStep, message };
    }
    return [outside ?? start, jump].filter((finding) => finding !== undefined);
  }

  private *solvePoses(
    { actions, chunkId }: ChunkEnvelope,
    card: Card,
    origin: readonly number[],
    count: number,
  ): Work<Float64Array | Finding[]> {
    const { anchor, maxStep } = card.actions;
    const width = origin.length;
    const points = new Float64Array(count * width);
    this.kinematics.update(origin);
    const observed = this.kinematics.toolPose();
    let [pose, seed]: [Pose, ArrayLike<number>] = [observed, origin];
    for (let action = 0; action < count; action++) {
      const [x, y, z, ...turn] = actions.subarray(action * TWIST_WIDTH, (action + 1) * TWIST_WIDTH);
      const base = { absolute: IDENTITY_POSE, observed, previous: pose }[anchor];
      const position: Vec3 = [base.position[0] + x, base.position[1] + y, base.position[2] + z];
      const value = Math.hypot(...position.map((along, axis) => along - pose.position[axis]));
      if (value > maxStep) {
        const message = `${chunkId}: action ${action} moves the tool ${brief(value)} m, the limit is ${maxStep}.`;
        return [{ code: "DISCONTINUOUS", subject: "tool", value, bound: maxStep, message }];
      }
      pose = {
        position,
        quaternion: multiplyQuaternions(quaternionFromRotationVector(turn), base.quaternion),
      };
      const solved = points.subarray(action * width, (action + 1) * width);
      const failure = yield* this.ik.solve(pose, seed, solved);
      if (failure) return [failure];
      seed = solved;
    }
    return points;
  }
}
