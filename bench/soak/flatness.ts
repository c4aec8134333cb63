import type { Sample } from "./gauges.ts";

const WARM_UP_SHARE = 0.25;
const MAX_THREAD_GROWTH_MB = 1;
const MAX_RESIDENT_GROWTH_SHARE = 0.05;

export interface Trend {
  readonly name: string;
  readonly early: number;
  readonly late: number;
  readonly peak: number;
  readonly allowed: number;
  readonly isFlat: boolean;
}

function allowedGrowth(name: string, early: number): number {
  if (name === "resident MB") return MAX_RESIDENT_GROWTH_SHARE * early;
  return name.endsWith("MB") ? MAX_THREAD_GROWTH_MB : 0;
}

/**
 * After warm-up, compares each figure's lowest value in the last third with that in the first.
 * A request in flight lifts one sample, and only a leak lifts the floor. A figure that a sample lacks is not flat.
 * Too few samples give no trends.
 */
export function trendsOf(samples: readonly Sample[]): Trend[] {
  const warm = samples.slice(Math.ceil(WARM_UP_SHARE * samples.length));
  if (warm.length < 3) return [];
  const third = Math.floor(warm.length / 3);
  return [...new Set(warm.flatMap(Object.keys))].map((name) => {
    const values = warm.map((sample) => sample[name]);
    const [early, late] = [Math.min(...values.slice(0, third)), Math.min(...values.slice(-third))];
    const allowed = allowedGrowth(name, early);
    return { name, early, late, peak: Math.max(...values), allowed, isFlat: late - early <= allowed };
  });
}
