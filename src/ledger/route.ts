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

function describeMove({ to, joints, gripper, offsetM }: Card["moves"][number]): string {
  const place = to ?? (joints && `joints [${joints.join(", ")}]`);
  const offset = offsetM.some((m) => m !== 0) ? ` + [${offsetM.join(", ")}] m` : "";
  return [place && `to ${place}${offset}`, gripper && `gripper ${gripper}`].filter(Boolean).join(" with ");
}

/** For the person who has to find out how far it got. */
export function describeIntent({ drive, holder, moves, holding }: Card): string {
  const planned = `move the arm: ${moves.map(describeMove).join(", ")}`;
  const arm = moves.length > 0 ? planned : `give the arm to the ${holder}`;
  return `${drive ? `drive to ${drive.to}` : arm}${holding ? `, holding ${holding}` : ""}`;
}
