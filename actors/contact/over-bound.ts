import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import { brief } from "../numbers.ts";

export function overBound(
  code: ReasonCode,
  what: string,
  value: number,
  bound: number,
  unit: string,
): Finding {
  const message = `wrench: ${what} ${value.toFixed(1)} ${unit}, the limit is ${brief(bound)}.`;
  return { code, subject: "wrench", value, bound, message };
}
