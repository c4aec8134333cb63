import { copy, cross, dot, length, scale, subtract, vector, volume } from "../vector.ts";
import type { Gap } from "./gap.ts";

const MAX_STEPS = 64;
/** Cores this near give no usable direction, and count as overlapping. */
const TOUCHING_M = 1e-9;

/** Gilbert, Johnson and Keerthi's search for the distance between cores that do not overlap. */
export class Gjk {
  private readonly older = [vector(), vector(), vector()];
  private olderCount = 0;
  private readonly newest = vector();
  private readonly edges = [vector(), vector(), vector()];
  /** The simplex's point nearest to the origin, and a bit for each older corner that it needs. */
  private readonly nearest = vector();
  private needed = 0;
  private readonly candidate = vector();

  /** Narrows `gap` from its remembered direction. False if the cores overlap or the search stalls. */
  search(gap: Gap): boolean {
    gap.restart(this.newest);
    this.olderCount = 0;
    for (let step = 0; step < MAX_STEPS && !gap.settled; step++) {
      if (this.enclosesOrigin()) return false;
      this.findNearest();
      const distanceM = length(this.nearest);
      if (distanceM < TOUCHING_M) return false;
      if (distanceM - gap.paddingM >= gap.atMostM) break;
      gap.atMostM = distanceM - gap.paddingM;
      this.dropUnneeded();
      scale(this.nearest, 1 / distanceM, this.candidate);
      gap.probe(this.candidate, this.newest);
    }
    return gap.settled || gap.atLeastM + gap.paddingM > 0;
  }

  private enclosesOrigin(): boolean {
    if (this.olderCount < 3) return false;
    const { older, newest } = this;
    const whole = volume(older[0], older[1], older[2]);
    return (
      whole * volume(newest, older[1], older[2]) < 0 &&
      whole * volume(older[0], newest, older[2]) < 0 &&
      whole * volume(older[0], older[1], newest) < 0
    );
  }

  /** Any improvement involves the newest corner, so only its edges and faces are tried. */
  private findNearest(): void {
    copy(this.newest, this.nearest);
    this.needed = 0;
    for (let i = 0; i < this.olderCount; i++) {
      subtract(this.older[i], this.newest, this.edges[i]);
      this.tryEdge(i);
      for (let j = 0; j < i; j++) this.tryFace(i, j);
    }
  }

  private tryEdge(i: number): void {
    const edge = this.edges[i];
    const share = -dot(this.newest, edge) / dot(edge, edge);
    if (!(share > 0 && share <= 1)) return;
    for (let axis = 0; axis < 3; axis++) this.candidate[axis] = this.newest[axis] + share * edge[axis];
    this.keepIfNearer(1 << i);
  }

  private tryFace(i: number, j: number): void {
    const { candidate: normal, newest, edges } = this;
    cross(edges[i], edges[j], normal);
    const area = dot(normal, normal);
    const shareI = volume(normal, edges[j], newest) / area;
    const shareJ = volume(normal, newest, edges[i]) / area;
    if (!(shareI > 0 && shareJ > 0 && shareI + shareJ <= 1)) return;
    scale(normal, dot(normal, newest) / area, normal);
    this.keepIfNearer((1 << i) | (1 << j));
  }

  private keepIfNearer(needed: number): void {
    if (dot(this.candidate, this.candidate) >= dot(this.nearest, this.nearest)) return;
    copy(this.candidate, this.nearest);
    this.needed = needed;
  }

  private dropUnneeded(): void {
    let kept = 0;
    for (let i = 0; i < this.olderCount; i++) {
      if (this.needed & (1 << i)) copy(this.older[i], this.older[kept++]);
    }
    copy(this.newest, this.older[kept]);
    this.olderCount = kept + 1;
  }
}
