import type { Story } from "reins";

type Plot = Omit<Story, "version" | "name" | "description" | "cell" | "durationS"> & { durationS?: number };

/** The home pose of `follow`. */
export const HOME = [0, -0.2, -0.1, 0, 1, 0];

/** That pose, turned about the waist. */
export const waistAt = (rad: number): number[] => [rad, ...HOME.slice(1)];

/** A chunk that holds one pose. */
export const holding = (q: number[], count: number): number[][] => Array.from({ length: count }, () => q);

/** Replies take 100 ms unless the plot says otherwise, so C1 comes at 0.1 s and C2 at about 1 s. */
export function onFollow(name: string, description: string, plot: Plot): Story {
  const replies = [{ latencyMs: 100 }, ...(plot.policy?.replies ?? [])];
  const policy = { ...plot.policy, replies };
  return { version: 1, name, description, cell: "follow", durationS: 2, ...plot, policy };
}

export function onInsert(name: string, description: string, plot: Plot): Story {
  return { version: 1, name, description, cell: "insert", durationS: 20, ...plot };
}

/** The leases of `insert` up to and with its contact phase. */
export const UP_TO_CONTACT = ["task", "task", "task", "proposer", "contact"] as const;

/** Overrides that give a cell this one skill in the place of its own. */
export function onlySkill(skill: object): { skills: object } {
  return { skills: { insert: null, story: { version: "1.0.0", ...skill } } };
}

/** An `insertion` that presses gently on whatever lies just ahead. */
export const PRESS = {
  depthM: 0.001,
  toleranceM: 0.002,
  speedMps: 0.005,
  slowSpeedMps: 0.005,
  rampMs: 50,
  pushN: 6,
  alignAboveN: 3,
  seatedAboveN: 3,
  stillBelowMps: 0.001,
  seatedAfterMs: 80,
  jammedAfterMs: 1500,
};
