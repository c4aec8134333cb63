import type { Truth } from "../../machines/signals.ts";
import type { Inspection } from "../inputs.ts";

/** Where a mission's object can be, in the order in which it gets there. */
export const STAGES = ["source", "held", "placed"] as const;
export type Stage = (typeof STAGES)[number];

/** Whether one observation bears out a person's word on where the object is. */
export function bearsOut({ holding, inRegion, featuresMatch }: Inspection, stated: Stage): Truth {
  if (holding === "unknown") return "unknown";
  if (holding || stated === "held") return holding && stated === "held";
  // The arm may hide the region until it has moved, so only a clear sight speaks against the person.
  return stated === "placed" ? inRegion !== false : !(inRegion === true && featuresMatch === true);
}
