import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";
import type { Waypoint } from "./entries.ts";

export function routeOf({ cards }: Skill): Waypoint[] {
  const firstHeld = cards.findIndex(({ holding }) => holding);
  return cards.map(({ name, holding, resumeAt, exits }, index) => ({
    card: name,
    // The card that lets go names no part, and still begins with it in the gripper.
    object:
      holding || cards[index - 1]?.holding
        ? "held"
        : firstHeld < 0 || index < firstHeld
          ? "source"
          : "placed",
    resumeAt,
    next: exits.map(({ goto }) => goto),
  }));
}

/** For the person who has to find out how far it got. */
export function describeIntent({ drive, holder, moves, holding }: Card): string {
  const planned = `move the arm: ${moves.map((move) => JSON.stringify(move)).join(", ")}`;
  const arm = moves.length > 0 ? planned : `give the arm to the ${holder}`;
  return `${drive ? `drive to ${drive.to}` : arm}${holding ? `, holding ${holding}` : ""}`;
}
