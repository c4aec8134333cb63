import type { BaseSettings } from "../cell/base.ts";

type Thresholds = Pick<BaseSettings, "stillBelowMps" | "stillBelowRadps">;

export const BASE_REST_MS = 20;

/** `base` is as in a state. */
export function isBaseMoving(base: readonly number[], settings: Thresholds): boolean {
  return (
    Math.hypot(base[3], base[4]) > settings.stillBelowMps || Math.abs(base[5]) > settings.stillBelowRadps
  );
}

/** Whether a base has been measured slow for a moment. One slow reading may be a base that rocks through zero. */
export class BaseRest {
  private sinceMs = Infinity;

  constructor(private readonly settings: Thresholds) {}

  /** On the sensor's clock, so that a frozen reading never comes to pass for rest. */
  update(base: readonly number[] | null, atMs: number): boolean {
    if (!base) return false;
    if (isBaseMoving(base, this.settings)) this.sinceMs = Infinity;
    else this.sinceMs = Math.min(this.sinceMs, atMs);
    return atMs - this.sinceMs >= BASE_REST_MS;
  }
}
