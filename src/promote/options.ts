import type { Cell } from "../../actors/cell/cell.ts";
import type { Robot } from "../../actors/ports.ts";
import type { Extension } from "../../actors/task/guards.ts";
import type { Frame } from "../cameras/frame.ts";
import type { Policy, PolicyFunction } from "../policy/policy.ts";
import type { RuntimeBase } from "../runtime/options.ts";
import type { Stage } from "../trial/promotion.ts";

/** Starts giving frames to `push`. The returned function stops that. */
export type CameraFeed = (push: RuntimeBase["pushFrame"]) => () => void;

export interface PromoteOptions {
  readonly cell: Cell;
  /** The candidate. By default the scripted stand-in. It is closed at the end. */
  readonly policy?: Policy | PolicyFunction;
  /** What drives the simulator while the candidate is its shadow. By default the stand-in. */
  readonly approved?: Policy | PolicyFunction;
  /** A bridge's URL, or what opens the real robot for each stage that listens to it. Nothing is ever written to it. */
  readonly robot?: string | ((cell: Cell, options: { seed: number }) => Robot | Promise<Robot>);
  /** The real cameras, for the shadow on that robot. By default the bridge's. */
  readonly cameras?: CameraFeed;
  /** One picture for each of the cell's cameras. By default the bridge's. */
  readonly frames?: Readonly<Record<string, Frame>>;
  /** By default the cell's first. */
  readonly skill?: string;
  readonly extension?: Extension;
  /** The folder of a run that was made under a trial card for this tuple. */
  readonly trial?: string;
  /** Fewer faults and a shorter shadow: the rerun for each new checkpoint under a bench card. */
  readonly quick?: boolean;
  /** A new folder for `promotion.json` and its evidence. By default they go beside the cell. */
  readonly out?: string;
  /** Called as each stage ends. */
  readonly onStage?: (stage: Stage) => void;
}
