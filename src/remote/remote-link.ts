import { setTimeout as sleep } from "node:timers/promises";
import { maxStateAgeMs } from "../../actors/cell/command-kind.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import type { MotionState } from "../../actors/motion/state.ts";
import type { CommandPacket, Reading } from "../../actors/packets.ts";
import type { ReasonCode } from "../../machines/reasons.ts";
import { InputError } from "../errors.ts";
import type { Clock } from "../runtime/clock.ts";
import type { Ending } from "../runtime/ending.ts";
import { ExecutorLink, type Leave, noReading } from "../runtime/executor-link.ts";
import type { Inbox } from "../runtime/inbox.ts";
import { startOutside } from "../trial/envelope.ts";
import { Commander } from "./commander.ts";
import type { Connection } from "./connection.ts";
import { DeadReadings } from "./dead-readings.ts";
import type { State } from "./messages.ts";
import { jumpTo } from "./moved-arm.ts";
import { Playback } from "./playback.ts";
import type { RemoteArm } from "./remote-arm.ts";

/** A simulator may take this long over one step. */
const LOCKSTEP_TIMEOUT_MS = 60_000;
/** And this long, if the run has been interrupted. */
const INTERRUPTED_TIMEOUT_MS = 2000;
/** The reasons that are the device's doing, in words of the core's own. */
const OF_DEVICE: readonly ReasonCode[] = [
  "STALE_STATE",
  "ROBOT_NOT_READY",
  "STALE_CAMERA",
  "ACK_TIMEOUT",
  "EXTERNAL_STOP",
];
const OF_FOLLOWING: readonly ReasonCode[] = ["ARM_DISPLACED", "COLLISION", "RUNAWAY"];

export interface RemoteRun {
  readonly kind: CommandKind;
  readonly seed: number;
  /** The gate's last command. */
  readonly sent: MotionState;
}

async function nextStep(connection: Connection, ending: Pick<Ending, "isInterrupted">): Promise<void> {
  const hasNews = (): boolean => connection.hasNews;
  let waitedMs = 0;
  while (connection.lost === null && !(await connection.until(hasNews, INTERRUPTED_TIMEOUT_MS))) {
    waitedMs += INTERRUPTED_TIMEOUT_MS;
    if (ending.isInterrupted || waitedMs >= LOCKSTEP_TIMEOUT_MS)
      connection.lose(`no state came for ${waitedMs / 1000} s.`);
  }
}

/** The edge towards an executor in another process. Its states set the pace. */
export class RemoteLink extends ExecutorLink {
  private readonly connection: Connection;
  private readonly commander: Commander;
  private readonly playback: Playback;
  private readonly dead: DeadReadings;
  /** Commands that answer no state go nowhere, so no tick is made in a silence until that trips the watchdog. */
  private readonly patienceMs: number;
  private reported: State["report"] | null = null;
  private failure: string | null = null;
  /** Where this run's commands start. */
  private first: readonly number[] | null = null;
  private wouldJump = false;
  private resetsFollowed = 0;

  constructor(
    private readonly arm: RemoteArm,
    inbox: Inbox,
    leave: Leave,
    private readonly run: RemoteRun,
  ) {
    const { cell, hello, connection } = arm;
    super(cell, inbox, leave);
    if (leave !== "receiveOnly" && !hello.commands.includes(run.kind))
      throw new InputError(
        `This run sends ${run.kind} commands, and ${hello.device} takes only ${hello.commands.join(", ")}. Change robot.commands and contact.controller to that.`,
      );
    this.connection = connection;
    this.commander = new Commander(arm);
    this.playback = new Playback(new StepLimits(cell.limits, cell.robot.rateHz));
    this.dead = new DeadReadings(arm);
    this.patienceMs = Math.max(maxStateAgeMs(cell, run.kind), hello.simulated ? cell.robot.leaseTtlMs : 0);
  }

  override async due(clock: Clock, ending: Pick<Ending, "isInterrupted">): Promise<number> {
    const { connection } = this;
    const { base } = this.arm;
    this.start();
    // Once the executor is gone, even a run in lockstep is paced, so that a person can still end it.
    if (clock.kind === "virtual" && connection.lost === null) {
      await nextStep(connection, ending);
      if (base) await nextStep(base.connection, ending);
      return 0;
    }
    const leftMs = connection.arrivedAtMs + this.patienceMs - performance.now();
    if (connection.lost === null) await connection.until(this.hasNews, Math.max(leftMs + 1, clock.periodMs));
    else await sleep(clock.periodMs);
    if (base) await base.catchUp(this.arm.hello.simulated);
    while (clock.isEarly()) await sleep(1);
    return connection.hasNews ? performance.now() - connection.arrivedAtMs : 0;
  }

