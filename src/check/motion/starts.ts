import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import { Geometry } from "./geometry.ts";
import type { Asked, Followed } from "./recording.ts";
import { cardFor } from "./survey.ts";

/** Where the episodes start, as measured. */
export class Starts {
  count = 0;
  first: number[] | null = null;
  /** The start that is furthest outside the model: past its ranges, or with solids inside each other. */
  outside: number[] | null = null;
  private furthest = 0;
  private episode = -1;
  private readonly geometry: Geometry;

  constructor(
    private readonly cell: Cell,
    skill: Skill,
  ) {
    this.geometry = new Geometry(cell, skill);
    this.geometry.enter(cardFor(skill, null));
  }

  add(piece: Asked | Followed): void {
    if (piece.episode <= this.episode) return;
    this.episode = piece.episode;
    this.count++;
    const start = Array.from(
      piece.kind === "asked" ? (piece.observed[0] ?? piece.targets[0]) : piece.measured[0],
    );
    this.first ??= start;
    const overrun = this.overrunAt(start);
    if (overrun > this.furthest) [this.furthest, this.outside] = [overrun, start];
  }

  /** Radians and metres added up, which is good enough to rank starts. */
  private overrunAt(start: readonly number[]): number {
    const { model, limits } = this.cell;
    const past = model.joints.map(({ lower, upper }, joint) => {
      const low = Math.min(lower ?? -Infinity, limits.lower[joint]);
      const high = Math.max(upper ?? Infinity, limits.upper[joint]);
      return limits.isGripper[joint] ? 0 : Math.max(0, low - start[joint], start[joint] - high);
    });
    const inside = Array.from(this.geometry.tooNear(Float64Array.from(start)), ({ code, needed }) =>
      code === "COLLISION" || code === "SELF_COLLISION" ? Math.max(0, -needed) : 0,
    );
    return [...past, ...inside].reduce((sum, part) => sum + part, 0);
  }
}
