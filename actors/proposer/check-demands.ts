import type { Finding } from "../../machines/reasons.ts";
import { type DemandPart, gapIn, readDemands } from "../contract/demand.ts";
import type { Layout } from "../contract/layout.ts";
import { DEMAND_WIDTH, NO_DEMAND } from "../motion/demands.ts";
import { brief } from "../numbers.ts";

/** A policy that asks for exactly a bound, in single precision, is inside it. */
const ROUNDING = 1e-6;
const NOT_A_SHARE = " Is it in N/m? It is a share of the cell's: set a scale under actions.dimensions.";

function findOutside(rows: Float64Array, part: DemandPart): Finding[] {
  const { subject, first, isWrench, unit, least, most } = part;
  for (let at = 0; at < rows.length; at += DEMAND_WIDTH) {
    const value = isWrench ? gapIn(part, rows, at, NO_DEMAND, 0) : rows[at + first];
    if (value >= least * (1 - ROUNDING) && value <= most * (1 + ROUNDING)) continue;
    const bound = value < least ? least : most;
    const cause = !isWrench && value > 10 ? NOT_A_SHARE : "";
    const message = `${subject}: action ${at / DEMAND_WIDTH} asks ${brief(value)}${unit}, the limit is ${bound}.${cause}`;
    return [{ code: isWrench ? "WRENCH_RANGE" : "STIFFNESS_RANGE", subject, value, bound, message }];
  }
  return [];
}

function findTooFast(rows: Float64Array, part: DemandPart, rateHz: number): Finding[] {
  const { subject, isWrench, unit, ratePerS: bound } = part;
  for (let at = DEMAND_WIDTH; at < rows.length; at += DEMAND_WIDTH) {
    const value = rateHz * gapIn(part, rows, at, rows, at - DEMAND_WIDTH);
    if (value <= bound + ROUNDING * part.most * rateHz) continue;
    const message = `${subject}: action ${at / DEMAND_WIDTH} changes it by ${brief(value)}${unit} a second, the limit is ${bound}.`;
    return [{ code: isWrench ? "WRENCH_RATE" : "STIFFNESS_RATE", subject, value, bound, message }];
  }
  return [];
}

/** For the force, the torque and each stiffness: the first action out of bounds, and the first change too fast. */
export function checkDemands(
  parts: readonly DemandPart[],
  layout: Layout,
  actions: Float64Array,
  count: number,
): Finding[] {
  if (parts.length === 0) return [];
  const rows = readDemands(layout, actions, count);
  return parts.flatMap((part) => [
    ...findOutside(rows, part),
    ...findTooFast(rows, part, layout.contract.rateHz),
  ]);
}
