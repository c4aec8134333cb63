import type { NodeSettings } from "../cell/bringup.ts";
import type { Evidence, EvidenceContext } from "./evidence.ts";

/** The most that is read of a manifest, and of its journal. */
export const MAX_MANIFEST_MIB = 256;

/** Every `…Ms` is on the monotonic clock, counted from the manifest's `monotonicOriginMs`. */
export interface Transition {
  readonly to: string;
  readonly atMs: number;
  readonly why: string;
  /** The bridge's newest tick and when it was heard. Null while there is none. */
  readonly robot: { readonly epoch: number; readonly tick: number; readonly atMs: number } | null;
}

/** One node's accepted evidence, as it stood when something was opened on it. */
export interface Proof {
  readonly node: string;
  readonly lifecycleEpoch: number;
  readonly evidence: Evidence;
  readonly heardAtMs: number;
  /** Null for a step that ran to its end. */
  readonly expiresAtMs: number | null;
}

export interface Edge extends Proof {
  readonly openedAtMs: number;
  readonly closedAtMs: number | null;
}

export interface ProcessRecord {
  readonly pid: number | null;
  readonly startedAt: string;
  /** The kernel's start time. With the pid, it names one process. */
  readonly startTicks: number | null;
  readonly executableHash: string | null;
  readonly argumentsHash: string;
  readonly environmentHash: string;
}

export interface ExitRecord {
  readonly atMs: number;
  readonly code: number | null;
  readonly signal: string | null;
  /** What it took to end it, in order: `request` (to a runtime), `hook`, `SIGTERM`, `SIGKILL`. */
  readonly escalation: readonly string[];
  /** False if it let a deadline pass. */
  readonly inTime: boolean;
  /** Descendants that it left running, and that were signalled. */
  readonly leftBehind: readonly number[];
  /** Those that outlived even SIGKILL. */
  readonly survivors: readonly number[];
}

/** One lifecycle epoch of a node: at most one process. */
export interface Life {
  readonly lifecycleEpoch: number;
  readonly robotEpoch: number;
  readonly startedAtMs: number;
  /** Null if it could not be started. */
  readonly pid: number | null;
  /** Null until its executable has been hashed. */
  readonly process: ProcessRecord | null;
  /** One for each node that it needs. */
  readonly edges: readonly Edge[];
  /** The evidence that made it ready. */
  readonly ready: Proof | null;
  /** Each different reason for which its evidence was refused. */
  readonly refusals: readonly { readonly atMs: number; readonly why: string }[];
  readonly failure: { readonly atMs: number; readonly why: string } | null;
  readonly exit: ExitRecord | null;
  /** For a runtime: the folder of its record, relative to the manifest's. */
  readonly record: string | null;
}

/** It has the settings that its evidence was held to, and not its command or environment. */
export interface NodeRecord extends Pick<NodeSettings, "role" | "needs" | "once" | "onFailure" | "evidence"> {
  readonly domain: string;
  /** Those after its own failures. */
  readonly restarts: number;
  readonly transitions: readonly Transition[];
  readonly lives: readonly Life[];
}

export interface PermitRecord {
  readonly serial: number;
  readonly configGeneration: EvidenceContext["configGeneration"];
  readonly robotEpoch: number;
  readonly issuedAtMs: number;
  /** The evidence of every critical node at that instant. */
  readonly snapshot: readonly Proof[];
  readonly revoked: { readonly atMs: number; readonly why: string } | null;
}

/** A time in which a dashboard or a recorder was away. */
export interface Gap {
  readonly node: string;
  readonly fromMs: number;
  readonly toMs: number | null;
}

export interface ShutdownStep {
  readonly step: string;
  readonly fromMs: number;
  readonly toMs: number;
  /** False if it ran past its deadline and was forced. */
  readonly inTime: boolean;
}

/** `finished`: the runtime's run ended by itself, whatever its outcome. */
export interface Ending {
  readonly kind: "finished" | "interrupted" | "failed";
  readonly why: string;
}

/** The account of one bring-up. See docs/manifest.md. */
export interface BringupManifest {
  readonly version: 1;
  readonly id: string;
  readonly cell: string;
  readonly graphHash: string;
  readonly configGeneration: EvidenceContext["configGeneration"];
  readonly startedAt: string;
  readonly monotonicOriginMs: number;
  readonly supervisorPid: number;
  /** The newest. The first is 1. */
  readonly robotEpoch: number;
  readonly transitions: readonly Transition[];
  readonly nodes: Readonly<Record<string, NodeRecord>>;
  readonly permits: readonly PermitRecord[];
  readonly gaps: readonly Gap[];
  /** Why this bring-up may not count towards a promotion, if so. */
  readonly promotionBlocked: string | null;
  readonly shutdown: readonly ShutdownStep[];
  readonly ending: Ending | null;
  /** SHA-256 of the canonical JSON of all the rest. Null while it runs, and after the supervisor was killed. */
  readonly seal: string | null;
}
