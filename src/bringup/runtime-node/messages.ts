import { createRequire } from "node:module";
import type { ObservedValueOf } from "rxjs";
import type { Permit, Supervision } from "../../../actors/authority/permit.ts";
import type { Cell } from "../../../actors/cell/cell.ts";
import type { HumanRequest } from "../../../actors/inputs.ts";
import type { Summary } from "../../runtime/summary.ts";
import type { ProgressStreams } from "../api.ts";

/** Run it with Node, an IPC channel and an evidence pipe. It takes no arguments. */
export const runtimeProgram = (): string =>
  createRequire(import.meta.url).resolve("#built/src/bringup/runtime-node/main");

export { monotonicMs } from "../../worker/vitals.ts";

/** The first message. It may be sent as soon as the process exists. */
export interface Start {
  readonly type: "start";
  readonly cell: Cell;
  readonly supervision: Supervision;
  /** The `url` in the bridge's evidence. */
  readonly robot: string;
  /** The `url` in the policy's evidence. Null for the stand-in. */
  readonly policy: string | null;
  /** The record's folder. */
  readonly record: string;
  readonly attended: boolean;
  /** How often to report evidence. */
  readonly reportEveryMs: number;
  /** Set if an earlier runtime of this bring-up had a permit. This one then starts in a hold that needs a person. */
  readonly heldFor: { readonly node: string; readonly why: string } | null;
}

export type ToRuntime =
  | Start
  /** Send it again before `expiresAtMs`, which is on `monotonicMs`. */
  | { readonly type: "permit"; readonly permit: Permit; readonly expiresAtMs: number }
  /** Always answered by `held`. Without a permit in force it changes nothing. */
  | { readonly type: "revoke"; readonly node: string; readonly why: string; readonly interrupted: boolean }
  | { readonly type: "human"; readonly request: HumanRequest }
  /** Brings the robot to rest, seals the record, answers `done` and exits. So do SIGTERM and a closed channel. */
  | { readonly type: "end" };

/** One packet, under the name of its stream. */
export type Progress = { readonly [Name in keyof ProgressStreams]?: ObservedValueOf<ProgressStreams[Name]> };

export type FromRuntime =
  /** The executor has said that it holds no lease, and the commands have stopped. */
  | { readonly type: "held"; readonly authorityEpoch: number }
  /** At the start and on change. `states` are by chart, such as `fallback: "SAFE_HOLD.stopping"`. */
  | {
      readonly type: "charts";
      readonly states: Readonly<Record<string, string>>;
      readonly awaitsPerson: boolean;
    }
  | { readonly type: "progress"; readonly progress: Progress }
  /** The run has ended and its record is sealed. The process then exits with 0, whatever the outcome. */
  | { readonly type: "done"; readonly summary: Summary }
  /** It could not start, or broke. The process then exits with 2 for bad input, and otherwise 1. */
  | { readonly type: "failed"; readonly message: string; readonly isInputError: boolean };
