import { length } from "../../../actors/contact/vectors.ts";
import type { ContactPacket } from "../../../actors/packets.ts";
import type { EnergyVerdict } from "../../../machines/energy.ts";

export interface ContactFigures {
  /** Of the filtered wrench, less bias and weight. */
  readonly peakForceN: number;
  readonly peakTorqueNm: number;
  readonly peakErrorM: number;
  readonly maxSampleAgeMs: number;
  readonly saturatedMs: number;
  readonly peakUnexplainedJ: number;
  /** The worst verdict. */
  readonly energy: EnergyVerdict;
}

const WORST_LAST: readonly EnergyVerdict[] = ["PASSIVE", "UNRESOLVED", "DAMPING", "ACTIVE"];

/** Gathers the figures of `contact` packets. */
export class ContactTally {
  private readonly totals: { -readonly [Key in keyof ContactFigures]: ContactFigures[Key] } = {
    peakForceN: 0,
    peakTorqueNm: 0,
    peakErrorM: 0,
    maxSampleAgeMs: 0,
    saturatedMs: 0,
    peakUnexplainedJ: 0,
    energy: "PASSIVE",
  };
  private last: ContactPacket | null = null;

  add(packet: ContactPacket): void {
    const { totals, last } = this;
    totals.peakForceN = Math.max(totals.peakForceN, length(packet.filtered));
    totals.peakTorqueNm = Math.max(totals.peakTorqueNm, length(packet.filtered, 3));
    totals.peakErrorM = Math.max(totals.peakErrorM, packet.errorM);
    totals.maxSampleAgeMs = Math.max(totals.maxSampleAgeMs, packet.sampleAgeMs ?? 0);
    totals.peakUnexplainedJ = Math.max(totals.peakUnexplainedJ, packet.unexplainedJ);
    if (packet.saturated && last?.cycle === packet.cycle - 1) totals.saturatedMs += packet.t - last.t;
    if (WORST_LAST.indexOf(packet.verdict) > WORST_LAST.indexOf(totals.energy))
      totals.energy = packet.verdict;
    this.last = packet;
  }

  /** Null with no packets. */
  figures(): ContactFigures | null {
    return this.last && { ...this.totals };
  }
}
