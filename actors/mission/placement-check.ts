import type { Truth } from "../../machines/signals.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { Answer, Inspection } from "../inputs.ts";
import { judgesPlacement } from "./cards.ts";
import type { ObjectWatch } from "./object-watch.ts";

/** A second look must not just repeat the first. */
const REOBSERVE_AFTER_MS = 300;
const OBSERVATION_TIMEOUT_MS = 1000;

const negated = (answer: Answer): Answer => (answer === "unknown" ? answer : !answer);

function signalsOf(seen: Inspection, object: ObjectWatch): Record<string, Answer> {
  return {
    featuresMatch: seen.featuresMatch,
    regionWasEmpty: object.regionWasEmpty,
    sameTrack: object.isSameTrack(seen.trackId),
    gripperOpen: seen.gripperOpen,
    inRegion: seen.inRegion,
    apartFromGripper: seen.holding === true ? false : negated(seen.movesWithGripper),
  };
}

/** Judges a placement by one observation: the first that is made after its card began. */
export class PlacementCheck {
  placed: Truth = "unknown";
  detail = "";
  private fromMs = Infinity;

  constructor(private readonly object: ObjectWatch) {}

  enter(card: Card | null, nowMs: number): void {
    this.placed = "unknown";
    const waitMs = card?.state === "REOBSERVE" ? REOBSERVE_AFTER_MS : 0;
    this.fromMs = card && judgesPlacement(card) ? nowMs + waitMs : Infinity;
  }

  add(seen: Inspection): void {
    if (seen.atMs < this.fromMs) return;
    const failed = Object.entries(signalsOf(seen, this.object)).filter(([, answer]) => answer !== true);
    this.decide(failed.length === 0, failed.map(([signal, answer]) => `${signal} is ${answer}`).join(", "));
  }

  advance(nowMs: number): void {
    if (nowMs > this.fromMs + OBSERVATION_TIMEOUT_MS) this.decide(false, "perception gave no observation");
  }

  private decide(placed: boolean, detail: string): void {
    this.placed = placed;
    this.detail = detail;
    this.fromMs = Infinity;
    if (placed) this.object.forget();
  }
}
