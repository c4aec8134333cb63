import type { Serializable } from "node:child_process";
import type { ProcessRecord } from "../../../actors/bringup/manifest.ts";

export interface Program {
  /** The node's name, for messages. */
  readonly name: string;
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly string[];
  readonly cwd?: string;
  /** Added to this process's own environment. */
  readonly env?: Readonly<Record<string, string>>;
}

export interface ProcessSpec extends Program {
  /** Takes standard output and standard error. A restart appends. */
  readonly logFile: string;
  readonly maxLogBytes?: number;
  /** Opens Node's IPC channel, with structured cloning. */
  readonly ipc?: boolean;
  /** The deadline of the hook, and then the time from SIGTERM to SIGKILL. */
  readonly graceMs?: number;
  /** Runs before any signal, with the node's folder, environment and log, and its pid in REINS_PID. */
  readonly stopHook?: readonly string[];
  /** Once the supervisor is dead, the time this process gets to stop the robot before SIGTERM. */
  readonly orphanDelayMs?: number;
}

/** None is called before `start` returns, or after `onExit`. */
export interface ProcessListeners {
  onEvidence?(evidence: Record<string, unknown>): void;
  /** Why a line was dropped. It never quotes the line. */
  onBadEvidence?(problem: string): void;
  onMessage?(message: unknown): void;
  onExit?(exit: ProcessExit): void;
}

export interface ProcessExit {
  readonly code: number | null;
  readonly signal: string | null;
  /** Why the program never started. */
  readonly error?: string;
}

export type ProcessIdentity = ProcessRecord;

export interface Descendant {
  readonly pid: number;
  /** The kernel's short name for it, never its arguments. */
  readonly name: string;
}

export interface Ending {
  /** The strongest signal that had to be sent. */
  readonly escalation: "none" | "SIGTERM" | "SIGKILL";
  /** Descendants that had to be signalled. */
  readonly descendants: readonly Descendant[];
  /** What outlived SIGKILL: another user's process, or one stuck in the kernel. */
  readonly leftBehind: readonly Descendant[];
}

export interface StopReport extends Ending {
  readonly hook: "none" | "done" | "failed" | "timed-out";
  /** Null when the process itself was left behind. */
  readonly exit: ProcessExit | null;
}

export interface NodeProcess {
  /** Null when the program never started. */
  readonly pid: number | null;
  readonly identity: Promise<ProcessIdentity>;
  readonly exited: Promise<ProcessExit>;
  /** Drops the message when the channel is closed. */
  send(message: Serializable): void;
  /** Ends the process and all its descendants. Call it after an exit too. Later calls share the first's report. */
  stop(): Promise<StopReport>;
}
