import { isZero, stepTowards, ZERO } from "../../actors/base/velocity.ts";
import type { Bus } from "../../actors/bus.ts";
import type { ExecutorReport } from "../../actors/inputs.ts";
import type { CommandPacket } from "../../actors/packets.ts";
import type { BaseVelocity } from "../../actors/ports.ts";
import { BaseLink, type BaseState } from "../runtime/base-link.ts";
import type { Leave } from "../runtime/executor-link.ts";
import type { Inbox } from "../runtime/inbox.ts";
import type { State } from "./messages.ts";
import type { RemoteBase } from "./remote-base.ts";
import { stopBytes } from "./vectors.ts";

const isAlike = (one: ExecutorReport | null, other: ExecutorReport): boolean =>
  one?.lease === other.lease &&
  one.epoch === other.epoch &&
  one.fault?.code === other.fault?.code &&
  one.safeZero === other.safeZero;

/** The edge towards a base's executor in another process. Each tick answers its newest state. */
export class RemoteBaseLink extends BaseLink {
  private readonly periodS: number;
  private reported: ExecutorReport | null = null;
  private failure: string | null = null;

  constructor(
    private readonly base: RemoteBase,
    inbox: Inbox,
    leave: Leave,
    private readonly seed: number,
    gate: Pick<Bus, "baseSent">,
  ) {
    const mayWrite = leave === "simulated" ? base.connection.hello.simulated : leave !== "receiveOnly";
    super(base.settings, inbox, mayWrite, gate);
    this.periodS = 1 / base.cell.robot.rateHz;
  }

  read(nowMs: number): BaseState {
    const { base } = this;
    const { connection } = base;
    base.start(this.seed);
    const state = base.take(nowMs);
    this.noteFailure(connection.state?.fault ?? connection.lost);
    if (state) this.hear(state);
    if (state) this.reseedGate(state.output ?? ZERO);
    const checked = this.check(connection.lost === null ? base.reading : null);
    const silence = connection.awaitsAnswer ? null : "no state has come from it";
    const problem =
      this.failure ?? connection.state?.notReady ?? silence ?? (checked.base ? null : this.problem);
    this.problem = problem && connection.named(problem);
    return checked.stop || !connection.state?.stop ? checked : { ...checked, stop: true };
  }

  send(command: CommandPacket | null): void {
    const { connection } = this.base;
    // The last line of the hardware rule, whatever the core was told.
    if (!command || !this.mayWrite) connection.pass();
    else if (connection.awaitsAnswer) {
      const { cycle, lease, epoch, offer } = command;
      const sent = command.base ?? ZERO;
      const stop = lease === null ? null : this.stopAfter(sent);
      connection.command({ cycle, lease, epoch, offer, sent, stop, torque: null });
      this.commanded = true;
    }
  }

  private stopAfter(sent: BaseVelocity): Uint8Array {
    const rows: number[] = [];
    let velocity = sent;
    do {
      velocity = stepTowards(velocity, ZERO, this.settings, this.periodS);
      rows.push(...velocity);
    } while (!isZero(velocity));
    return stopBytes(Float64Array.from(rows));
  }

  private hear(state: State): void {
    const report = { ...this.base.connection.reportOf(state), safeZero: state.safeZero === true };
    if (!isAlike(this.reported, report)) this.inbox.put({ type: "executor", resource: "base", report });
    this.reported = report;
  }

  private noteFailure(failure: string | null): void {
    if (failure !== null && this.failure === null)
      this.inbox.put({
        type: "watchdog",
        code: "DRIVER_FAILED",
        message: this.base.connection.named(failure),
      });
    this.failure = failure;
  }
}
