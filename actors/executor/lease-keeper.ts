import type { ReasonCode } from "../../machines/reasons.ts";
import type { Resource } from "../../machines/signals.ts";
import type { ExecutorReport } from "../inputs.ts";
import { brief } from "../numbers.ts";
import type { CommandPacket, Offer } from "../packets.ts";

/** What every executor reads of a command. */
export interface LeasedCommand extends Pick<CommandPacket, "cycle" | "epoch" | "lease"> {
  /** With no `resource`, it is for the arm. */
  readonly offer: (Pick<Offer, "id" | "epoch" | "mode" | "key"> & { readonly resource?: Resource }) | null;
}

/** What an executor takes over from the one that served the runtime before. */
export interface LeaseLegacy {
  /** The highest ever acknowledged. */
  readonly epoch: number;
  /** The idempotency keys that have been taken. The executor adds to this very set. */
  readonly keys?: Set<string>;
}

/** An executor's side of the lease, for an arm or a base. Times are on the executor's own monotonic clock. */
export class LeaseKeeper {
  /** A new object on each change. */
  report: ExecutorReport;
  /** Of the last lease acknowledged. */
  resource: Resource | null = null;
  private readonly keys: Set<string>;
  private lastCycle = -1;
  private heardAtMs = 0;

  constructor(
    private readonly ttlMs: number,
    { epoch, keys = new Set() }: LeaseLegacy,
  ) {
    this.report = { lease: null, epoch, mode: "position", fault: null };
    this.keys = keys;
  }

  /** The watchdog. */
  watch(nowMs: number): void {
    const silentMs = nowMs - this.heardAtMs;
    if (this.report.lease === null || silentMs <= this.ttlMs) return;
    this.kill("LEASE_EXPIRED", `No command for ${brief(silentMs)} ms, the lease lives ${this.ttlMs} ms.`);
  }

  /** The runtime has gone, so nothing more will come. */
  abandon(): void {
    this.kill("LEASE_EXPIRED", "The connection closed.");
  }

  /** Ends the epoch for good: only a newer one can be acknowledged. */
  kill(code: ReasonCode, message: string): void {
    if (this.report.fault?.code === code) return;
    this.report = { ...this.report, lease: null, fault: { code, message } };
  }

  /** Whether a command is in sequence, and so counts as a heartbeat. */
  hear({ cycle }: LeasedCommand, nowMs: number): boolean {
    if (cycle <= this.lastCycle) {
      this.kill("LEASE_VIOLATION", `Command ${cycle} came after command ${this.lastCycle}.`);
      return false;
    }
    this.lastCycle = cycle;
    this.heardAtMs = nowMs;
    return true;
  }

  /** Whether a command is under the lease that is held. */
  covers({ lease, epoch }: LeasedCommand): boolean {
    const { report } = this;
    if (lease === null) return false;
    if (lease === report.lease && epoch === report.epoch) return true;
    if (!report.fault)
      this.kill("LEASE_VIOLATION", `A command under ${lease} came while holding ${report.lease}.`);
    return false;
  }

  /** For a command with no lease: lets the old one go, and acknowledges a newer one if the executor is ready for it. */
  change({ offer }: LeasedCommand, isReady: boolean): void {
    const { report } = this;
    if (offer && offer.epoch > report.epoch && isReady) this.acknowledge(offer);
    else if (report.fault || (report.lease !== null && report.lease !== offer?.id))
      this.report = { ...report, lease: null, fault: null };
  }

  private acknowledge({ id, epoch, mode, key, resource = "arm" }: NonNullable<LeasedCommand["offer"]>): void {
    if (key !== undefined && this.keys.has(key)) {
      this.kill(
        "LEASE_VIOLATION",
        `The idempotency key of ${id} has been used before, so it gets no second effect.`,
      );
      return;
    }
    if (key !== undefined) this.keys.add(key);
    this.resource = resource;
    this.report = { lease: id, epoch, mode, fault: null };
  }
}
