import type { Evidence } from "./evidence.ts";
import type { Ending, ExitRecord, PermitRecord, ProcessRecord } from "./manifest.ts";

export interface NodeStatus {
  readonly name: string;
  readonly role: string;
  /** A state of the lifecycle chart. */
  readonly state: string;
  /** Words that follow "waiting for". Null if it waits for nothing. */
  readonly waitingFor: string | null;
  readonly lifecycleEpoch: number;
  readonly restarts: number;
  readonly pid: number | null;
}

export interface Launch {
  readonly name: string;
  readonly lifecycleEpoch: number;
  readonly robotEpoch: number;
  /** Of every node that is ready. */
  readonly evidence: Readonly<Record<string, Evidence | undefined>>;
}

/** News of one process. None comes before `launch` has returned. */
export interface ChildListener {
  isReady(): boolean;
  started(pid: number | null, record: string | null): void;
  identified(process: ProcessRecord): void;
  reported(evidence: Evidence): void;
  /** A line that was no evidence. It renews nothing and withdraws nothing. */
  garbled(why: string): void;
  /** It could not be started, or says that it cannot go on. */
  broke(why: string): void;
  /** For a step that runs once, this follows its last evidence. */
  exited(exit: Pick<ExitRecord, "code" | "signal">): void;
  /** Whether a runtime is in a hold that only a person ends. */
  awaitsPerson(doesAwait: boolean): void;
  /** A runtime's run has ended. */
  finished(why: string): void;
}

export interface Child {
  /** Ends it and its descendants, by force after each deadline. It always calls back, and never at once. */
  stop(onGone: (end: Omit<ExitRecord, "atMs">) => void): void;
}

/** All that the supervisor needs of the world. */
export interface Host {
  nowMs(): number;
  /** All that was reported before this moment has been read, so what is read now is no older. */
  readUpToMs(): number;
  /** Returns what cancels it. */
  after(delayMs: number, act: () => void): () => void;
  launch(launch: Launch, listener: ChildListener): Child;
  /** `backedUntilMs` tells each renewal when the first of the evidence behind it expires. */
  permit(permit: PermitRecord, backedUntilMs: () => number): void;
  revoke(node: string, why: string, interrupted: boolean): void;
  /** Calls back when the runtime, if there is one, has seen the executor acknowledge the hold. */
  awaitHold(onHeld: () => void): void;
  /** Sets one place in the manifest. */
  note(path: readonly (string | number)[], value: unknown): void;
  showNode(status: NodeStatus): void;
  showState(state: string, why: string): void;
  seal(ending: Ending): void;
}
