import type { Cell } from "../../actors/cell/cell.ts";
import type { Skill } from "../../actors/cell/resolve-skill.ts";
import type { TransitionPacket } from "../../actors/packets.ts";
import type { Policy } from "../policy/policy.ts";
import { standIn } from "../policy/stand-in.ts";
import { createRuntime, type Runtime } from "../runtime/runtime.ts";
import type { Summary } from "../runtime/summary.ts";
import { openToAll } from "../shadow/open-cell.ts";
import { simulate } from "../sim/simulate.ts";
import type { Dossier } from "./dossier.ts";

const ONE_CARD_S = 6;
const LONGEST_S = 30;

/** One recorded run in the simulator. */
export interface Rehearsal {
  readonly folder: string;
  readonly summary: Summary;
  /** The fallback chart's. */
  readonly transitions: readonly TransitionPacket[];
  /** When the arm first followed the policy. */
  readonly drivenAtS: number | null;
}

export interface Cast {
  readonly cell: Cell;
  readonly policy: Policy;
}

export interface Script extends Cast {
  readonly shadow?: Policy;
  readonly faults?: readonly string[];
  readonly durationS?: number;
  /** Called before the first tick. */
  readonly watch?: (runtime: Runtime) => void;
}

/** The candidate where it can run in the simulator. Otherwise the stand-in, in the cell without its cameras. */
export function castOf({ cell, candidate, needsCameras }: Dossier): Cast {
  if (!needsCameras) return { cell, policy: candidate.lendTimed() };
  const blind = openToAll(cell);
  return { cell: blind, policy: standIn(blind) };
}

/** A task gets the time to end. A single card may go on for ever. */
function durationOf({ deadlineS, cards }: Skill): number {
  return Math.min(deadlineS ?? (cards.length > 1 ? LONGEST_S : ONE_CARD_S), LONGEST_S);
}

export async function rehearse(dossier: Dossier, name: string, script: Script): Promise<Rehearsal> {
  const { skill, options } = dossier;
  const { watch, durationS = durationOf(skill), ...cast } = script;
  const folder = dossier.pathOf(name);
  const robot = await simulate(cast.cell);
  const common = { robot, skill: skill.name, extension: options.extension, record: folder };
  const runtime = await createRuntime({ ...cast, ...common }).catch((error) => {
    robot.close();
    throw error;
  });
  const transitions: TransitionPacket[] = [];
  let drivenAtS: number | null = null;
  runtime.transitions$.subscribe((edge) => edge.machine === "fallback" && transitions.push(edge));
  runtime.chunks$.subscribe(({ card, verdict, t }) => {
    if (card !== null && !skill.card(card).offer && verdict !== "rejected") drivenAtS ??= t / 1000;
  });
  watch?.(runtime);
  const summary = await runtime.run({ durationS });
  return { folder, summary, transitions, drivenAtS };
}
