import type { Cell } from "../cell/cell.ts";

/** Knows when nothing that was seen before a reset can still pass for the present. */
export class SceneWatch {
  resetAtMs = Infinity;
  readonly framesAtMs = new Map<string, number>();
  private readonly partsAtMs = new Map<string, number>();

  constructor(private readonly cell: Cell) {}

  notePart(part: string, atMs: number): void {
    if (Object.hasOwn(this.cell.world.parts, part)) this.partsAtMs.set(part, atMs);
  }

  isFresh(nowMs: number): boolean {
    const { resetAtMs, cell } = this;
    if (nowMs < resetAtMs) return false;
    const isGone = (part: string, atMs: number): boolean => nowMs - atMs > cell.world.parts[part].maxAgeMs;
    return (
      [...this.framesAtMs.values()].every((atMs) => atMs >= resetAtMs) &&
      [...this.partsAtMs].every(([part, atMs]) => atMs >= resetAtMs || isGone(part, atMs))
    );
  }
}
