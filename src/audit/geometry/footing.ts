import type { Cell } from "../../../actors/cell/cell.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import type { CommandPacket, StatePacket } from "../../../actors/packets.ts";
import { placed, seenFrom } from "./poses.ts";

type BasePose = StatePacket["base"];

/** A pose in the map, as the arm has it when the base is at `basePose`. */
export function fromMap({ base }: Cell, basePose: BasePose, pose: Pose): Pose {
  if (!base || !basePose) return pose;
  const [x, y, yaw] = basePose;
  return seenFrom(placed(base.armAt), seenFrom(placed({ atM: [x, y, 0], rpyRad: [0, 0, yaw] }), pose));
}

/** Where the base was measured when the arm took its lease or, without one, last of all. */
export class Footing {
  private measured: BasePose = null;
  private leased: { readonly id: string; readonly at: BasePose } | null = null;

  get basePose(): BasePose {
    return this.leased ? this.leased.at : this.measured;
  }

  state({ base }: StatePacket): void {
    this.measured = base ?? this.measured;
  }

  command({ lease, resource }: CommandPacket): void {
    if (lease === null || resource !== "arm") this.leased = null;
    else if (lease !== this.leased?.id) this.leased = { id: lease, at: this.measured };
  }
}
