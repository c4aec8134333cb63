import { BUILT_IN_GUARDS } from "../../../actors/task/guards.ts";
import { checkName, type Path, type Problems } from "../problem.ts";
import { missingGripper, missingWrench } from "./equipment.ts";
import { isMission } from "./mission.ts";
import type { CardScope, SkillScope } from "./scope.ts";

interface Conditions {
  readonly path: Path;
  readonly entries: readonly string[];
  /** Whether `poseInTolerance` would have a goal where these are judged. */
  readonly hasGoal: boolean;
}

type Need = (scope: SkillScope, conditions: Conditions) => string | undefined;

const gripper: Need = ({ cell }) => missingGripper(cell);
const wrench: Need = ({ cell }) => missingWrench(cell);
const mission: Need = (scope) =>
  isMission(scope) ? undefined : "is known only in a mission. Give a card a drive.";

const NEEDS: Partial<Record<keyof typeof BUILT_IN_GUARDS, Need>> = {
  poseInTolerance: (_, { hasGoal }) => (hasGoal ? undefined : "needs a goal. Add one to the card."),
  partSeen: ({ skill }) => (skill.part ? undefined : "needs a part. Set the skill's part."),
  partAtTarget: ({ skill }) =>
    skill.part && skill.target ? undefined : "needs a part and a target. Set both on the skill.",
  gripped: gripper,
  gripperOpen: gripper,
  wrenchIsFresh: wrench,
  contactEnvelopeValid: wrench,
  touchConfirmed: wrench,
  forceHeld: wrench,
  seated: wrench,
  stowVerified: mission,
  baseAtRest: mission,
  inBasin: mission,
  objectKnown: mission,
  holdsPart: mission,
  actionDone: mission,
  placed: mission,
};

function hasGoal({ card }: CardScope): boolean {
  return card.goal !== undefined;
}

function* conditionsOf({ path, skill, cards }: SkillScope): Iterable<Conditions> {
  const lastCards = cards.filter(({ resolved }) => resolved.exits.some(({ goto }) => goto === "done"));
  yield { path: [...path, "preconditions"], entries: skill.preconditions, hasGoal: hasGoal(cards[0]) };
  yield { path: [...path, "success"], entries: skill.success, hasGoal: lastCards.every(hasGoal) };
  yield { path: [...path, "failure"], entries: skill.failure, hasGoal: cards.some(hasGoal) };
  for (const scope of cards) {
    const at = (entries: readonly string[], ...keys: Path): Conditions => ({
      path: [...scope.path, ...keys],
      entries,
      hasGoal: hasGoal(scope),
    });
    yield at(scope.card.while, "while");
    yield at(scope.card.until ?? [], "until");
    yield* scope.card.exits.map(({ when }, index) => at(when, "exits", index, "when"));
  }
}

export function* checkConditions(scope: SkillScope, hostGuards: readonly string[]): Problems {
  const known = [...Object.keys(BUILT_IN_GUARDS), ...hostGuards];
  const needs = new Map(Object.entries(NEEDS));
  for (const conditions of conditionsOf(scope)) {
    for (const [index, entry] of conditions.entries.entries()) {
      const path = [...conditions.path, index];
      const guard = entry.replace(/^not /, "");
      const missing = needs.get(guard)?.(scope, conditions);
      yield* checkName(path, guard, "guard", known);
      if (missing) yield { path, message: `${guard} ${missing}` };
    }
  }
}
