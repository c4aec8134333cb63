import type { Check } from "../trial/promotion.ts";

export const untested = (name: string, detail: string): Check => ({ name, status: "untested", detail });

export const judged = (name: string, holds: boolean, detail: string): Check => ({
  name,
  status: holds ? "passed" : "failed",
  detail,
});

export const percent = (share: number): string => `${Number((100 * share).toFixed(1))}%`;

export function counted(counts: Readonly<Record<string, number>>): string {
  return Object.entries(counts)
    .map(([code, count]) => `${code} ×${count}`)
    .join(", ");
}

/** Beyond this share of its motion or of its chunks, the guard is rescuing a policy. */
export const MAX_RESCUED_SHARE = 0.1;
