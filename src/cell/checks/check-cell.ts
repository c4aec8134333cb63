import type { CellSettings } from "../../../actors/cell/cell.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { jointLimits } from "../joint-limits.ts";
import type { Problems } from "../problem.ts";
import { checkActions } from "./actions.ts";
import { checkBasinSettings } from "./basin.ts";
import { checkBringup } from "./bringup.ts";
import { checkConditions } from "./conditions.ts";
import { checkContact } from "./contact.ts";
import { checkDrives } from "./drives.ts";
import { checkFlow } from "./flow.ts";
import { checkPosesAreClear } from "./home.ts";
import { checkJointList, checkPositions, checkRanges } from "./joints.ts";
import { checkLawFrames, checkLaws } from "./laws.ts";
import { checkMission } from "./mission.ts";
import { checkMoves } from "./moves.ts";
import { checkObservation } from "./observation.ts";
import { type SkillScope, skillsOf } from "./scope.ts";
import { checkAges, checkLockstep, checkTiming } from "./timing.ts";
import { checkTouch } from "./touch.ts";
import { checkSkillWorld, checkWorld } from "./world.ts";

export interface Context {
  /** Absent when it could not be read. The checks that need no model still run. */
  readonly model: RobotModel | undefined;
  readonly hostGuards: readonly string[];
  readonly writtenJoints: readonly string[];
}

function* checkSkill(scope: SkillScope, { model, hostGuards }: Context): Problems {
  yield* checkSkillWorld(scope);
  yield* checkFlow(scope);
  yield* checkConditions(scope, hostGuards);
  yield* checkMission(scope);
  yield* checkContact(scope);
  yield* checkLaws(scope);
  for (const card of scope.cards) {
    yield* checkMoves(card);
    yield* checkTouch(card, model);
    yield* checkAges(card);
    yield* checkLockstep(card);
  }
}

/** Later steps stand on earlier ones, and are left out where those found a mistake. */
function checkGeometry(cell: CellSettings, { model, writtenJoints }: Context): Problems {
  const problems = [...checkJointList(cell, writtenJoints), ...checkWorld(cell)];
  if (!model) return problems;
  const ranges = [...checkRanges(cell.robot, model)];
  if (ranges.length > 0) return [...problems, ...ranges];
  const limits = jointLimits(cell.robot, model);
  const all = [...problems, ...checkPositions(cell, model, limits)];
  return all.length > 0 ? all : checkPosesAreClear(cell, model, limits);
}

/** The rules that span fields. */
export function* checkCell(cell: CellSettings, context: Context): Problems {
  yield* checkGeometry(cell, context);
  if (context.model) yield* checkActions(cell, context.model);
  if (context.model) yield* checkObservation(cell, context.model);
  yield* checkDrives(cell, context.model);
  yield* checkBasinSettings(cell, context.model);
  yield* checkTiming(cell);
  yield* checkLawFrames(cell);
  yield* checkBringup(cell.bringup);
  const skills = skillsOf(cell);
  if (skills.length === 0)
    yield { path: ["skills"], message: "there are no skills. Add one, or remove this key." };
  for (const scope of skills) yield* checkSkill(scope, context);
}
