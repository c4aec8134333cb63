import type { Pose } from "../geometry/model.ts";
import { NO_DEMAND } from "../motion/demands.ts";
import type { Anchor } from "./channel.ts";
import type { Layout } from "./layout.ts";
import { writePose } from "./pose-action.ts";

/** Where the robot is to be. `poses` has one for each tool frame, and by default follows from `q`. */
export interface Waypoint {
  readonly q: readonly number[];
  readonly poses?: readonly Pose[];
}

/** The actions, in the policy's numbers, that lead from the observed state through the waypoints, with no demand. */
export function encodeActions(
  layout: Layout,
  observed: readonly number[],
  waypoints: readonly Waypoint[],
): number[][] {
  const { contract } = layout;
  const posed = [{ q: observed }, ...waypoints].map(({ q, poses }: Waypoint) => ({
    q,
    poses: poses ?? layout.poses.map(({ tool }) => tool.poseAt(q)),
  }));
  // The robot follows only a part of a step from its measured state, so such a step has to be longer.
  const stretch = (anchor: Anchor): number => (anchor === "measured" ? 1 / layout.followedShare : 1);
  return posed.slice(1).map(({ q, poses }, row) => {
    const from = (anchor: Anchor): (typeof posed)[number] => posed[anchor === "observed" ? 0 : row];
    const action: number[] = new Array(layout.width).fill(0);
    for (const { column, joint, channel } of layout.joints) {
      const base = channel.anchor === "absolute" ? 0 : from(channel.anchor).q[joint];
      action[column] = channel.write(stretch(channel.anchor) * (q[joint] - base));
    }
    for (const [arm, slot] of layout.poses.entries()) {
      const numbers = writePose(contract, slot, poses[arm], from(contract.anchor).poses[arm]);
      for (const [axis, value] of numbers.entries()) {
        action[slot.column + axis] =
          slot.channels[axis].quantity === "ratio" ? value : stretch(contract.anchor) * value;
      }
    }
    for (const { column, axis, channel } of layout.demands) action[column] = channel.write(NO_DEMAND[axis]);
    return action;
  });
}
