import { clamp, shareOf } from "../shell/ranges.ts";
import type { TimeRange } from "../view.ts";

export interface Axis {
  readonly range: TimeRange;
  readonly widthPx: number;
}

/** A time outside the range lands on its nearer edge. */
export const pixelOf = ({ range, widthPx }: Axis, ms: number): number =>
  clamp(shareOf(range, ms), 0, 1) * widthPx;

export const overlaps = ({ range }: Axis, fromMs: number, toMs: number): boolean =>
  toMs >= range.fromMs && fromMs <= range.toMs;

/** How far across an element a pointer is, from 0 to 1. */
export function shareAcross(element: Element, clientX: number): number {
  const { left, width } = element.getBoundingClientRect();
  return clamp((clientX - left) / width, 0, 1);
}
