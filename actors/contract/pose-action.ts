import type { ActionContract } from "../cell/actions.ts";
import type { Pose, Vec3 } from "../geometry/model.ts";
import { composePoses, IDENTITY_POSE, invertPose, multiplyQuaternions } from "../geometry/pose.ts";
import type { PoseSlot } from "./layout.ts";
import { onSideOf, ROTATIONS } from "./rotation.ts";

function sum(a: Vec3, b: Vec3, sign: 1 | -1): Vec3 {
  return [a[0] + sign * b[0], a[1] + sign * b[1], a[2] + sign * b[2]];
}

/** The pose that the action at `at` asks for, from its anchor's pose. Null if it holds no rotation. */
export function readPose(
  { anchor, frame, rotation }: ActionContract,
  { column, channels }: PoseSlot,
  actions: Float64Array,
  at: number,
  from: Pose,
): Pose | null {
  const [x, y, z, ...turn] = channels.map((channel, axis) => channel.read(actions[at + column + axis]));
  const quaternion = ROTATIONS[rotation].read(turn);
  if (!quaternion) return null;
  const position: Vec3 = [x, y, z];
  if (anchor === "absolute")
    return { position, quaternion: rotation === "none" ? from.quaternion : quaternion };
  if (frame === "tool") return composePoses(from, { position, quaternion });
  return {
    position: sum(from.position, position, 1),
    quaternion: multiplyQuaternions(quaternion, from.quaternion),
  };
}

function deltaBetween(from: Pose, to: Pose, frame: ActionContract["frame"]): Pose {
  if (frame === "tool") return composePoses(invertPose(from), to);
  const quaternion = multiplyQuaternions(to.quaternion, invertPose(from).quaternion);
  return { position: sum(to.position, from.position, -1), quaternion };
}

/** The inverse of `readPose`. */
export function writePose(
  { anchor, frame, rotation }: ActionContract,
  slot: PoseSlot,
  to: Pose,
  from: Pose,
): number[] {
  const isAbsolute = anchor === "absolute";
  const { position, quaternion } = isAbsolute ? to : deltaBetween(from, to, frame);
  const near = (isAbsolute ? slot.tool.home : IDENTITY_POSE).quaternion;
  const numbers = [...position, ...ROTATIONS[rotation].write(onSideOf(quaternion, near))];
  return numbers.map((value, axis) => slot.channels[axis].write(value));
}
