import type { TimeRange } from "../view.ts";

const NARROWEST_MS = 10;

export const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(most, value));

export const widthOf = (range: TimeRange): number => range.toMs - range.fromMs;
export const contains = (range: TimeRange, ms: number): boolean => ms >= range.fromMs && ms <= range.toMs;
export const shareOf = (range: TimeRange, ms: number): number => (ms - range.fromMs) / widthOf(range);
export const timeAt = (range: TimeRange, share: number): number => range.fromMs + share * widthOf(range);

/** The range of this width that has `ms` at `share` of the way along it. */
export function around(ms: number, widthMs: number, share = 0.5): TimeRange {
  return { fromMs: ms - share * widthMs, toMs: ms + (1 - share) * widthMs };
}

/** Slides a range, and if need be narrows it, to lie between 0 and `endMs`. */
export function within(range: TimeRange, endMs: number): TimeRange {
  const widthMs = clamp(Math.round(widthOf(range)), NARROWEST_MS, Math.ceil(endMs));
  const fromMs = clamp(Math.round(range.fromMs), 0, Math.ceil(endMs) - widthMs);
  return { fromMs, toMs: fromMs + widthMs };
}

export function zoomed(range: TimeRange, factor: number, aboutMs: number): TimeRange {
  return around(aboutMs, Math.max(NARROWEST_MS, widthOf(range) * factor), shareOf(range, aboutMs));
}
