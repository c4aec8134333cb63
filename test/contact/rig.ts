import { type Actor, createActor } from "xstate";
import { Bus } from "../../actors/bus.ts";
import { resolveSkill } from "../../actors/cell/resolve-skill.ts";
import { contactOwnerFor } from "../../actors/contact/contact-owner.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { brakeStep } from "../../actors/motion/brake.ts";
import { checkStep } from "../../actors/motion/check-step.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { Tracker } from "../../actors/motion/tracker.ts";
import type { CommandPacket, ReferencePacket, StepPacket } from "../../actors/packets.ts";
import type { RobotReading } from "../../actors/ports.ts";
import { type ContactEvent, type ContactState, contactChart } from "../../machines/contact.ts";
import { energyChart } from "../../machines/energy.ts";
import type { Finding } from "../../machines/reasons.ts";
import type { Holder, Lease, Mode, Signal, Truth } from "../../machines/signals.ts";
import type { Driver } from "../sim/driver.ts";

type Tampered = { wrench: number[] | null; wrenchT: number };

/** The contact owner on real physics, with just enough of feasibility and the gate around it. */
export class Rig {
  readonly facts: Record<string, Truth> = {};
  readonly faults: Finding[] = [];
  readonly visited: ContactState[] = [];
  readonly sent: MotionState;
  readonly tool: Kinematics;
  peakForceN = 0;
  /** Stands between the sensor and the owner. */
  tamper: (sample: { wrench: number[]; wrenchT: number }) => Tampered = (sample) => sample;
  private readonly bus = new Bus();
  private readonly chart: Actor<typeof contactChart> = createActor(contactChart);
  private readonly energy = createActor(energyChart).start();
  private readonly owner: ContactOwner;
  private readonly limits: StepLimits;
  private readonly tracker: Tracker;
  private readonly tracked: MotionState;
  private lease: Lease | null = null;
  private reference: ReferencePacket | null = null;
  private step: StepPacket | null = null;

  constructor(readonly driver: Driver) {
    const { cell } = driver;
    const { bus, chart, energy } = this;
    this.limits = new StepLimits(cell.limits, cell.robot.rateHz);
    this.tracker = new Tracker(this.limits);
    this.sent = new MotionState(this.limits.count);
    this.tracked = new MotionState(this.limits.count);
    this.tool = new Kinematics(cell.model);
    this.owner = contactOwnerFor({
      cell,
      skill: resolveSkill(cell),
      limits: this.limits,
      bus,
      seed: 0,
      sent: this.sent,
      snapshotOf: (name) => (name === "energy" ? energy : chart).getSnapshot(),
      say: (_, signal) => this.signal(signal),
      onCrash: (_, error) => {
        throw error;
      },
    });
    bus.event$.subscribe(({ chart: name, event }) =>
      (name === "energy" ? energy : chart).send(event as never),
    );
    energy.on("anomaly", (anomaly) => chart.send(anomaly));
    bus.evidence$.subscribe(({ fact, truth }) => Object.assign(this.facts, { [fact]: truth }));
    bus.reference$.subscribe((reference) => Object.assign(this, { reference }));
    bus.step$.subscribe((step) => Object.assign(this, { step }));
    chart.on("fault", ({ finding }) => finding && this.faults.push(finding));
    chart.subscribe(({ value }) => value !== this.visited.at(-1) && this.visited.push(value));
    chart.start();
    driver.onReading = (reading): void => {
      this.sent.restAt(driver.q);
      this.sense(reading);
    };
  }

  get state(): ContactState {
    return this.chart.getSnapshot().value;
  }

  attestGrip(truth: Truth): void {
    this.bus.evidence$.next({ ...this.bus.stamp("task"), fact: "gripped", truth });
  }

  /** Enters a card through two ticks with no lease. */
  handOver(name: string, holder: Holder, mode: Mode): void {
    if (this.lease) this.signal({ type: "lease.revoked", lease: this.lease });
    this.lease = null;
    this.signal({
      type: "card.entered",
      card: { name, holder, mode, usesPolicy: false, drains: false },
      attempt: 1,
    });
    this.run(2);
    this.lease = { id: name, epoch: ++this.bus.epoch, holder, mode, resource: "arm" };
    this.tracked.copyFrom(this.sent);
    this.signal({ type: "lease.granted", lease: this.lease });
  }

  beginInsertion(): void {
    this.attestGrip(true);
    this.handOver("insert", "contact", "admittance");
  }

  run(durationMs: number, until: () => boolean = () => false): void {
    const endMs = this.driver.nowMs + durationMs;
    while (this.driver.nowMs < endMs && !until()) this.tick();
  }

  runToEnd(): void {
    this.run(10_000, () => this.state === "SEATED" || this.state === "RETREAT");
  }

  private signal(signal: Signal): void {
    this.bus.signal$.next({ ...this.bus.stamp("authority"), signal });
    this.chart.send(signal as ContactEvent);
    this.energy.send(signal as never);
  }

  private sense({ q, wrench = [], wrenchAtMs = 0, trueWrench = [] }: RobotReading): void {
    const { bus, tool } = this;
    bus.cycle++;
    bus.nowMs = this.driver.nowMs;
    tool.update(q);
    bus.toolRotation.set(tool.toolRotation);
    if (this.lease)
      this.peakForceN = Math.max(this.peakForceN, Math.hypot(...Array.from(trueWrench).slice(0, 3)));
    const sample = this.tamper({ wrench: Array.from(wrench), wrenchT: wrenchAtMs });
    const rest = { q: Array.from(q), trueWrench: null, stop: false, frame: "base", still: false } as const;
    this.owner.sense(Object.assign(bus.stamp("robot"), sample, rest, { tool: tool.toolPose().position }));
  }

  private tick(): void {
    const { bus, sent, limits } = this;
    this.sense(this.driver.read());
    this.owner.supply();
    if (this.lease) this.track();
    this.owner.shape();
    const next = new Float64Array(limits.count);
    const shaped = this.step?.cycle === bus.cycle && this.step.source === "contact" ? this.step : null;
    if (shaped) next.set(shaped.next);
    else brakeStep(sent, limits, next);
    const broken = checkStep(sent, next, limits);
    if (broken) throw new Error(broken.message);
    sent.push(next);
    bus.command$.next({ stopping: !shaped } as CommandPacket);
    this.driver.write(Array.from(next));
  }

  private track(): void {
    const { bus, tracked, reference, limits } = this;
    const next = new Float64Array(limits.count);
    if (reference?.cycle !== bus.cycle || !reference.position) brakeStep(tracked, limits, next);
    else
      this.tracker.step(tracked, reference.position, reference.velocity, new Float64Array(next.length), next);
    tracked.push(next);
    bus.step$.next(
      Object.assign(bus.stamp("feasibility"), { next: Array.from(next) }) as unknown as StepPacket,
    );
  }
}
