import type { FaultInjector } from "../faults/injector.ts";
import type { CommandHash } from "../record/command-hash.ts";
import type { FaultHistory } from "../record/explain/fault-history.ts";
import type { Figures } from "../record/figures.ts";
import type { Allowlist } from "../trial/allowlist.ts";
import type { EpisodeTally } from "./episode-tally.ts";
import type { Session } from "./session.ts";
import { limitsOf, type Summary } from "./summary.ts";

/** What a session has kept count of, and shows to nobody else. */
interface Tallies {
  readonly history: FaultHistory;
  readonly figures: Figures;
  readonly hash: CommandHash;
  readonly allowlist: Allowlist;
  readonly faults: FaultInjector | null;
  readonly episodes: EpisodeTally | null;
}

/** A run so far, without its ledger. */
export function summarise(session: Session, tallies: Tallies): Summary {
  const { history, figures, hash, allowlist, faults, episodes } = tallies;
  const { cell, seed, clock, policyLabel, robot } = session.options;
  const { outcome, skill, limits } = session.core;
  const cause = outcome === "succeeded" || outcome === "running" ? null : history.cause;
  return {
    version: 1,
    outcome,
    cause: cause && session.link.remarked(cause, session.base?.problem),
    reasons: { ...figures.reasons },
    rateHz: cell.robot.rateHz,
    commandHash: hash.digest(),
    limits: { ...limitsOf(cell, skill), lower: [...limits.lower], upper: [...limits.upper] },
    cell: cell.name,
    cellHash: cell.hash,
    skill: skill.name,
    seed,
    policy: policyLabel,
    tuple: allowlist.running,
    trial: session.trial,
    executor: session.executor,
    clock,
    idleFaults: faults?.idle ?? [],
    latenessMs: session.lateness.summary(),
    truth: robot.truth?.() ?? null,
    episodes: episodes?.summary() ?? null,
    figures: figures.summary(),
    ledger: null,
    record: session.recorder?.file ?? null,
  };
}

/** A run whose record or ledger is not whole has failed. */
export function withLoss(
  summary: Summary,
  message: string,
  code: "LOG_LOST" | "LEDGER_FAILED" = "LOG_LOST",
): Summary {
  return {
    ...summary,
    outcome: summary.outcome === "estop" ? "estop" : "failed",
    cause: summary.cause ?? {
      code,
      message,
      t: summary.figures.timeMs,
      response: "CONTROLLER_STOP",
    },
    reasons: { ...summary.reasons, [code]: 1 },
  };
}
