import type { authorityChart } from "../../machines/authority.ts";
import type { Resource } from "../../machines/signals.ts";
import { isZero } from "../base/velocity.ts";
import type { ExecutorReport } from "../inputs.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { agreedOf } from "./agreement.ts";
import type { PermitKeeper } from "./permit-keeper.ts";

/** How long the measured robot may go on moving after its commands have stopped. */
const REST_TIMEOUT_MS = 3000;
/** For the base to rest, and its pose to be judged. */
const VERDICT_TIMEOUT_MS = 5000;

/** What was last heard of one executor. */
interface Heard {
  readonly resource: Resource;
  report: ExecutorReport | null;
  silentSinceMs: number;
}

/** Tells the authority chart what every executor has acknowledged, and when it has waited too long. */
export class AuthorityOwner extends OwnerActor<typeof authorityChart> {
  private readonly executors: readonly Heard[];
  private waiting: "release" | "acknowledgement" | null = null;
  private waitingSinceMs = 0;
  private movedAtMs = 0;
  /** What the chart was last told in this wait. */
  private told: unknown;

  constructor(
    context: OwnerContext,
    private readonly permit: PermitKeeper | null,
  ) {
    super("authority", context);
    const resources: Resource[] = context.cell.base ? ["arm", "base"] : ["arm"];
    this.executors = resources.map((resource) => ({ resource, report: null, silentSinceMs: Infinity }));
    this.onInput("executor", ({ report, resource = "arm" }) => {
      const heard = this.executors.find((executor) => executor.resource === resource);
      if (heard) Object.assign(heard, { report, silentSinceMs: report ? Infinity : this.bus.nowMs });
    });
    this.listen(this.bus.signal$, ({ signal: { type } }) => {
      if (type === "lease.request") this.wait("release");
      else if (type === "lease.offered") this.wait("acknowledgement");
      else if (type === "lease.granted") this.waiting = null;
    });
  }

  override sense(state: StatePacket): void {
    if (this.waiting === null) for (const heard of this.executors) this.watchSilence(heard);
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
    const { bus } = this;
    const { sent } = this.context;
    // The chart offers nothing until it is told of the release.
    if (this.permit?.allowsLease === false) {
      this.wait("release");
      return;
    }
    if (!sent.atRest || !isZero(bus.baseSent)) this.movedAtMs = bus.nowMs;
    // A late report from before the last lease says nothing of that lease.
    const late = this.executors.find(({ report }) => report?.lease !== null || report.epoch < bus.epoch);
    if (late) {
      this.checkAckTimeout(late);
      return;
    }
    this.waitingSinceMs = bus.nowMs;
    const isQuiescent = sent.atRest && state.still;
    const atRest = isQuiescent && this.isSafeZero(state);
    if (this.told !== atRest) {
      this.told = atRest;
      this.send({ type: "executor.released", atRest });
    } else if (bus.nowMs - this.movedAtMs > REST_TIMEOUT_MS) {
      const subject = isQuiescent ? "base" : "arm";
      const message = `The ${subject} was still moving ${REST_TIMEOUT_MS} ms after its commands had stopped.`;
      this.send({
        type: "handoff.timeout",
        finding: { code: "NOT_AT_REST", message, bound: REST_TIMEOUT_MS },
      });
    }
  }

  /** The base's executor must say so, and the core's own reading must agree. */
  private isSafeZero({ baseStill }: StatePacket): boolean {
    const base = this.executors.at(1);
    return !base || (base.report?.safeZero === true && baseStill === true && isZero(this.bus.baseSent));
  }

  private awaitAcknowledgement(): void {
    const { executors } = this;
    const report = agreedOf(executors.map((heard) => heard.report));
    if (report?.lease && this.told !== report) {
      if (this.awaitsVerdict()) return;
      this.told = report;
      this.send({
        type: "executor.acknowledged",
        lease: report.lease,
        epoch: report.epoch,
        mode: report.mode,
      });
      return;
    }
    const offered = this.snapshot.context.lease?.id;
    this.checkAckTimeout(executors.find((heard) => heard.report?.lease !== offered) ?? executors[0]);
  }

  /** A grant fixes the arm's world at this tick's pose, so a card gets none until that pose is in the basin. */
  private awaitsVerdict(): boolean {
    const { bus } = this;
    const holder = this.snapshot.context.lease?.holder;
    if (!bus.awaitsBasin || holder === "fallback" || holder === "human") return false;
    if (bus.nowMs - this.waitingSinceMs <= VERDICT_TIMEOUT_MS) return true;
    const message = `The base's pose did not stay put for a verdict on the basin within ${VERDICT_TIMEOUT_MS} ms.`;
    this.send({
      type: "handoff.timeout",
      finding: { code: "NOT_AT_REST", message, bound: VERDICT_TIMEOUT_MS },
    });
    return true;
  }

  private checkAckTimeout(late: Heard): void {
    const value = this.bus.nowMs - this.waitingSinceMs;
    const bound = this.context.cell.robot.ackTimeoutMs;
    if (value <= bound) return;
    const message = `${nameOf(late)} did not acknowledge the handoff within ${bound} ms.`;
    this.send({ type: "handoff.timeout", finding: { code: "ACK_TIMEOUT", message, value, bound } });
  }

  private watchSilence(heard: Heard): void {
    const value = this.bus.nowMs - heard.silentSinceMs;
    const bound = this.context.cell.robot.ackTimeoutMs;
    if (value <= bound || !this.snapshot.matches("HELD")) return;
    heard.silentSinceMs = Infinity;
    this.raise({
      code: "ACK_TIMEOUT",
      message: `${nameOf(heard)} has been silent for ${bound} ms.`,
      value,
      bound,
    });
  }
}

function nameOf({ resource }: Heard): string {
  return resource === "base" ? "The base's executor" : "The executor";
}
