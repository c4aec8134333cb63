import type { authorityChart } from "../../machines/authority.ts";
import type { ExecutorReport } from "../inputs.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";

/** How long the measured arm may go on moving after its commands have stopped. */
const REST_TIMEOUT_MS = 3000;

/** Tells the authority chart what the executor has acknowledged, and when it has waited too long. */
export class AuthorityOwner extends OwnerActor<typeof authorityChart> {
  private report: ExecutorReport | null = null;
  private waiting: "release" | "acknowledgement" | null = null;
  private waitingSinceMs = 0;
  private silentSinceMs = Infinity;
  private movedAtMs = 0;
  /** What the chart was last told in this wait. */
  private told: unknown;

  constructor(context: OwnerContext) {
    super("authority", context);
    this.onInput("executor", ({ report }) => {
      this.report = report;
      this.silentSinceMs = report ? Infinity : this.bus.nowMs;
    });
    this.listen(this.bus.signal$, ({ signal: { type } }) => {
      if (type === "lease.request") this.wait("release");
      else if (type === "lease.offered") this.wait("acknowledgement");
      else if (type === "lease.granted") this.waiting = null;
    });
  }

  override sense(state: StatePacket): void {
    if (this.waiting === null) this.watchSilence();
    else if (this.snapshot.matches({ NONE: "releasing" })) this.awaitRelease(state);
    else if (this.snapshot.matches({ NONE: "offering" })) this.awaitAcknowledgement();
    else this.waiting = null;
  }

  private wait(what: "release" | "acknowledgement"): void {
    this.waiting = what;
    this.waitingSinceMs = this.movedAtMs = this.bus.nowMs;
    this.told = undefined;
  }

  private awaitRelease(state: StatePacket): void {
    const { sent } = this.context;
    if (!sent.atRest) this.movedAtMs = this.bus.nowMs;
    if (this.report?.lease !== null) {
      this.checkAckTimeout();
      return;
    }
    const atRest = sent.atRest && state.still;
    if (this.told !== atRest) {
      this.told = atRest;
      this.send({ type: "executor.released", atRest });
    } else if (this.bus.nowMs - this.movedAtMs > REST_TIMEOUT_MS) {
      const message = `The arm was still moving ${REST_TIMEOUT_MS} ms after its commands had stopped.`;
      this.send({
        type: "handoff.timeout",
        finding: { code: "NOT_AT_REST", message, bound: REST_TIMEOUT_MS },
      });
    }
  }

  private awaitAcknowledgement(): void {
    const { report } = this;
    if (report?.lease && this.told !== report) {
      this.told = report;
      this.send({
        type: "executor.acknowledged",
        lease: report.lease,
        epoch: report.epoch,
        mode: report.mode,
      });
    } else this.checkAckTimeout();
  }

  private checkAckTimeout(): void {
    const value = this.bus.nowMs - this.waitingSinceMs;
    const bound = this.context.cell.robot.ackTimeoutMs;
    if (value <= bound) return;
    const message = `The executor did not acknowledge the handoff within ${bound} ms.`;
    this.send({ type: "handoff.timeout", finding: { code: "ACK_TIMEOUT", message, value, bound } });
  }

  private watchSilence(): void {
    const value = this.bus.nowMs - this.silentSinceMs;
    const bound = this.context.cell.robot.ackTimeoutMs;
    if (value <= bound || !this.snapshot.matches("HELD")) return;
    this.silentSinceMs = Infinity;
    this.raise({
      code: "ACK_TIMEOUT",
      message: `The executor has been silent for ${bound} ms.`,
      value,
      bound,
    });
  }
}
