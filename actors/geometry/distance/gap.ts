import { carry, rotateBack } from "../transform.ts";
import { copy, dot, scale, subtract, type Vector, vector } from "../vector.ts";
import type { Convex } from "./convex.ts";

/** A search ends once its two bounds are this close. */
const PRECISION_M = 1e-8;

/**
 * What is known of the signed distance between two shapes, in the second one's frame. That distance is
 * the largest separation along any direction, overlapping or not, so every probe gives a lower bound
 * and a search that ends early errs on the safe side.
 */
export class Gap {
  /** The first shape's pose. */
  readonly transform = new Float64Array(12);
  /** The best direction so far, from the second shape to the first. */
  readonly normal = Float64Array.of(0, 0, 1);
  atLeastM = -Infinity;
  atMostM = Infinity;
  readonly paddingM: number;
  readonly first: Convex;
  readonly second: Convex;
  /** Since `restart`. */
  probes = 0;
  private readonly local = vector();

  constructor(first: Convex, second: Convex) {
    this.first = first;
    this.second = second;
    this.paddingM = first.paddingM + second.paddingM;
  }

  get settled(): boolean {
    return this.atMostM - this.atLeastM <= PRECISION_M;
  }

  /** Call after moving `transform`. Keeps the direction, and measures along it. */
  restart(out: Vector): void {
    this.atLeastM = -Infinity;
    this.probes = 0;
    this.probe(this.normal, out);
    this.atMostM = this.second.isPlane ? this.atLeastM : Infinity;
  }

  /** The point of the first core that lies farthest against a direction. */
  leadingPoint(direction: Vector, out: Vector): void {
    rotateBack(this.transform, direction, this.local);
    scale(this.local, -1, this.local);
    this.first.support(this.local, out);
    carry(this.transform, out, out);
  }

  /** Writes the point of the cores' Minkowski difference that lies lowest along a unit direction. */
  probe(direction: Vector, out: Vector): void {
    this.leadingPoint(direction, out);
    this.second.support(direction, this.local);
    subtract(out, this.local, out);
    this.probes++;
    const separationM = dot(direction, out) - this.paddingM;
    if (separationM <= this.atLeastM) return;
    this.atLeastM = separationM;
    copy(direction, this.normal);
  }
}
