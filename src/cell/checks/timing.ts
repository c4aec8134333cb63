import type { CellSettings } from "../../../actors/cell/cell.ts";
import type { Path, Problems } from "../problem.ts";
import { type CardScope, skillPath } from "./scope.ts";

/** A shorter deadline would pass between two healthy ticks whenever one ran late. */
const MIN_PERIODS = 3;

export function* checkTiming({ robot, policy }: CellSettings): Problems {
  const leastMs = (MIN_PERIODS * 1000) / robot.rateHz;
  for (const key of ["leaseTtlMs", "ackTimeoutMs", "maxStateAgeMs"] as const) {
    if (robot[key] >= leastMs) continue;
    const cause = `${robot[key]} ms is less than ${MIN_PERIODS} control periods at ${robot.rateHz} Hz`;
    yield { path: ["robot", key], message: `${cause}. Set it to at least ${Math.ceil(leastMs)}.` };
  }
  const [least, most] = policy.standIn.latencyMs;
  if (least > most) {
    const message = `the range runs backwards, from ${least} to ${most}. Write [${most}, ${least}].`;
    yield { path: ["policy", "standIn", "latencyMs"], message };
  }
}

/** The innermost place that sets either age. */
function agePath(scope: CardScope): Path {
  const levels = [
    { path: scope.path, terms: scope.card.chunks },
    { path: skillPath(scope), terms: scope.skill.chunks },
    { path: [], terms: scope.cell.chunks },
  ];
  const keys = ["maxActionAgeMs", "maxObservationAgeMs"] as const;
  return levels.flatMap(({ path, terms }) =>
    keys.filter((key) => terms?.[key]).map((key) => [...path, "chunks", key]),
  )[0];
}

export function* checkAges(scope: CardScope): Problems {
  const { maxActionAgeMs, maxObservationAgeMs } = scope.resolved.chunks;
  if (maxActionAgeMs >= maxObservationAgeMs) return;
  const cause = `maxActionAgeMs, ${maxActionAgeMs}, is below maxObservationAgeMs, ${maxObservationAgeMs}`;
  yield {
    path: agePath(scope),
    message: `${cause}, so a timely chunk could be dead on arrival. Raise the first or lower the second.`,
  };
}

export function* checkLockstep({ cell, resolved }: CardScope): Problems {
  const { lockstep, rateHz } = cell.robot;
  if (!lockstep || !resolved.usesPolicy || resolved.actions.rateHz === rateHz) return;
  const cause = `each action is one step, but robot.rateHz is ${rateHz} and actions.rateHz is ${resolved.actions.rateHz}`;
  yield { path: ["robot", "lockstep"], message: `${cause}. Set both to the environment's rate.` };
}
