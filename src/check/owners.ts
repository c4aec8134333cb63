import type { Cell } from "../../actors/cell/cell.ts";
import type { Skill } from "../../actors/cell/resolve-skill.ts";
import { brief } from "../../actors/numbers.ts";
import {
  OWNERS,
  type Owner,
  REASONS,
  RESPONSES,
  type ReasonCode,
  type Response,
} from "../../machines/reasons.ts";

/** One owner in one cell. Every figure here is configured, and none is measured. */
export interface OwnerRow {
  readonly owner: Owner;
  readonly decides: string;
  readonly runs: string;
  /** Null for an owner that runs on events or chunks. */
  readonly rateHz: number | null;
  /** By what each one bounds. */
  readonly deadlinesMs: Readonly<Record<string, number>>;
  readonly canHoldLease: boolean;
  readonly onFailure: Reaction;
  /** When what the owner waits for does not come. Null if it waits for nothing. */
  readonly onSilence: Reaction | null;
}

interface Reaction {
  readonly code: ReasonCode;
  readonly response: Response;
  readonly command: string;
  readonly recovery: string;
}

interface Role {
  readonly decides: string;
  readonly runs: string;
  readonly failure: ReasonCode;
  readonly silence?: ReasonCode;
}

const ROLES: Readonly<Record<Owner, Role>> = {
  task: {
    decides: "the card, from evidence",
    runs: "on events",
    failure: "TASK_FAILED",
    silence: "CARD_FAILED",
  },
  proposer: {
    decides: "when to ask, which chunks enter",
    runs: "per chunk",
    failure: "PROPOSER_FAILED",
    silence: "POLICY_TIMEOUT",
  },
  feasibility: {
    decides: "how much may be sent",
    runs: "per chunk and tick",
    failure: "FEASIBILITY_FAILED",
    silence: "LEASE_EXPIRED",
  },
  contact: {
    decides: "how the tool meets the world",
    runs: "per tick",
    failure: "CONTACT_FAILED",
    silence: "STALE_WRENCH",
  },
  fallback: {
    decides: "each reason's response",
    runs: "on events",
    failure: "FALLBACK_FAILED",
    silence: "ACK_TIMEOUT",
  },
  safety: {
    decides: "stop inputs and watchdogs",
    runs: "per tick",
    failure: "SAFETY_FAILED",
    silence: "STALE_STATE",
  },
  human: { decides: "hold, take over, reset", runs: "on events", failure: "HUMAN_FAILED" },
};

function reactionTo(code: ReasonCode): Reaction {
  const response = REASONS[code].response as Response;
  const { command, recovery } = RESPONSES[response];
  return { code, response, command, recovery };
}

/** The tightest that any card sets. A bound that nothing sets is left out. */
function deadlinesOf(
  { robot, policy, contact, recovery }: Cell,
  skill: Skill,
): Record<Owner, Record<string, number>> {
  const terms = skill.cards.filter((card) => card.usesPolicy).map((card) => card.chunks);
  const tick = Number(brief(1000 / robot.rateHz));
  return {
    task: {
      skill: 1000 * (skill.deadlineS ?? Infinity),
      card: 1000 * Math.min(...skill.cards.map((card) => card.timeoutS ?? Infinity)),
    },
    proposer: {
      observation: Math.min(...terms.map((term) => term.maxObservationAgeMs)),
      action: Math.min(...terms.map((term) => term.maxActionAgeMs)),
      reply: policy.replyTimeoutMs,
    },
    feasibility: { tick, lease: robot.leaseTtlMs },
    contact: contact ? { tick, wrench: contact.wrench.maxAgeMs } : {},
    fallback: { acknowledgement: robot.ackTimeoutMs, resume: 1000 * recovery.resumeWindowS },
    safety: { tick, state: robot.maxStateAgeMs },
    human: {},
  };
}

export function ownerMatrix(cell: Cell, skill: Skill): OwnerRow[] {
  const deadlines = deadlinesOf(cell, skill);
  return OWNERS.map((owner) => {
    const { decides, failure, silence } = ROLES[owner];
    const isIdle = owner === "contact" && !cell.contact;
    const runs = isIdle ? "never: the cell has no contact" : ROLES[owner].runs;
    return {
      owner,
      decides,
      runs,
      rateHz: runs.endsWith("tick") ? cell.robot.rateHz : null,
      deadlinesMs: Object.fromEntries(Object.entries(deadlines[owner]).filter(([, ms]) => ms < Infinity)),
      canHoldLease: owner !== "feasibility" && owner !== "safety",
      onFailure: reactionTo(failure),
      onSilence: silence && !isIdle ? reactionTo(silence) : null,
    };
  });
}
