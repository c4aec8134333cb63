import type { Observable } from "rxjs";
import type { NodeStatus } from "../../actors/bringup/host.ts";
import type { Ending } from "../../actors/bringup/manifest.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Topics } from "../../actors/packets.ts";
import type { Person } from "../runtime/person.ts";
import type { Summary } from "../runtime/summary.ts";

export interface BringUpOptions {
  readonly cell: Cell;
  /** What `{cell}` stands for. Needed only if a node uses that. */
  readonly cellFile?: string;
  /** A folder for the manifest, the logs and the record. */
  readonly out: string;
  /** Whether a person is there to resume after a hold. Default false. */
  readonly attended?: boolean;
}

export interface NodeView extends NodeStatus {
  /** The file that keeps its output. */
  readonly log: string;
}

export interface BringUpView {
  /** A state of the bring-up's chart. */
  readonly state: string;
  readonly why: string;
}

export interface BringUpResult {
  /** True only if it finished by itself, and its task, if it has one, succeeded. */
  readonly ok: boolean;
  /** Of the newest runtime that had a permit, or else of the newest that left one. */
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

/** Those of a runtime's streams that tell how its task goes. */
export interface ProgressStreams {
  readonly transitions$: Observable<Topics["transition"]>;
  readonly reasons$: Observable<Topics["reason"]>;
  readonly episodes$: Observable<Topics["episode"]>;
  readonly chunks$: Observable<Pick<Topics["chunk"], "t" | "cycle" | "chunkId" | "reasons">>;
}

export interface BringUp {
  /** Every node as it is now, in the cell's order, and after that each node that changes. */
  readonly nodes$: Observable<NodeView>;
  readonly state$: Observable<BringUpView>;
  /** Of each runtime in turn. */
  readonly progress: ProgressStreams;
  /** Goes to the live runtime. */
  readonly human: Person;
  /** Starts the nodes, runs to the task's end or the signal, and shuts down. */
  run(options?: { readonly signal?: AbortSignal }): Promise<BringUpResult>;
  /** Shuts down in order and seals the manifest. */
  close(): Promise<BringUpResult>;
}
