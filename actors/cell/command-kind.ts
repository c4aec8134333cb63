import type { CellSettings } from "./cell.ts";
import type { Skill } from "./resolve-skill.ts";
import type { CommandKind } from "./robot.ts";

/** A torque arm is steered by its readings, so it may go only a moment without one. */
const MAX_BLIND = { ms: 20, periods: 3 };

export function maxStateAgeMs({ robot }: CellSettings, kind: CommandKind): number {
  const blindMs = Math.max(MAX_BLIND.ms, (1000 * MAX_BLIND.periods) / robot.rateHz);
  return kind === "torque" ? Math.min(robot.maxStateAgeMs, blindMs) : robot.maxStateAgeMs;
}

/** A driver takes one kind for a whole run: torque if the skill needs it, or else the robot's first. */
export function commandKindOf(
  { robot, contact }: CellSettings,
  { cards }: Pick<Skill, "cards">,
): CommandKind {
  const needsTorque = cards.some(
    ({ mode }) =>
      mode === "impedance" ||
      ((mode === "force" || mode === "hybrid") && contact?.controller === "impedance"),
  );
  return needsTorque ? "torque" : robot.commands[0];
}
