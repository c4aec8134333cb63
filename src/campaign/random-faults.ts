import type { Cell } from "../../actors/cell/cell.ts";
import type { Random } from "../../actors/random.ts";
import { canActOn, FAULTS, type FaultKind, isOfLink } from "../faults/spec.ts";
import { chance, logUniform, pick, rounded } from "./draw.ts";
import type { Course } from "./plan.ts";

export interface DrawnFault {
  readonly spec: string;
  /** Seconds, or a state or card. */
  readonly when: number | string;
}

/** Only another fault leads into these. */
const RECOVERY_STATES = ["DEGRADED", "SAFE_HOLD", "CONTROLLER_STOP"];

function kindsFor(cell: Cell, skill: string): FaultKind[] {
  const hasContactCard = cell.skills[skill].cards.some(({ holder }) => holder === "contact");
  return (Object.keys(FAULTS) as FaultKind[]).filter((kind) =>
    kind === "controller-crash" ? hasContactCard : canActOn(cell, kind),
  );
}

/** A mission's own kinds are few among all, so each family is drawn as often as any other. */
const MISSION_FAMILIES: readonly ((kind: FaultKind) => boolean)[] = [
  isOfLink,
  (kind) => kind.startsWith("object-") || kind === "look-alike",
  (kind) => kind === "cancel" || kind === "estop" || kind === "takeover",
  () => true,
];

/** Takes the kind out of `kinds`. */
function drawKind(random: Random, cell: Cell, kinds: FaultKind[]): FaultKind {
  const family = cell.mission ? kinds.filter(pick(random, MISSION_FAMILIES)) : [];
  const kind = pick(random, family.length > 0 ? family : kinds);
  kinds.splice(kinds.indexOf(kind), 1);
  return kind;
}

function drawValue(random: Random, kind: FaultKind): string {
  const row = FAULTS[kind];
  const unit = "value" in row ? row.value?.unit : undefined;
  if (kind === "wrench-delay" || kind === "hidden-delay") return `=${Math.round(logUniform(random, 2, 100))}`;
  // Most longer delays are past the acknowledgement's timeout, and all end alike.
  if (unit === "ms" && isOfLink(kind)) return `=${Math.round(logUniform(random, 5, 300))}`;
  if (unit === "N") return `=${logUniform(random, 2, 20)}`;
  if (unit === "N/s") return `=${logUniform(random, 0.05, 5)}`;
  if (unit === "ms") return `=${Math.round(logUniform(random, 20, 1500))}`;
  if (unit === "share") return `=${rounded(random.uniform(0.1, 1))}`;
  if (unit === "replies") return `=${pick(random, [1, 1, 2, 3, 10])}`;
  return unit === "seconds" && chance(random, 0.85) ? `=${logUniform(random, 0.005, 1.5)}` : "";
}

export function drawMoment(random: Random, { lengthS, states }: Course): number | string {
  // A skill with few states enters them all in its first ticks.
  const aimsAtState = states.length > 0 && chance(random, Math.min(0.5, states.length / 30));
  return aimsAtState ? pick(random, states) : rounded(random.uniform(0, 0.85 * lengthS));
}

/** Most faults end a run, so a later one mostly comes with the first or during the recovery from it. */
function followUp(random: Random, course: Course, first: number | string): number | string {
  if (chance(random, 0.35)) return drawMoment(random, course);
  if (chance(random, 0.2)) return pick(random, RECOVERY_STATES);
  if (typeof first === "string" || chance(random, 0.2)) return first;
  return rounded(first + logUniform(random, 0.001, 0.8));
}

/** From one to `most` faults, each of another kind. */
export function drawFaults(
  random: Random,
  cell: Cell,
  skill: string,
  course: Course,
  most: number,
): DrawnFault[] {
  const kinds = kindsFor(cell, skill);
  const first = drawMoment(random, course);
  return Array.from({ length: 1 + Math.floor(random.uniform(0, most)) }, (_, index) => {
    const kind = drawKind(random, cell, kinds);
    const when = index === 0 ? first : followUp(random, course, first);
    return { spec: `${kind}${drawValue(random, kind)}@${when}`, when };
  });
}
