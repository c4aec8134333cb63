import type { CellSettings } from "./cell.ts";
import type { Skill } from "./resolve-skill.ts";
import type { CommandKind } from "./robot.ts";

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
