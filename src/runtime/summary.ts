import type { Cell } from "../../actors/cell/cell.ts";
import type { Skill } from "../../actors/cell/resolve-skill.ts";
import type { Outcome } from "../../actors/outcome.ts";
import type { LedgerReport } from "../ledger/mission.ts";
import type { Occurrence } from "../record/explain/fault-history.ts";
import type { FiguresSummary } from "../record/figures.ts";
import type { ExecutorFacts } from "../remote/facts.ts";
import type { ShadowSummary } from "../shadow/shadow.ts";
import type { Truth } from "../sim/simulator.ts";
import type { Trial } from "../trial/hardware-rule.ts";
import type { Tuple } from "../trial/tuple.ts";
import type { EpisodesSummary } from "./episode-tally.ts";

export const SUMMARY_FILE = "summary.json";

export interface Summary {
  /** Of the summary's format. */
  readonly version: 1;
  readonly outcome: Outcome;
  /** The first cause of the hold or stop that the run ended in. */
  readonly cause: (Pick<Occurrence, "code" | "message" | "t" | "response"> & Partial<Occurrence>) | null;
  readonly reasons: Readonly<Record<string, number>>;
  readonly rateHz: number;
  readonly commandHash: string;
  readonly limits: Omit<Cell["limits"], "isGripper"> & {
    readonly maxActionAgeMs: number;
    readonly base?: Cell["base"];
  };
  readonly cell: string;
  readonly cellHash: string;
  readonly skill: string;
  readonly seed: number;
  readonly policy: string;
  /** The deployment at the last handshake that was let through, if there was one. */
  readonly tuple: Tuple | null;
  /** On hardware: the card, and why the run was receive-only if it was. */
  readonly trial: Trial | null;
  /** Null unless the executor was in another process. */
  readonly executor: ExecutorFacts | null;
  readonly clock: "virtual" | "paced";
  /** The injected faults that never came into play, and so were not survived either. */
  readonly idleFaults: readonly string[];
  /** How late the paced loop woke. Null where Reins did not pace it. */
  readonly latenessMs: { readonly p50: number; readonly p99: number; readonly max: number } | null;
  /** What really happened in the built-in simulator. The runtime never sees it. */
  readonly truth: Truth | null;
  /** Null unless the run was one of episodes. */
  readonly episodes: EpisodesSummary | null;
  readonly figures: FiguresSummary;
  /** Only in a run with a shadow. The record's own copy of the summary is sealed without it. */
  readonly shadow?: ShadowSummary;
  /** The mission as its ledger has it. Null where none was kept. */
  readonly ledger: LedgerReport | null;
  /** The MCAP file, if the run was recorded. */
  readonly record: string | null;
}

export function limitsOf(
  { limits: { isGripper: _, ...limits }, base }: Cell,
  skill: Skill,
): Summary["limits"] {
  return {
    ...limits,
    maxActionAgeMs: Math.max(...skill.cards.map(({ chunks }) => chunks.maxActionAgeMs)),
    ...(base && { base }),
  };
}
