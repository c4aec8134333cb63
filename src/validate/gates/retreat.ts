import type { Subject } from "../bench.ts";
import { type Demands, millimetres, newtons } from "../gate.ts";

/** For the arm's own lag and spring. */
const OVERRUN_M = 0.002;

/** The tool went back along the way in, no further than it may, and no longer presses. */
export function retreatDemands({ contact: { retreatM: longestM, touch } }: Subject): Demands {
  return ({ response, retreatM, endForceN }) => {
    if (response !== "CONTACT_FALLBACK") return [`The response was ${response ?? "none"}, and no retreat.`];
    return [
      retreatM <= 0 && "The tool did not go back.",
      retreatM > longestM + OVERRUN_M && `It went back further than ${millimetres(longestM)}.`,
      endForceN > touch.forceN && `It still presses with ${newtons(endForceN)}.`,
    ];
  };
}
