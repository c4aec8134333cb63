import type { Finding } from "../../machines/reasons.ts";
import type { Facts } from "../../machines/signals.ts";
import { factOf } from "../../machines/task.ts";

/** By the fact that a mission waited for in vain, most telling first. */
const CODES: Readonly<Record<string, Finding["code"]>> = {
  objectKnown: "OBJECT_UNKNOWN",
  holdsPart: "OBJECT_MISPLACED",
  stowVerified: "NOT_STOWED",
  inBasin: "BASIN_MISSED",
};

/** If only a mission's own evidence kept one of these ways shut: the fact that is known to be wrong, and its reason. */
export function unmetIn(
  ways: readonly (readonly string[])[],
  facts: Facts,
): { readonly fact: string; readonly code: Finding["code"] } | null {
  if (facts.objectKnown === false) return { fact: "objectKnown", code: CODES.objectKnown };
  for (const way of ways) {
    const unmet = way.filter((one) => facts[factOf(one)] !== (one === factOf(one))).map(factOf);
    const fact = unmet.find((one) => typeof facts[one] === "boolean");
    if (fact && unmet.every((one) => Object.hasOwn(CODES, one))) return { fact, code: CODES[fact] };
  }
  return null;
}
