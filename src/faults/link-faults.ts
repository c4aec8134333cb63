import type { ExecutorReport, InputOf } from "../../actors/inputs.ts";
import type { CommandPacket } from "../../actors/packets.ts";
import type { Resource } from "../../machines/signals.ts";
import type { ActiveFaults } from "./active.ts";
import type { FaultKind } from "./spec.ts";

const ECHO_MS = 30;
/** An executor plays one command a period, so it keeps few waiting. */
const MAX_BACKLOG = 2;

/** One direction of a link, which carries a message on each tick. */
class Wire<Message> {
  private flying: { readonly message: Message; readonly dueMs: number }[] = [];
  private overtaken: Message[] = [];
  private readonly kinds: Readonly<Record<"loss" | "delay" | "duplicate" | "reorder", readonly FaultKind[]>>;

  constructor(
    private readonly active: ActiveFaults,
    names: readonly `${"" | "base-"}${"ack" | "heartbeat"}`[],
  ) {
    const kinds = (how: keyof typeof this.kinds): FaultKind[] =>
      names.map((name) => `${name}-${how}` as const);
    this.kinds = {
      loss: kinds("loss"),
      delay: kinds("delay"),
      duplicate: kinds("duplicate"),
      reorder: kinds("reorder"),
    };
  }

  get isCut(): boolean {
    return this.suffers("loss");
  }

  /** What arrives in this tick. */
  carry(message: Message): Message[] {
    const { active } = this;
    const dueMs = active.nowMs + Math.max(...this.kinds.delay.map((kind) => active.value(kind)));
    for (const sent of this.isCut ? [] : this.shuffled(message)) {
      this.flying.push({ message: sent, dueMs });
      if (this.suffers("duplicate")) this.flying.push({ message: sent, dueMs: dueMs + ECHO_MS });
    }
    const arrived = this.flying.filter((flight) => flight.dueMs <= active.nowMs);
    this.flying = this.flying.filter((flight) => flight.dueMs > active.nowMs);
    return arrived.map((flight) => flight.message);
  }

  private shuffled(message: Message): Message[] {
    const late = this.overtaken;
    const isHeld = late.length === 0 && this.suffers("reorder");
    this.overtaken = isHeld ? [message] : [];
    return isHeld ? [] : [message, ...late];
  }

  private suffers(how: keyof typeof this.kinds): boolean {
    return this.kinds[how].some((kind) => this.active.lasts(kind));
  }
}

/** The link to one executor, which repeats its report on each tick and takes each command as a heartbeat. */
export class LinkFaults {
  /** What the executor really holds. */
  report: ExecutorReport | null = null;
  private told: ExecutorReport | null = null;
  private backlog: CommandPacket[] = [];
  private readonly acks: Wire<ExecutorReport | null>;
  private readonly heartbeats: Wire<CommandPacket>;

  constructor(
    active: ActiveFaults,
    readonly resource: Resource,
  ) {
    this.acks = new Wire(active, resource === "base" ? ["ack", "base-ack"] : ["ack"]);
    this.heartbeats = new Wire(active, resource === "base" ? ["heartbeat", "base-heartbeat"] : ["heartbeat"]);
  }

  /** What the core hears of the executor in this tick. */
  reports(): InputOf<"executor">[] {
    const arrived = this.acks.carry(this.report);
    return (this.acks.isCut ? [null] : arrived).flatMap((report) => {
      if (report === this.told) return [];
      this.told = report;
      return {
        type: "executor" as const,
        report,
        ...(this.resource === "base" && { resource: this.resource }),
      };
    });
  }

  /** What the executor hears in this tick. */
  command(sent: CommandPacket | null): CommandPacket | null {
    if (sent) this.backlog = [...this.backlog, ...this.heartbeats.carry(sent)].slice(-MAX_BACKLOG);
    return this.backlog.shift() ?? null;
  }
}
