import type { ReasonCode } from "../../machines/reasons.ts";
import { copyOf } from "../numbers.ts";
import type { TorqueLimits } from "./torque-limits.ts";

/** The time constant with which one source's last torque gives way to the next source's. */
const HANDOVER_S = 0.1;
/** What is left of a handover below this is dropped, so that it ends. */
const NEGLIGIBLE_NM = 1e-6;

/** Turns the torques that changing sources want into one stream with no step, inside the limits. */
export class TorqueShaper<Source> {
  /** The bound that held the last torque back. */
  binding: Extract<ReasonCode, "TORQUE_LIMIT" | "TORQUE_RATE_LIMIT"> | null = null;
  private readonly last: Float64Array;
  /** What the last source gave beyond the present one. It keeps a contact's force, and an unknown load, from jumping. */
  private readonly carried: Float64Array;
  private readonly keptShare: number;
  private source: Source | null = null;

  constructor(
    private readonly limits: TorqueLimits,
    rateHz: number,
  ) {
    this.last = new Float64Array(limits.torque.length);
    this.carried = this.last.slice();
    this.keptShare = Math.exp(-1 / (HANDOVER_S * rateHz));
  }

  /** The first torque has none before it: a ramp from zero would drop the arm. */
  next(source: Source, wanted: ArrayLike<number>): number[] {
    const { last, carried, limits } = this;
    const isFirst = this.source === null;
    const handsOver = !isFirst && source !== this.source;
    this.source = source;
    this.binding = null;
    for (let joint = 0; joint < last.length; joint++) {
      const most = limits.torque[joint];
      if (most === 0) continue;
      // Readings can be absurd enough to overflow.
      const asked = Number.isFinite(wanted[joint]) ? wanted[joint] : last[joint];
      // Reckoned from what could be sent, or a source far past the bound would leave a carry as large.
      if (handsOver) carried[joint] = last[joint] - Math.max(-most, Math.min(most, asked));
      else carried[joint] = Math.abs(carried[joint]) < NEGLIGIBLE_NM ? 0 : carried[joint] * this.keptShare;
      const free = asked + carried[joint];
      const sized = Math.max(-most, Math.min(most, free));
      const step = isFirst ? Infinity : limits.step[joint];
      last[joint] = Math.max(last[joint] - step, Math.min(last[joint] + step, sized)) + 0;
      if (sized !== free) this.binding = "TORQUE_LIMIT";
      else if (last[joint] !== sized) this.binding ??= "TORQUE_RATE_LIMIT";
    }
    return copyOf(last);
  }
}
