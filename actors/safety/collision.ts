import type { Finding } from "../../machines/reasons.ts";
import type { Cell } from "../cell/cell.ts";
import type { Clearance } from "../geometry/clearance.ts";
import { FollowingWatch } from "./following.ts";

/** Holds the arm to `collisionError` where it should touch nothing, and to `maxFollowingError` everywhere. */
export class CollisionWatch {
  private readonly following: FollowingWatch;
  private readonly at: Float64Array;

  /** `clearance` is to be kept configured for the card in force. */
  constructor(
    private readonly cell: Cell,
    private readonly clearance: Pick<Clearance, "mayBeTouching">,
  ) {
    this.following = new FollowingWatch(cell);
    this.at = new Float64Array(cell.limits.joints.length);
  }

  restart(): void {
    this.following.restart();
  }

  advance(sent: Float64Array): void {
    this.following.advance(sent);
  }

  /** `yields` is for a compliant mode, in which the contact owner answers for what the arm meets. */
  check(measured: readonly number[], sent: Float64Array, scale: number, yields = false): Finding | null {
    const { following, clearance, at } = this;
    const { collisionError = Infinity, maxFollowingError } = this.cell.robot;
    const finding = following.check(measured, sent, scale, Math.min(collisionError, maxFollowingError));
    if (!finding || collisionError >= maxFollowingError) return finding;
    at.set(measured);
    const isExpected = yields || clearance.mayBeTouching(sent) || clearance.mayBeTouching(at);
    return isExpected ? following.check(measured, sent, scale) : finding;
  }
}
