import type { Observable } from "rxjs";
import type { Ending } from "../../actors/bringup/manifest.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Person } from "../runtime/person.ts";
import type { Summary } from "../runtime/summary.ts";

export interface BringUpOptions {
  readonly cell: Cell;
  /** The cell's file. The runtime's process loads it again, and `{cell}` stands for it. */
  readonly cellFile: string;
  /** A folder for the manifest, the logs and the record. */
  readonly out: string;
  /** Whether a person is there to resume after a hold. Default false. */
  readonly attended?: boolean;
}

export interface NodeView {
  readonly name: string;
  readonly role: string;
  /** A state of the lifecycle chart. */
  readonly state: string;
  /** In words. Null if it waits for nothing. */
  readonly waitingFor: string | null;
  readonly lifecycleEpoch: number;
  readonly restarts: number;
  readonly pid: number | null;
  readonly log: string;
}

export interface BringUpView {
  /** A state of the bring-up's chart. */
  readonly state: string;
  readonly why: string;
}

export interface BringUpResult {
  /** True only if the task succeeded and nothing failed for good. */
  readonly ok: boolean;
  /** Of the newest runtime that left one. */
  readonly summary: Summary | null;
  readonly bringup: Ending & {
    readonly id: string;
    readonly manifest: string;
    readonly robotEpoch: number;
    readonly restarts: number;
    /** From the start to the first permit. */
    readonly readyAfterMs: number | null;
    readonly promotionBlocked: string | null;
  };
}

export interface BringUp {
  /** Every node as it is now, in the cell's order, and after that each node that changes. */
  readonly nodes$: Observable<NodeView>;
  readonly state$: Observable<BringUpView>;
  /** Goes to the live runtime. */
  readonly human: Person;
  /** Starts the nodes, runs to the task's end or the signal, and shuts down. */
  run(options?: { readonly signal?: AbortSignal }): Promise<BringUpResult>;
  /** Shuts down in order and seals the manifest. */
  close(): Promise<BringUpResult>;
}
