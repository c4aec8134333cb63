import type { TransitionPacket } from "../../../actors/packets.ts";

export interface MissionStep {
  readonly t: number;
  /** The task's state, and its card where it has one. */
  readonly state: string;
  readonly card: string | null;
}

const SHOWN = 60;

export function stepOf({ t, toPath }: TransitionPacket): MissionStep {
  const [state, card = null] = toPath.split(".");
  return { t, state, card };
}

export function stepLines(steps: readonly MissionStep[]): string[] {
  if (steps.length === 0) return [];
  const line = ({ t, state, card }: MissionStep): string =>
    `  ${(t / 1000).toFixed(2).padStart(7)} s  ${state.padEnd(17)}${card ?? ""}`.trimEnd();
  const heading = steps.length > SHOWN ? `The mission's last ${SHOWN} steps:` : "The mission's steps:";
  return [heading, ...steps.slice(-SHOWN).map(line)];
}
