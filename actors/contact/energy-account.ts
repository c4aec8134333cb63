import type { Law } from "./laws/law.ts";
import { dot, lagGain, length } from "./vectors.ts";
import type { Wrench } from "./wrench.ts";

/** Small errors must not add up for ever, so unexplained energy fades. */
const FORGET_MS = 1000;
/** A force eases while it is below this share of its mean over this time. */
const EASING_SHARE = 0.95;
const EASING_MS = 20;

/** What one side of the port has taken in, and may give back. */
class Balance {
  private heldJ = 0;

  constructor(private readonly mostJ: number) {}

  /** Returns how much of what it gave it did not have. */
  give(workJ: number): number {
    const leftJ = this.heldJ - workJ;
    this.heldJ = Math.max(0, Math.min(leftJ, this.mostJ));
    return Math.max(0, -leftJ);
  }

  clear(): void {
    this.heldJ = 0;
  }
}

/**
 * Keeps ∫Fᵀv dt for both sides of the tool. The arm may give only what its law stored or was supplied.
 * The world, as its force eases, may give back only what it took. A late wrench breaks the second rule.
 */
export class EnergyAccount {
  portJ = 0;
  unexplainedJ = 0;
  private storedJ = 0;
  private meanForceN = 0;
  private readonly arm: Balance;
  private readonly world = new Balance(Infinity);

  /** The joint servos and the links are springs that no law counts. They may hold `slackJ`. A tare may be off by `doubtN`. */
  constructor(
    private readonly wrench: Wrench,
    private readonly periodMs: number,
    slackJ: number,
    private readonly doubtN: number,
  ) {
    this.arm = new Balance(slackJ);
  }

  open(): void {
    this.portJ = this.unexplainedJ = this.storedJ = 0;
  }

  /** Books one tick, in which the tool moved by `step` in its own frame. False if the numbers do not allow it. */
  book(step: Float64Array, { storedJ, suppliedJ }: Law): boolean {
    const { raw, forceN, isFree } = this.wrench;
    const workJ = dot(raw, step) + dot(raw, step, 3);
    // What a reference takes back may come from the arm's own momentum or weight, which pass no port.
    const armGaveJ = storedJ - this.storedJ - workJ - Math.max(0, suppliedJ);
    if (!Number.isFinite(armGaveJ)) return false;
    this.portJ += workJ;
    this.storedJ = storedJ;
    this.meanForceN += lagGain(this.periodMs, EASING_MS) * (forceN - this.meanForceN);
    this.unexplainedJ *= 1 - lagGain(this.periodMs, FORGET_MS);
    this.unexplainedJ += this.arm.give(armGaveJ - this.doubtN * length(step));
    const worldGainedJ = this.world.give(workJ);
    // A force that does work and does not ease has a source of its own, such as a hand.
    if (isFree) this.world.clear();
    else if (forceN < EASING_SHARE * this.meanForceN) this.unexplainedJ += worldGainedJ;
    return true;
  }
}
