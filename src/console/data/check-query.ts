import { InputError } from "../../errors.ts";
import type { StretchQuery } from "../protocol.ts";

const MOST_BUCKETS = 10_000;
/** Thirty years. */
const LATEST_MS = 1e12;

export function checkTime(name: string, value: number): void {
  if (typeof value !== "number" || !(Math.abs(value) <= LATEST_MS))
    throw new InputError(
      `${name} is ${value}. Give a time in ms since the first tick, within ±${LATEST_MS}.`,
    );
}

function checkCount(name: string, value: number, least: number, most: number): void {
  if (!Number.isInteger(value) || value < least || value > most)
    throw new InputError(`${name} is ${value}. Give a whole number from ${least} to ${most}.`);
}

export function checkStretch({ fromMs, toMs, buckets, joint }: StretchQuery, jointCount: number): void {
  checkTime("fromMs", fromMs);
  checkTime("toMs", toMs);
  if (fromMs > toMs) throw new InputError(`fromMs (${fromMs}) is after toMs (${toMs}). Swap them.`);
  checkCount("buckets", buckets, 1, MOST_BUCKETS);
  checkCount("joint", joint, 0, jointCount - 1);
}
