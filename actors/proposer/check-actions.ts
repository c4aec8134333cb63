import type { Finding } from "../../machines/reasons.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { widthCause } from "../contract/causes.ts";
import type { Layout } from "../contract/layout.ts";
import type { ChunkEnvelope } from "../inputs.ts";
import type { JointLimits } from "../motion/limits.ts";
import { brief } from "../numbers.ts";

export const POSE_WIDTH = 7;

/** What is wrong with a chunk's numbers, whatever they mean. An offer may be empty. */
export function checkNumbers(
  { chunkId, count, width, actions }: ChunkEnvelope,
  card: Card,
  layout: Layout,
): Finding[] {
  if (card.offer && count === 0) return [];
  const { maxCount } = card.actions;
  const expected = card.offer ? POSE_WIDTH : layout.width;
  const findings: Finding[] = [];
  if (count > maxCount) {
    const message = `${chunkId} has ${count} actions, the limit is ${maxCount}.`;
    findings.push({ code: "TOO_LARGE", value: count, bound: maxCount, message });
  }
  if (width !== expected || count === 0) {
    const shape = width < 0 ? "rows of unequal length" : `${count} actions of ${width} numbers`;
    const cause = card.offer
      ? " This card asks for poses. Reply with none to pass."
      : widthCause(layout, width);
    const message = `${chunkId} has ${shape}, and each action needs ${expected}.${cause}`;
    findings.push({ code: "WRONG_SHAPE", value: width, bound: expected, message });
  }
  for (let at = 0; at < actions.length; at++) {
    if (Number.isFinite(actions[at])) continue;
    const message = `${chunkId}: number ${at % width} of action ${Math.floor(at / width)} is ${actions[at]}.`;
    findings.push({ code: "NON_FINITE", message });
    break;
  }
  return findings;
}

/** The first target outside a joint's range or too far from the observed state, and the first jump. */
export function checkTargets(
  targets: Float64Array,
  observed: readonly number[],
  card: Card,
  layout: Layout,
  { joints, lower, upper }: JointLimits,
): Finding[] {
  const [maxStep, maxBend, width] = [card.actions.maxStep, card.chunks.maxBend, joints.length];
  let [outsideAt, startAt, jumpAt] = [Infinity, Infinity, Infinity];
  for (const { joint, isGripper } of layout.joints) {
    if (isGripper) continue;
    const [least, most] = [lower[joint] - maxBend, upper[joint] + maxBend];
    if (Math.abs(targets[joint] - observed[joint]) > maxStep) startAt = Math.min(startAt, joint);
    for (let at = joint; at < targets.length; at += width) {
      if (at < outsideAt && (targets[at] < least || targets[at] > most)) outsideAt = at;
      if (at >= width && at < jumpAt && Math.abs(targets[at] - targets[at - width]) > maxStep) jumpAt = at;
    }
  }
  const outside = (at: number): Finding => {
    const [value, joint] = [targets[at], at % width];
    const bound = Math.min(upper[joint], Math.max(lower[joint], value));
    const asked = `${Math.abs(value) < 10 ? brief(value) : value.toFixed(1)} ${layout.body.model.joints[joint].kind === "hinge" ? "rad" : "m"}`;
    const message = `${joints[joint]}: action ${Math.floor(at / width)} asks ${asked}, the limit is ${brief(bound)}.`;
    return { code: "POSITION_LIMIT", subject: joints[joint], value, bound, message };
  };
  const step = (at: number): Finding => {
    const isFirst = at < width;
    const [subject, value] = [
      joints[at % width],
      Math.abs(targets[at] - (isFirst ? observed[at] : targets[at - width])),
    ];
    const from = isFirst ? "the observed state" : "the one before";
    const message = `${subject}: action ${Math.floor(at / width)} is ${brief(value)} from ${from}, the limit is ${maxStep}.`;
    return { code: isFirst ? "STATE_DIVERGED" : "DISCONTINUOUS", subject, value, bound: maxStep, message };
  };
  const findings: Finding[] = [];
  if (outsideAt < Infinity) findings.push(outside(outsideAt));
  else if (startAt < Infinity) findings.push(step(startAt));
  if (jumpAt < Infinity) findings.push(step(jumpAt));
  return findings;
}
