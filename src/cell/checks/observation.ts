import type { CellSettings } from "../../../actors/cell/cell.ts";
import type { Card } from "../../../actors/cell/resolve-skill.ts";
import { IGNORED, jointNamed, jointsOfKind, TOOL, WRENCH } from "../../../actors/contract/names.ts";
import { ASPECTS, GOAL, GROUPS, splitPart, WRENCH_PARTS, ZEROS } from "../../../actors/contract/state.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { choiceAmong, type Problems, quoted } from "../problem.ts";
import { missingWrench } from "./equipment.ts";
import { cardsOf } from "./scope.ts";

/** The cause and the fix, if the part means nothing on this card. */
function faultOf(part: string, card: Card, cell: CellSettings, model: RobotModel): string | null {
  const { robot, world } = cell;
  if (["grippers", "fingers"].includes(part) && jointsOfKind(robot, "grippers").length === 0) {
    return "the robot has no gripper. Mark one in robot.joints, or put _ here for a zero.";
  }
  if (GROUPS.includes(part) || part === IGNORED || ZEROS.test(part) || jointNamed(robot, card.actions, part))
    return null;
  if (WRENCH_PARTS.includes(part)) {
    const missing = missingWrench(cell);
    return missing ? `${part} ${missing}` : null;
  }
  const [subject, aspect] = splitPart(part);
  if (subject === WRENCH) return `a state has no part ${quoted(part)}. ${choiceAmong(part, WRENCH_PARTS)}`;
  const things = [TOOL, GOAL, ...Object.keys({ ...world.frames, ...world.parts, ...model.frames })];
  if (subject === "zeros") return "zeros need a count from 1 to 999. Write it as in zeros.3.";
  if (!things.includes(subject)) {
    const known = aspect
      ? things.map((thing) => `${thing}.${aspect}`)
      : [...GROUPS, ...Object.keys(robot.joints)];
    return `a state has no part ${quoted(part)}. ${choiceAmong(part, known)}`;
  }
  if (!ASPECTS.includes(aspect)) {
    return `a state has no part ${quoted(part)}. ${choiceAmong(
      part,
      ASPECTS.map((known) => `${subject}.${known}`),
    )}`;
  }
  return subject === GOAL && !card.goal && !card.offer
    ? `the card "${card.name}" has no goal. Give it one, or name a frame.`
    : null;
}

export function* checkObservation(cell: CellSettings, model: RobotModel): Problems {
  const cards = cardsOf(cell).flatMap(({ resolved }) => (resolved.usesPolicy ? [resolved] : []));
  for (const [key, parts] of Object.entries(cell.observation.vectors ?? {})) {
    for (const [index, part] of parts.entries()) {
      const message = cards.map((card) => faultOf(part, card, cell, model)).find((fault) => fault !== null);
      if (message) yield { path: ["observation", "vectors", key, index], message };
    }
  }
}
