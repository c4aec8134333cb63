import type { Finding } from "../../../machines/reasons.ts";
import type { ContactSettings } from "../../cell/contact.ts";
import { rotateBack } from "../../geometry/transform.ts";
import { distanceBetween } from "../../numbers.ts";
import type { Law } from "../laws/law.ts";
import { overBound } from "../over-bound.ts";
import { Streak } from "../streak.ts";
import { dot, length } from "../vectors.ts";
import type { Wrench } from "../wrench.ts";

/** Slower than this along its axis, the tool stands. */
const MOVING_MPS = 0.002;
/** In multiples of `touch.forceN`. */
const JUMP_FORCES = 2;
const SIDEWAYS_FORCES = 4;
const RUBBING_FORCES = 4;
/** A tool that has yielded backwards may feel that friction for this long, if its wrench is late. */
const RUBBING_MS = 150;
/** No real push turns into a pull as fast as this. */
const FLIP_MS = 5;
/** A reading that jumps, and changes its size by less than this share of the jump, has only turned. */
const SAME_SIZE_SHARE = 0.15;
/** A jump that lies this much along the tool's axis may be an impact that just outweighs the tool. */
const IMPACT_SHARE = 0.85;
/** A turn is one step between readings that are steady for this long. A knock may look like one, but rings. */
const STEADY_SAMPLES = 8;
/** Of its sideways force, the least that a real surface pushes back with: one that stops a tool, and one that is pressed on. */
const STOPPING_SHARE = 0.1;
const PRESSING_SHARE = 0.6;
/** The lever on which a force's noise shows as a torque. */
const NOISE_LEVER_M = 0.1;

/** Judges which way the wrench points, against the axis of a regulated force or else the tool's. */
export class DirectionWatch {
  private readonly pull: Streak;
  private readonly sideways: Streak;
  private readonly forceN: number;
  private readonly axis = new Float64Array(3);
  private readonly last = new Float64Array(6).fill(Number.NaN);
  private lastPushN = 0;
  private steadySamples = 0;
  private turn: { readonly jumpN: number; readonly to: readonly number[] } | null = null;
  private pushedAtMs = -Infinity;
  private backedAtMs = -Infinity;

  constructor(
    { touch }: ContactSettings,
    private readonly wrench: Wrench,
    private readonly periodS: number,
  ) {
    this.forceN = touch.forceN;
    this.pull = new Streak(touch.confirmMs);
    this.sideways = new Streak(touch.confirmMs);
  }

  reset(): void {
    this.pull.reset();
    this.sideways.reset();
  }

  /** The arm has moved unseen since the last sample, so the next one is no sudden turn. */
  skip(): void {
    this.last.fill(Number.NaN);
  }

  /** Call with each new sample, as the sensor gave it. A touch changes the size of its force or its torque. */
  turned(reading: readonly number[]): Finding | null {
    const { last } = this;
    const jumpN = Math.sqrt(Math.max(0, dot(reading, reading) - 2 * dot(reading, last) + dot(last, last)));
    const growthN = Math.abs(length(reading) - length(last));
    const growthNm = Math.abs(length(reading, 3) - length(last, 3));
    const axialN = Math.abs(this.wrench.samplePushN - this.lastPushN);
    for (let axis = 0; axis < 6; axis++) last[axis] = reading[axis];
    const bound = JUMP_FORCES * this.forceN;
    const keptSize = growthN + growthNm / NOISE_LEVER_M < SAME_SIZE_SHARE * jumpN;
    const isTurn = jumpN > bound && keptSize && axialN < IMPACT_SHARE * jumpN;
    this.lastPushN = this.wrench.samplePushN;
    if (jumpN > this.forceN) {
      this.turn = isTurn && this.steadySamples >= STEADY_SAMPLES ? { jumpN, to: reading } : null;
      this.steadySamples = 0;
    }
    const { turn } = this;
    if (++this.steadySamples !== STEADY_SAMPLES || !turn || distanceBetween(reading, turn.to) > this.forceN)
      return null;
    return overBound("WRONG_FRAME", "it kept its size and turned at once, by", turn.jumpN, bound, "N");
  }

  /** Call with each new sample of a lease. `toolMps` is along the tool's axis. */
  judge(law: Law, mayPull: boolean, toolMps: number): Finding | null {
    const { axis, wrench } = this;
    axis[0] = axis[1] = 0;
    axis[2] = 1;
    if (law.forceAxis) rotateBack(wrench.toolRotation, law.forceAxis, axis);
    if (toolMps < -MOVING_MPS) this.backedAtMs = wrench.sampledAtMs;
    return this.judgeSideways(law, toolMps) ?? this.judgePull(mayPull);
  }

  private judgeSideways({ forceAxis, referenceAdvanceM }: Law, toolMps: number): Finding | null {
    const { value, forceN, sampledAtMs } = this.wrench;
    const alongN = Math.abs(dot(value, this.axis));
    const acrossN = Math.sqrt(Math.max(0, forceN ** 2 - alongN ** 2));
    const referenceMps = referenceAdvanceM / this.periodS;
    const blocked = referenceMps > MOVING_MPS && toolMps < referenceMps / 2;
    const isSideways = forceAxis
      ? alongN < PRESSING_SHARE * acrossN
      : blocked && alongN < STOPPING_SHARE * acrossN;
    const bound = SIDEWAYS_FORCES * this.forceN;
    if (!this.sideways.add(isSideways && acrossN > bound, sampledAtMs)) return null;
    return overBound("WRONG_FRAME", "what the tool presses on pushes it sideways, with", acrossN, bound, "N");
  }

  /** Only friction on the way out can pull a tool forwards. */
  private judgePull(mayPull: boolean): Finding | null {
    const { raw, sampledAtMs } = this.wrench;
    const pullN = dot(raw, this.axis);
    const bound = (sampledAtMs - this.backedAtMs < RUBBING_MS ? RUBBING_FORCES : 1) * this.forceN;
    // The filtered force would fade on its way round, and pass for a lost touch.
    const firmN = RUBBING_FORCES * this.forceN;
    if (pullN < -firmN) this.pushedAtMs = sampledAtMs;
    const flipped = pullN > firmN && sampledAtMs - this.pushedAtMs <= FLIP_MS;
    const lasted = this.pull.add(pullN > bound && !mayPull, sampledAtMs);
    return lasted || flipped
      ? overBound("WRONG_NORMAL", "the tool is pulled forwards with", pullN, bound, "N")
      : null;
  }
}
