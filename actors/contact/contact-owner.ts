import type { ContactState, contactChart } from "../../machines/contact.ts";
import type { Lease } from "../../machines/signals.ts";
import type { ContactSettings } from "../cell/contact.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { copyOf } from "../numbers.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket, StepPacket } from "../packets.ts";
import { ContactController } from "./controller.ts";
import { PortWatch } from "./port-watch.ts";

const TOUCHING: ReadonlySet<ContactState> = new Set([
  "CONTACT_CONFIRMED",
  "ALIGN",
  "INSERT",
  "SEARCH",
  "UNWEDGE",
  "SEATED",
]);

/** Joins the contact controller to its chart and the streams. */
class ContactOwner extends OwnerActor<typeof contactChart> {
  private readonly controller: ContactController;
  private readonly port: PortWatch;
  private card: Card | null = null;
  /** The live lease, if it is compliant. */
  private lease: Lease | null = null;
  private step: StepPacket | null = null;
  private state: StatePacket | null = null;
  private gripped = false;
  /** Until its lease comes, the chart still tells of the insertion before. */
  private awaitsInsertion = false;

  constructor(context: OwnerContext, settings: ContactSettings) {
    super("contact", context);
    this.controller = new ContactController(context, settings);
    this.port = new PortWatch(context, settings, this.controller);
    this.subscribe();
  }

  override sense(state: StatePacket): void {
    this.state = state;
    const before = this.snapshot.value;
    this.controller.observe(state, TOUCHING.has(before));
    const moved = this.lease !== null && before !== "RETREAT" && this.judge(before, state);
    this.attestFacts(moved ? this.snapshot.value : before, state.t);
  }

  override supply(): void {
    const { bus, controller } = this;
    if (this.lease?.holder !== "contact" || this.snapshot.value === "RETREAT") return;
    const advance = controller.advance(this.snapshot.value);
    if (!advance) return;
    bus.reference$.next({
      source: "contact",
      seq: bus.nextSeq(),
      cycle: bus.cycle,
      epoch: bus.epoch,
      t: bus.nowMs,
      eventT: bus.nowMs,
      valid: true,
      position: copyOf(advance.position),
      velocity: copyOf(advance.velocity),
    });
  }

  override shape(): void {
    const { bus, controller, step, state } = this;
    if (!state || !this.lease || step?.cycle !== bus.cycle || this.snapshot.value === "RETREAT") return;
    if (this.lease.holder === "proposer") controller.demand.take(step.demand);
    const binding = controller.yieldFrom(step.next, state);
    const { next, effort } = controller.law;
    bus.step$.next({
      source: "contact",
      seq: bus.nextSeq(),
      cycle: step.cycle,
      epoch: step.epoch,
      t: step.t,
      eventT: step.eventT,
      valid: step.valid,
      chunkId: step.chunkId,
      observedAt: step.observedAt,
      expiresAt: step.expiresAt,
      next: copyOf(next),
      effort: effort && copyOf(effort),
      proposed: step.proposed,
      projected: step.projected,
      demand: step.demand,
      binding: binding ?? step.binding,
      playing: step.playing,
      queueMs: step.queueMs,
      progressMs: step.progressMs,
    });
  }

  override work(): void {
    if (this.state) this.port.publish(this.snapshot.value, this.lease, this.state);
  }

  /** Whether the chart was told anything. */
  private judge(before: ContactState, state: StatePacket): boolean {
    this.port.sense(state);
    const event = this.controller.judge(before, state, this.gripped);
    if (event) this.send(event);
    return event !== null;
  }

  private subscribe(): void {
    const { bus, controller } = this;
    this.onSignal("card.entered", ({ card }) => {
      this.card = this.context.skill.card(card.name);
      this.awaitsInsertion = this.card.holder === "contact";
    });
    this.onSignal("lease.revoked", () => {
      this.lease = null;
      controller.demand.take(null);
    });
    this.onSignal("lease.granted", ({ lease }) => {
      this.lease = lease.mode === "position" ? null : lease;
      if (this.lease) controller.begin(this.snapshot.value, lease, this.card);
      if (lease.holder === "contact") this.awaitsInsertion = false;
      this.port.begin(lease);
    });
    this.onInput("executor.stopped", () => controller.monitor.direction.skip());
    this.listen(bus.evidence$, ({ fact, truth }) => {
      if (fact === "gripped") this.gripped = truth === true;
    });
    this.listen(bus.step$, (step) => {
      if (step.source === "feasibility") this.step = step;
    });
    this.listen(bus.command$, (command) => {
      controller.monitor.observeCommand(command, controller.law);
      if (command.stopping) controller.restart();
    });
    this.listen(bus.scene$, ({ held }) => controller.wrench.compensation.hold(held));
  }

  private attestFacts(state: ContactState, nowMs: number): void {
    const { controller } = this;
    const fresh = controller.wrench.isFresh(nowMs);
    this.bus.wrench = fresh ? controller.wrench : null;
    this.attest("wrenchIsFresh", fresh);
    this.attest("contactEnvelopeValid", fresh ? controller.monitor.insideEnvelope : "unknown");
    this.attest("touchConfirmed", fresh ? TOUCHING.has(state) : "unknown");
    this.attest("forceHeld", fresh ? this.lease !== null && controller.law.forceHeld : "unknown");
    this.attest("seated", fresh ? state === "SEATED" && !this.awaitsInsertion : "unknown");
  }
}

/** Without `cell.contact` the chart has no numerics. */
class IdleOwner extends OwnerActor {}

export function contactOwnerFor(context: OwnerContext): OwnerActor {
  const { contact } = context.cell;
  return contact ? new ContactOwner(context, contact) : new IdleOwner("contact", context);
}