  read(nowMs: number): Reading {
    const { arm, connection } = this;
    this.start();
    const state = arm.take(nowMs);
    this.noteFailure(connection.state?.fault ?? connection.lost);
    if (state) this.hear(state);
    if (state?.notReady && this.failure === null) this.problem = state.notReady;
    const raw = connection.lost === null ? arm.reading : null;
    if (state && raw && arm.hello.lockstep) this.followReset();
    const reading = raw ? this.check(raw, nowMs) : noReading(nowMs, connection.state?.stop ?? false);
    if (!reading.valid) return reading;
    if (this.refusesStart(reading.q)) return noReading(nowMs, reading.stop);
    if (!this.first) this.begin(reading.q);
    return reading;
  }

  send(command: CommandPacket | null): void {
    const { connection, run } = this;
    // The last line of the hardware rule, whatever the core was told.
    if (!command || !this.mayCommand || this.wouldJump) connection.pass();
    else if (connection.awaitsAnswer) {
      this.commander.send(command, run.sent);
      this.commanded = true;
      this.playback.noteSent(command.cycle, run.sent);
    }
  }

  protected override remarkOn(code: ReasonCode): string | null {
    const { device } = this.arm.hello;
    if (OF_FOLLOWING.includes(code)) {
      const { unchangedMs } = this.dead;
      return unchangedMs > 0
        ? `${device}: its readings had not changed for ${Math.round(unchangedMs)} ms`
        : device;
    }
    const problem = super.remarkOn(code);
    return problem ? this.named(problem) : OF_DEVICE.includes(code) ? device : null;
  }

  protected override doubt(q: number[], atMs: number): string | null {
    const sent = this.commanded ? this.run.sent.position : null;
    // In lockstep a reading stays the same for as long as no step is made.
    const dead = this.arm.hello.lockstep ? null : this.dead.doubt(q, atMs, sent);
    const doubt = dead ?? super.doubt(q, atMs);
    return doubt && this.named(doubt);
  }

  private readonly hasNews = (): boolean => this.connection.hasNews;

  private get mayCommand(): boolean {
    return this.leave === "simulated" ? this.arm.hello.simulated : this.leave !== "receiveOnly";
  }

  private start(): void {
    this.arm.start(this.mayCommand ? this.run.kind : this.arm.hello.commands[0], this.run.seed);
  }

  /** Hardware gets nothing until a lease is acknowledged. Until then, and between runs, anything may move it. */
  private refusesStart(q: readonly number[]): boolean {
    const { arm, leave } = this;
    const isWritten = (this.reported?.epoch ?? 0) > arm.hello.epoch;
    const first = this.first ?? arm.holding(q) ?? q;
    const isFree = typeof leave === "string" || isWritten;
    const why = isFree ? null : (jumpTo(arm.cell, first, q) ?? startOutside(leave, first));
    if (why && !this.wouldJump)
      this.inbox.put({ type: "watchdog", code: "ROBOT_NOT_READY", message: this.named(why) });
    this.wouldJump = why !== null;
    return this.wouldJump;
  }

  private begin(q: readonly number[]): void {
    const holding = this.mayCommand ? this.arm.holding(q) : null;
    this.first = holding ?? q;
    if (holding) this.inbox.put(this.playback.startAt(holding));
  }

  /** A reset in lockstep puts the arm somewhere else, and that is no jump. */
  private followReset(): void {
    if (this.resetsFollowed === this.connection.resetsDone) return;
    this.resetsFollowed = this.connection.resetsDone;
    this.encoders.restart();
    this.inbox.put({ type: "teleport" });
  }

  private hear(state: State): void {
    const { reported } = this;
    const { lease, epoch, fault } = state.report;
    this.reseeder.hear(this.playback.follow(state, this.run.sent), state.report);
    if (reported?.lease === lease && reported.epoch === epoch && reported.fault?.code === fault?.code) return;
    this.reported = state.report;
    this.inbox.put({ type: "executor", report: this.connection.reportOf(state) });
  }

  private noteFailure(failure: string | null): void {
    const isNew = failure !== null && this.failure === null;
    this.failure = failure;
    if (!isNew) return;
    this.problem = failure;
    this.inbox.put({ type: "watchdog", code: "DRIVER_FAILED", message: this.named(failure) });
  }

  private named(message: string): string {
    return this.connection.named(message);
  }
}
