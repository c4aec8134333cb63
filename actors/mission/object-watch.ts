import type { Truth } from "../../machines/signals.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { Answer, Inspection } from "../inputs.ts";

/** The drop region is judged by most of this many readings, so that no single one decides. */
const REGION_READINGS = 5;

/** The part of a placement's evidence that cannot be seen again. The ledger keeps it over a restart. */
export interface ObjectHistory {
  readonly regionWasEmpty: Answer;
  readonly track: string | null;
  readonly trackBroke: boolean;
}

/** What perception has said of the part so far: whether it is held, its track, and the region before it came. */
export class ObjectWatch {
  private holding = false;
  private holdingAtMs = -Infinity;
  private carried = false;
  private track: string | null = null;
  private trackBroke = false;
  private region: boolean[] = [];

  constructor(private readonly maxAgeMs: number) {}

  enter(card: Card): void {
    this.carried = card.holding !== undefined;
    if (card.drive) this.region = [];
    if (card.moves.some(({ gripper }) => gripper === "closed") && !this.carried) this.forget();
  }

  get history(): ObjectHistory {
    return { regionWasEmpty: this.regionWasEmpty, track: this.track, trackBroke: this.trackBroke };
  }

  /** To go on at `card` after a restart. While the part is carried, a new track is taken up in the hand. */
  recall({ regionWasEmpty, track, trackBroke }: ObjectHistory, card: Card): void {
    this.region = regionWasEmpty === "unknown" ? [] : [regionWasEmpty];
    this.track = card.holding ? null : track;
    this.trackBroke = trackBroke;
  }

  /** For the next part. */
  forget(): void {
    this.track = null;
    this.trackBroke = false;
    this.region = [];
  }

  add({ atMs, holding, trackId, regionEmpty, inRegion }: Inspection): void {
    if (atMs < this.holdingAtMs) return;
    if (holding !== "unknown") [this.holding, this.holdingAtMs] = [holding, atMs];
    const inHand = this.carried && holding === true;
    if (inHand) this.track ??= trackId;
    this.trackBroke ||= this.track !== null && trackId !== null && trackId !== this.track;
    // Once the part itself is in the region, it is no longer "before".
    if (inHand && regionEmpty !== "unknown" && inRegion !== true)
      this.region = [...this.region, regionEmpty].slice(-REGION_READINGS);
  }

  holdsPart(nowMs: number): Truth {
    return Math.abs(nowMs - this.holdingAtMs) <= this.maxAgeMs ? this.holding : "unknown";
  }

  get regionWasEmpty(): Answer {
    const { region } = this;
    return region.length === 0 ? "unknown" : 2 * region.filter(Boolean).length > region.length;
  }

  isSameTrack(trackId: string | null): Answer {
    if (this.trackBroke) return false;
    return trackId === null || this.track === null ? "unknown" : trackId === this.track;
  }
}
