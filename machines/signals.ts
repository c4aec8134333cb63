import type { Finding, ReasonCode } from "./reasons.ts";

/** In every mode but `position` the contact owner has the last word before the gate. `guarded` watches and does not yield. */
export const MODES = ["position", "guarded", "admittance", "impedance", "force", "hybrid"] as const;
export type Mode = (typeof MODES)[number];

/** The task states that a card can be in. */
export const PHASES = ["FREE_SPACE", "PRE_CONTACT", "CONTACT", "VERIFY", "RETREAT"] as const;
/** Those of the cards that a mission builds. */
type MissionPhase = "STOWED_VERIFIED" | "NAVIGATE" | "BASIN_CHECK" | "REALIGN" | "REOBSERVE";
export type Phase = (typeof PHASES)[number] | MissionPhase;

export type Holder = "task" | "proposer" | "contact" | "fallback" | "human";

export const RESOURCES = ["arm", "base"] as const;
export type Resource = (typeof RESOURCES)[number];

export interface Lease {
  readonly id: string;
  readonly epoch: number;
  readonly holder: Holder;
  readonly mode: Mode;
  readonly resource: Resource;
}

/** Unknown is never counted as true, nor as false. */
export type Truth = boolean | "unknown";
export type Facts = Readonly<Record<string, Truth>>;

/** What the other charts need to know of a card. */
export interface CardBrief {
  readonly name: string;
  readonly holder: Holder | null;
  readonly mode: Mode;
  /** Left out, the arm. */
  readonly resource?: Resource;
  readonly usesPolicy: boolean;
  /** Whether live actions play out when the policy is lost. */
  readonly drains: boolean;
}

/** Everything that a chart says to the others. `routing.ts` says who hears it. */
export type Signal =
  | { type: "fault"; reason: ReasonCode; finding?: Finding }
  /** A reason to count and record, with no response. */
  | { type: "notice"; finding: Finding }
  /** A monitor overrules the contact owner. */
  | { type: "anomaly"; finding: Finding }
  /** With no `resource`, for the arm. */
  | {
      type: "lease.request";
      holder: Holder | null;
      mode: Mode;
      settle: "rest" | "clear";
      resource?: Resource;
    }
  | { type: "lease.revoked"; lease: Lease }
  | { type: "lease.offered"; lease: Lease }
  | { type: "lease.granted"; lease: Lease }
  | { type: "stop.latch" }
  | { type: "stop.unlatch" }
  | { type: "safety.cleared" }
  | { type: "card.entered"; card: CardBrief; attempt: number }
  | { type: "card.left" }
  | { type: "task.suspend"; forPerson: boolean }
  | { type: "task.resume" }
  | { type: "task.validated" }
  | { type: "scene.ask"; episode: number }
  | { type: "episode.started" }
  | { type: "policy.ask" }
  | { type: "policy.close" }
  | { type: "policy.handshake" }
  | { type: "policy.restored" }
  | { type: "policy.down" }
  | { type: "queue.drained" }
  | { type: "path.cleared" }
  | { type: "person.takeover" }
  | { type: "person.resume" }
  | { type: "person.reset" }
  | { type: "person.abort" }
  | { type: "run.end" };

export type SignalOf<Type extends Signal["type"]> = Extract<Signal, { type: Type }>;

export function fault(finding: Finding): SignalOf<"fault"> {
  return { type: "fault", reason: finding.code, finding };
}
