import { BASE_REST_MS } from "../../actors/base/rest.ts";
import type { BaseSettings } from "../../actors/cell/base.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { BasePose, BaseReading, BaseVelocity } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import type { Connection } from "./connection.ts";
import type { State } from "./messages.ts";
import { RemoteNavigator } from "./remote-navigator.ts";
import { Stamps } from "./stamps.ts";
import { checkKind, timingOf } from "./terms.ts";
import { BASE_AXES } from "./vectors.ts";

/** What fits a message. */
const MAX_STOP_ROWS = 40_000;

function longestStopS(base: BaseSettings): number {
  return Math.max(base.speedMps / base.accelerationMps2, base.yawRateRadps / base.yawAccelerationRadps2);
}

/** A base behind a connection of its own. */
export class RemoteBase {
  /** From the last state that was taken. Null while the driver has no reading, or a fault. */
  reading: BaseReading | null = null;
  /** Null unless its executor takes goals. */
  readonly navigator: RemoteNavigator | null;
  private readonly periodMs: number;
  private readonly stamps: Stamps;
  private started = false;
  private isSilent = false;

  constructor(
    readonly connection: Connection,
    readonly cell: Cell,
    readonly settings: BaseSettings,
    arm: Connection,
  ) {
    const { hello } = connection;
    checkKind(hello, "base");
    if (connection.isVirtual !== arm.isVirtual)
      throw new InputError(
        `Only one of ${hello.device} and ${arm.hello.device} runs in real time. Serve both the same way.`,
      );
    if (longestStopS(settings) * cell.robot.rateHz > MAX_STOP_ROWS)
      throw new InputError(
        "The base's stop takes more periods than a command can carry. Lower its speed limits, or robot.rateHz.",
      );
    this.periodMs = 1000 / cell.robot.rateHz;
    this.stamps = new Stamps(this.periodMs);
    this.navigator = hello.navigates ? new RemoteNavigator(connection, this.periodMs) : null;
  }

  /** Asks for states. Only the first call counts. */
  start(seed: number): void {
    if (this.started) return;
    this.started = true;
    const timing = timingOf(this.cell);
    this.connection.send({
      ...{ type: "start", joints: [...BASE_AXES], kind: "velocity", seed, ...timing },
      // The arm's states make the ticks, so one of the base's may have to wait a period for the next.
      maxLateMs: timing.maxLateMs + this.periodMs,
      stillBelow: [this.settings.stillBelowMps, this.settings.stillBelowRadps],
      restMs: BASE_REST_MS,
    });
  }

  /** Before a tick, waits for a state that is just behind the arm's. A base that stays silent delays only one. */
  async catchUp(armCanWait: boolean): Promise<void> {
    const { connection } = this;
    const patienceMs = armCanWait ? this.cell.robot.leaseTtlMs / 2 : this.periodMs / 2;
    if (!this.isSilent) await connection.until(() => connection.hasNews, patienceMs);
    this.isSilent = !connection.hasNews;
  }

  /** Brings `reading` up to date, and gives the state if it is a new one. */
  take(nowMs: number): State | null {
    const state = this.connection.take();
    if (state) this.reading = this.readingOf(state, this.connection.sentAtMs(nowMs));
    return state;
  }

  private readingOf({ q, pose, ageMs, stop, fault }: State, sentAtMs: number): BaseReading | null {
    if (!q || !pose || ageMs === null || fault !== null) return null;
    const atMs = this.stamps.of([...pose, ...q], ageMs, sentAtMs);
    return { pose: pose as BasePose, velocity: q as BaseVelocity, atMs, stop };
  }
}
