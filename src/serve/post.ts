import type { ExecutorReport } from "../../actors/inputs.ts";
import type { Robot } from "../../actors/ports.ts";
import type { Command, Hello, Start, State } from "../remote/messages.ts";

/** One executor of a station, an arm's or a base's, in the wire's terms. A period is `read`, then `play`. */
export interface Post {
  readonly device: string;
  readonly isSimulated: boolean;
  /** Whether its stop has been played, and the robot has had time to follow. */
  readonly isSettled: boolean;
  readonly mustBeHeld: boolean;
  /** Whether a period may be put off while a runtime stays late. */
  readonly mayPause: boolean;
  hello(): Hello;
  /** Throws unless the run fits the robot. */
  begin(start: Start): void;
  read(nowMs: number): void;
  state(step: number): State;
  /** The same for those who only watch, with the joints in the greeting's order. */
  view(tick: number): State;
  /** Keeps it for `play`. Throws if it is malformed. */
  hear(command: Command): void;
  play(): void;
  /** The runtime has gone. */
  abandon(): void;
  resetScene?(episode: number): void | Promise<void>;
}

/** Longer than any wait that a robot could be left to. */
const MAX_WAIT_MS = 60_000;
export const MAX_MESSAGE = 1000;

export function checkTiming({ rateHz, leaseTtlMs, maxLateMs }: Start, servedHz: number): void {
  if (rateHz !== servedHz)
    throw new Error(
      `The run is at ${rateHz} Hz, and the robot is served at ${servedHz}. Serve the same cell, with one robot.rateHz.`,
    );
  if (Math.max(leaseTtlMs, maxLateMs) > MAX_WAIT_MS)
    throw new Error(`The run would have the robot wait over ${MAX_WAIT_MS} ms. Lower robot.leaseTtlMs.`);
}

export function identityOn({ identity }: Pick<Robot, "identity">): Hello["identity"] {
  return identity ? { id: identity.id, calibration: identity.calibration, driver: identity.driver } : null;
}

export function reportOn({ lease, epoch, mode, fault }: ExecutorReport): State["report"] {
  const cut = fault && { code: fault.code, message: fault.message.slice(0, MAX_MESSAGE) };
  return { lease, epoch, mode, fault: cut } as State["report"];
}

export const listOf = (values: ArrayLike<number> | undefined): number[] | null =>
  values ? Array.from(values, Number) : null;

export function ageOf(atMs: number | undefined, nowMs: number): number | null {
  return atMs !== undefined && Number.isFinite(atMs) ? nowMs - atMs : null;
}
