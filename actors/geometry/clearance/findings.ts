import type { Finding } from "../../../machines/reasons.ts";
import type { Pair } from "./pair.ts";

function mm(metres: number): string {
  return `${(metres * 1000).toFixed(1)} mm`;
}

function subjectOf({ moving, other }: Pair): string {
  return `${moving.name} and ${other.name}`;
}

function describe(pair: Pair, distanceM: number): string {
  if (pair.code === "WORKSPACE_LIMIT") {
    const place = distanceM < 0 ? `${mm(-distanceM)} beyond` : `only ${mm(distanceM)} inside`;
    return `${pair.moving.name} would be ${place} ${pair.other.name}`;
  }
  const found = distanceM < 0 ? `${mm(-distanceM)} deep` : `${mm(distanceM)} apart`;
  const allowed = pair.touch
    ? `the touch may go ${mm(pair.touch.depthM)} deep`
    : `the clearance is ${mm(pair.clearanceM)}`;
  return `${subjectOf(pair)}: ${found}, ${allowed}`;
}

/** `wantedM` is the bound in force: the pair's own, or more for a path that keeps a margin. */
export function tooNear(pair: Pair, distanceM: number, wantedM: number): Finding {
  const subject = subjectOf(pair);
  const inMargin = distanceM >= pair.requiredM && wantedM > pair.requiredM;
  const margin = inMargin ? `, and a path keeps ${mm(wantedM - pair.requiredM)} to spare` : "";
  const message = describe(pair, distanceM) + margin;
  return { code: pair.code, message, subject, value: distanceM, bound: inMargin ? wantedM : pair.requiredM };
}

export function touchTooFast(pair: Pair, value: number, bound: number): Finding {
  const subject = subjectOf(pair);
  const message = `${subject}: closing at ${mm(value)}/s, the limit is ${mm(bound)}/s`;
  return { code: "TOUCH_SPEED_LIMIT", message, subject, value, bound };
}

export function toolTooFast(subject: string, value: number, bound: number): Finding {
  const message = `${subject}: moving at ${mm(value)}/s, the limit is ${mm(bound)}/s`;
  return { code: "TOOL_SPEED_LIMIT", message, subject, value, bound };
}

export function notFinite(subject: string): Finding {
  return { code: "NON_FINITE", message: `${subject}: the motion is not a finite number`, subject };
}

export function stopTooLong(bound: number): Finding {
  const message = `the stop would take over ${bound.toFixed(2)} s, longer than from any speed within the limits`;
  return { code: "VELOCITY_LIMIT", message, bound };
}
