import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import type { Clearance } from "../geometry/clearance.ts";
import type { StepLimits } from "../motion/limits.ts";
import type { Path } from "../motion/path.ts";
import { brief } from "../numbers.ts";
import type { Work } from "../work.ts";

/** Motion is planned at this share of the tool's speed, which leaves room for the joints to catch up. */
export const TOOL_SPEED_SHARE = 0.95;

export interface PathBounds {
  readonly maxBend: number;
  readonly toolSpeedMps: number;
}

export interface PathCheck {
  /** Why the path cannot be followed, even slowed and bent. */
  readonly refusal: Finding | null;
  readonly bentBy: number;
  readonly binding: ReasonCode | null;
}

function refused({ code, message, subject, value, bound }: Finding): PathCheck {
  return { refusal: { code, message, subject, value, bound }, bentBy: 0, binding: null };
}

/** Checks a fitted path against ranges and geometry. It bends the path and lowers its rate caps in place. */
export function* checkPath(
  path: Path,
  clearance: Clearance,
  limits: StepLimits,
  bounds: PathBounds,
): Work<PathCheck> {
  const { points, count, clampedBy } = path;
  let bentBy = clampedBy?.distance ?? 0;
  let binding: ReasonCode | null = clampedBy ? "POSITION_LIMIT" : null;
  if (clampedBy && bentBy > bounds.maxBend) {
    const subject = limits.names[clampedBy.joint];
    const message = `${subject}: the path goes ${brief(bentBy)} past its range, and may be bent by ${bounds.maxBend}.`;
    return refused({ code: "POSITION_LIMIT", subject, value: bentBy, bound: bounds.maxBend, message });
  }
  const hit = yield* clearance.sweep(points, count);
  if (hit) {
    const unbent = points.slice();
    const bend = yield* clearance.bend(points, count, bounds.maxBend);
    if (bend.refused || (yield* clearance.sweep(points, count))) return refused(hit);
    bentBy = Math.max(bentBy, bend.distanceRad);
    binding = hit.code;
    for (let at = 0; at < points.length; at++) {
      if (points[at] !== unbent[at]) path.bindings[Math.floor(at / path.width)] = hit.code;
    }
  }
  const cap = yield* clearance.speedCaps(
    points,
    count,
    path.stepMs / 1000,
    TOOL_SPEED_SHARE * bounds.toolSpeedMps,
    path.rateCaps,
  );
  for (let knot = 0; cap && knot < count; knot++)
    if (path.rateCaps[knot] < 1) path.bindings[knot] ??= cap.code;
  return { refusal: null, bentBy, binding: binding ?? cap?.code ?? null };
}
