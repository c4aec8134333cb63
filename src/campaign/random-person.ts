import type { Cell } from "../../actors/cell/cell.ts";
import type { Random } from "../../actors/random.ts";
import type { CheckedStory } from "../story/story.ts";
import { chance, logUniform, pick, rounded } from "./draw.ts";

type TimedInput = CheckedStory["inputs"][number];

const ACTS = ["hold", "takeOver", "jog", "handBack", "reset", "resume"] as const;
type Act = (typeof ACTS)[number];

/** What a person who knows the way back would do. */
const ROUTINES: readonly (readonly Act[])[] = [
  ["reset", "resume", "reset", "resume"],
  ["hold", "reset", "resume", "resume"],
  ["takeOver", "jog", "handBack", "resume"],
  ["reset", "takeOver", "jog", "jog", "handBack", "resume"],
];

type Jog = { do: "jogJoints" | "jogTool" | "jogBase"; velocity: number[] };

function drawJog(random: Random, { limits, base }: Cell): Jog {
  const upTo = (speeds: readonly number[]): number[] =>
    speeds.map((speed) => rounded(random.uniform(-speed, speed)));
  // Past the limits, which the gate must then keep.
  if (base && chance(random, 0.5))
    return { do: "jogBase", velocity: upTo([2 * base.speedMps, 0, 2 * base.yawRateRadps]) };
  if (chance(random, 0.5)) return { do: "jogJoints", velocity: upTo(limits.velocity) };
  return { do: "jogTool", velocity: upTo([0.2, 0.2, 0.2, 0.5, 0.5, 0.5]) };
}

/** Someone who steps in soon after `at`: mostly with a routine, and otherwise pressing keys in a hurry. */
export function drawPerson(random: Random, cell: Cell, at: number | string): TimedInput[] {
  const calm = chance(random, 0.75);
  const acts = calm ? pick(random, ROUTINES) : Array.from({ length: 8 }, () => pick(random, ACTS));
  let afterS = 0;
  return acts.map((act) => {
    afterS = rounded(afterS + (calm ? random.uniform(0.2, 0.6) : logUniform(random, 0.001, 0.5)));
    if (act !== "jog") return { at, afterS, do: act };
    return { at, afterS, ...drawJog(random, cell), forMs: Math.round(random.uniform(50, 400)) };
  });
}
