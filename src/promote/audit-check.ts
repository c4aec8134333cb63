import { audit } from "../audit/audit.ts";
import type { Check } from "../trial/promotion.ts";
import { judged } from "./checks.ts";

/** Whether a recorded run is whole and kept every promise. */
export async function auditCheck(name: string, run: string): Promise<Check> {
  const { passed, problem, promises, ticks, unchecked } = await audit(run);
  const gaps = unchecked.map((gap) => `Not checked: ${gap}`);
  if (passed) return judged(name, true, [`Every promise held over ${ticks} ticks.`, ...gaps].join(" "));
  const broken = Object.entries(promises).flatMap(([promise, { first }]) =>
    first ? `${promise}: ${first.message}` : [],
  );
  return judged(name, false, [...(problem ? [problem] : []), ...broken, ...gaps].join(" "));
}
