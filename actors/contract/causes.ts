import type { Pose } from "../geometry/model.ts";
import type { JointLimits } from "../motion/limits.ts";
import { distanceBetween } from "../numbers.ts";
import { UNITS } from "./channel.ts";
import type { JointSlot, Layout, PoseSlot } from "./layout.ts";

// Each cause is a sentence to add to a finding, with a space before it, or empty where the numbers show none.

/** A chunk's first action lies about this near the observed state. */
const NEAR_RAD = 0.15;
const NEAR_M = 0.05;
/** Normalised output strays a little past ±1. */
const NORMALISED = 1.1;
/** No arm is asked for this many radians. */
const MANY_RAD = 6.5;

const RELATIVE = " Are the actions relative? Set actions.anchor.";
const ABSOLUTE = " Are the actions absolute? Set actions.anchor.";
const LEFT_NORMALISED =
  " Is the output still normalised? Undo that in the server, or set actions.range or actions.scale.";

/** Whether a finding ends in a cause that lies in the contract. */
export function namesCause(message: string): boolean {
  return /\? Set actions\./.test(message) || message.endsWith(LEFT_NORMALISED);
}

export function widthCause({ width: expected, columns, joints, poses, body }: Layout, width: number): string {
  if (width <= 0 || width === expected) return "";
  const read = ` Reins reads them as ${columns.join(", ")}.`;
  const grippers = joints.filter(({ isGripper }) => isGripper).length;
  const hasGripper = Object.values(body.robot.joints).some(({ gripper }) => gripper);
  if (width === expected - grippers) return `${read} Does the policy have no gripper? Set actions.names.`;
  if (width === expected + 1 && grippers === 0) {
    const fix = hasGripper
      ? "Add it to actions.names."
      : "Add it to robot.joints, or ignore it with _ in actions.names.";
    return `${read} Is one a gripper? ${fix}`;
  }
  if (width > expected + 3) return `${read} If the rest is padding, set actions.width to ${width}.`;
  return `${read} Set actions.names${poses.length > 0 ? " or actions.rotation" : ""}.`;
}

/** The policy's order, if each number of the first action is near the state of just one joint. */
export function orderSeen(
  arm: readonly JointSlot[],
  actions: Float64Array,
  observed: readonly number[],
): string[] | null {
  const matches = arm.map(({ column, channel }) => {
    const miss = ({ joint }: JointSlot): number => Math.abs(channel.read(actions[column]) - observed[joint]);
    return { column, miss };
  });
  const pairs = matches.flatMap(({ column, miss }) =>
    arm.map((slot) => ({ column, slot, miss: miss(slot) })),
  );
  // Where joints stand alike, the declared order stays.
  const cost = ({ column, slot, miss }: (typeof pairs)[number]): number =>
    miss - (column === slot.column ? 0.02 : 0);
  const found = new Map<number, JointSlot>();
  for (const { column, slot, miss } of pairs.sort((a, b) => cost(a) - cost(b))) {
    if (miss < NEAR_RAD && !found.has(column) && ![...found.values()].includes(slot)) found.set(column, slot);
  }
  if (found.size < arm.length || arm.every((slot) => found.get(slot.column) === slot)) return null;
  return arm.map(({ column }) => found.get(column)?.channel.name ?? "");
}

/** Why joint actions do not fit the robot that was observed. */
export function jointCause(
  layout: Layout,
  actions: Float64Array,
  observed: readonly number[],
  limits: JointLimits,
): string {
  const arm = layout.joints.filter(({ isGripper }) => !isGripper);
  const hinges = arm.filter(({ channel }) => channel.quantity === "angle");
  const startsNear = (si: (first: number, slot: JointSlot) => number): boolean =>
    arm.every((slot) => Math.abs(si(actions[slot.column], slot) - observed[slot.joint]) < NEAR_RAD);
  const numbersOf = ({ column }: JointSlot): Float64Array =>
    actions.filter((_, at) => at % layout.width === column);
  const asRead = (first: number, { channel }: JointSlot): number => channel.read(first);
  const isAbsolute = arm.every(({ channel }) => channel.anchor === "absolute");
  const firstStep = (slot: JointSlot): number =>
    asRead(actions[slot.column], slot) - (isAbsolute ? observed[slot.joint] : 0);
  // A chunk that starts well is read rightly, and goes wrong later for reasons of its own.
  const startsWell = arm.every((slot) => Math.abs(firstStep(slot)) < NEAR_RAD);
  const inRadians = hinges.every(({ channel }) => Math.abs(channel.gain) === 1);
  const fitsAsDegrees = (slot: JointSlot): boolean =>
    numbersOf(slot).every((value) => {
      const rad = value * UNITS.deg.si;
      return rad > limits.lower[slot.joint] - 0.5 && rad < limits.upper[slot.joint] + 0.5;
    });
  const isLarge = hinges.some(
    (slot) => numbersOf(slot).filter((value) => Math.abs(value) > MANY_RAD).length > (startsWell ? 1 : 0),
  );
  if (inRadians && isLarge && hinges.every(fitsAsDegrees))
    return " Is the policy in degrees? Set actions.unit.";
  if (startsWell) return "";
  if (!inRadians && isAbsolute && startsNear((first) => first))
    return " Is the policy in radians? Set actions.unit.";
  if (!isAbsolute) return startsNear(asRead) ? ABSOLUTE : "";
  const order = orderSeen(arm, actions, observed);
  if (order) return ` Is the policy's order ${order.join(", ")}? Set actions.names.`;
  const isSmall = arm.every((slot) => numbersOf(slot).every((value) => Math.abs(value) <= NORMALISED));
  const startsAtZero = arm.every(
    ({ column, channel }) => Math.abs(actions[column] * (isSmall ? 1 : channel.gain)) < NEAR_RAD,
  );
  if (startsAtZero) return RELATIVE;
  return isSmall ? LEFT_NORMALISED : "";
}

/** Why a chunk's first Cartesian action does not fit the tool's observed pose. */
export function poseCause(
  { contract }: Layout,
  { column, channels }: PoseSlot,
  actions: Float64Array,
  tool: Pose,
): string {
  const position = [0, 1, 2].map((axis) => channels[axis].read(actions[column + axis]));
  const isNear = (to: ArrayLike<number>, scale = 1): boolean =>
    distanceBetween(
      position.map((along) => along * scale),
      to,
    ) < NEAR_M;
  const start = contract.anchor === "absolute" ? tool.position : [0, 0, 0];
  if (isNear(start)) return "";
  if (contract.anchor === "absolute" ? isNear([0, 0, 0]) : isNear(tool.position)) {
    return contract.anchor === "absolute" ? RELATIVE : ABSOLUTE;
  }
  if (contract.anchor !== "absolute" && position.every((along) => Math.abs(along) <= NORMALISED))
    return LEFT_NORMALISED;
  return isNear(start, UNITS.mm.si) ? " Is the policy in millimetres? Set actions.unit." : "";
}
