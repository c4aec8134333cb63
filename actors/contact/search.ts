import type { Finding } from "../../machines/reasons.ts";
import type { SearchSettings } from "../cell/contact.ts";
import { easing } from "./advance.ts";
import { millimetres } from "./seat.ts";
import type { Wrench } from "./wrench.ts";

/** Slides the part over the surface in a spiral, pressing lightly. An insertion has one, however often it pauses. */
export class Search {
  private turnedRad = 0;
  private spentS = 0;
  private surfaceM = 0;
  private readonly growthM: number;

  constructor(
    readonly settings: SearchSettings,
    private readonly wrench: Wrench,
    private readonly periodS: number,
  ) {
    this.growthM = settings.pitchM / (2 * Math.PI);
  }

  /** Whether something holds the part sideways, so that the search is lifting it. */
  get isSnagged(): boolean {
    return this.wrench.sidewaysN > this.settings.maxSidewaysN / 2;
  }

  begin(depthM: number): void {
    this.surfaceM = depthM;
  }

  hasFound(depthM: number): boolean {
    return depthM - this.surfaceM > this.settings.dropM || depthM > this.settings.rimM;
  }

  exhaustion(): Finding | null {
    const { radiusM, timeoutS } = this.settings;
    const reachedM = this.growthM * this.turnedRad;
    if (reachedM < radiusM && this.spentS < timeoutS) return null;
    const covered = `${millimetres(reachedM)} of ${millimetres(radiusM)} mm`;
    const message = `part: no hole within ${covered}, after ${this.spentS.toFixed(1)} of ${timeoutS} s.`;
    return { code: "SEARCH_EXHAUSTED", subject: "part", value: reachedM, bound: radiusM, message };
  }

  /** Writes one tick's twist, in the tool's frame. */
  steer(slowSpeedMps: number, twist: Float64Array): void {
    const { settings, wrench, growthM, turnedRad } = this;
    const radiusM = growthM * turnedRad;
    const freedom = easing(wrench.sidewaysN, settings.maxSidewaysN, 2);
    const rateRadps = (freedom * settings.speedMps) / Math.sqrt(radiusM ** 2 + growthM ** 2);
    const cos = Math.cos(turnedRad);
    const sin = Math.sin(turnedRad);
    twist[0] = rateRadps * (growthM * cos - radiusM * sin);
    twist[1] = rateRadps * (growthM * sin + radiusM * cos);
    // A part that snags on an edge is lifted over it.
    const shortfallN = (2 * freedom - 1) * settings.pressN - wrench.pushN;
    twist[2] = Math.max(-slowSpeedMps, Math.min(slowSpeedMps, settings.mpsPerN * shortfallN));
    this.turnedRad += rateRadps * this.periodS;
    this.spentS += this.periodS;
  }
}
