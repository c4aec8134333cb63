import type { Supervision } from "../../actors/authority/permit.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Input } from "../../actors/inputs.ts";
import { type RequestPacket, TOPICS, type Topic, type Topics } from "../../actors/packets.ts";
import type { ChartName } from "../../machines/routing.ts";
import type { Inspected } from "../inspect/across-threads.ts";
import type { RunOptions } from "../runtime/ending.ts";
import type { ChartSnapshot } from "../runtime/host-view.ts";
import type { Summary } from "../runtime/summary.ts";
import type { Papers } from "../trial/papers.ts";
import type { Vitals } from "./vitals.ts";

export interface Supervised {
  readonly supervision: Supervision;
  readonly vitalsEveryMs: number;
}

export interface ThreadData extends Partial<Supervised> {
  readonly cell: Cell;
  readonly skill: string | undefined;
  readonly seed: number;
  readonly episodes: number | undefined;
  readonly record: string | undefined;
  readonly ledger: string | undefined;
  readonly faults: readonly string[];
  readonly policyLabel: string;
  readonly papers: Papers;
  readonly module: string | undefined;
  readonly robotUrl: string | undefined;
  readonly baseUrl: string | undefined;
  readonly priority: number | undefined;
  readonly isInspected: boolean;
  /** A flag for each topic that the host watches, then the count of messages that it has yet to read. */
  readonly shared: Int32Array;
}
export const UNREAD = TOPICS.length;

export type Standing = Pick<Summary, "trial" | "executor">;

export type ToThread =
  | { readonly type: "input"; readonly input: Input }
  | { readonly type: "reply"; readonly input: Input; readonly dueMs: number }
  /** In lockstep: the policy and the shadow have dealt with the first `calls` of the thread's calls. */
  | { readonly type: "settled"; readonly calls: number }
  | { readonly type: "pictured"; readonly camera: string; readonly step?: number }
  | { readonly type: "run"; readonly options: Omit<RunOptions, "signal"> }
  | { readonly type: "close" };

export type News =
  | { readonly topic: Topic; readonly packet: Topics[Topic] }
  | { readonly chart: ChartName; readonly snapshot: ChartSnapshot }
  | Inspected;

export type ToHost =
  | ({ readonly type: "ready" } & Standing)
  | { readonly type: "news"; readonly news: readonly News[]; readonly dropped: number }
  | { readonly type: "ask"; readonly request: RequestPacket }
  | { readonly type: "handshake" }
  | { readonly type: "vitals"; readonly vitals: Vitals }
  | { readonly type: "error"; readonly error: unknown }
  | { readonly type: "done"; readonly summary: Summary }
  | { readonly type: "failed"; readonly error: unknown; readonly isInputError: boolean };
