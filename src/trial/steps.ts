import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";

/** What a trial card lets a skill with contact do, from the narrowest. */
export const STEPS = {
  sensing: "the robot is only listened to",
  "free-space": "it moves, and is stopped before contact",
  "one-axis": "it may press along the tool's axis, on a soft fixture",
  full: "it may do all that the skill does",
} as const;
export type Step = keyof typeof STEPS;
export const STEP_NAMES = Object.keys(STEPS) as Step[];

export function hasContact(cell: Cell, skill: string): boolean {
  return resolveSkill(cell, skill).cards.some(
    ({ mode, state }) => mode !== "position" || state === "CONTACT",
  );
}

export function mayTouch(step: Step | undefined): boolean {
  return step === "one-axis" || step === "full";
}
