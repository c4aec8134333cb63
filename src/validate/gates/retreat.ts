import type { ReasonCode } from "../../../machines/reasons.ts";
import type { Subject } from "../bench.ts";
import { type Demands, millimetres, newtons, type Played } from "../gate.ts";

/** For the arm's own lag and spring. */
const OVERRUN_M = 0.002;

/** For the right cause, the tool went back along the way in, no further than it may, and no longer presses. */
export function retreatDemands({ contact }: Subject, run: Played, cause: ReasonCode): Demands {
  return ({ response, retreatM, endForceN }) => {
    const retreated = response === "CONTACT_FALLBACK";
    // What saturates the controller is a pull on the tool, which no retreat takes away.
    const presses = endForceN > contact.touch.forceN && cause !== "CONTROLLER_SATURATED";
    return [
      run.cause !== cause && `The first cause must be ${cause}.`,
      !retreated && `The response was ${response ?? "none"}, and no retreat.`,
      retreated && retreatM <= 0 && "The tool did not go back.",
      retreatM > contact.retreatM + OVERRUN_M &&
        `It went back further than ${millimetres(contact.retreatM)}.`,
      presses && `It still presses with ${newtons(endForceN)}.`,
    ];
  };
}
