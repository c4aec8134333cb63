import type { Cell } from "../../../actors/cell/cell.ts";
import type { CommandPacket, StatePacket } from "../../../actors/packets.ts";
import type { Robot } from "../../../actors/ports.ts";
import type { Policy, PolicyFunction } from "../../policy/policy.ts";
import type { Factory } from "../case.ts";

/** One tick, as a host's assertion sees it. */
export interface StateView {
  readonly state: StatePacket;
  readonly command: CommandPacket;
  /** The one that the factory made for this path. */
  readonly robot: Robot;
}

export interface TaskCaseOptions {
  /** Loaded with its extension, whose guards each path answers in the host's place. */
  readonly cell: Cell;
  /** By default the cell's first. */
  readonly skill?: string;
  /** By default the simulator. */
  readonly robot?: Factory<Robot>;
  /** By default the stand-in. */
  readonly policy?: Factory<Policy | PolicyFunction>;
  /** By card, or by state of the task chart. Each is called on every tick that begins and ends there. */
  readonly states?: Readonly<Record<string, (view: StateView) => void>>;
  /** Transitions, or cases by name, that this robot and policy cannot bring about. */
  readonly except?: readonly string[];
  /** How many states of the model to explore. Default 20,000. */
  readonly maxStates?: number;
  /** How long to wait for each step beyond its card's timeout, on the virtual clock. Default 20. */
  readonly withinS?: number;
}
