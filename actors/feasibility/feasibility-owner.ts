import type { feasibilityChart } from "../../machines/feasibility.ts";
import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import type { Lease } from "../../machines/signals.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { demandPartsOf } from "../contract/demand.ts";
import { layoutOf } from "../contract/layout.ts";
import type { Clearance } from "../geometry/clearance.ts";
import { brakeStep } from "../motion/brake.ts";
import { GripEaser } from "../motion/grip-easer.ts";
import type { Path } from "../motion/path.ts";
import { MotionQueue, type Splice } from "../motion/queue.ts";
import { MotionState } from "../motion/state.ts";
import { Tracker } from "../motion/tracker.ts";
import { brief, copyOf } from "../numbers.ts";
import { clearanceOf, OwnerActor, type OwnerContext } from "../owner.ts";
import type { ProposalPacket, ReferencePacket, RulingPacket, Stamp, StatePacket } from "../packets.ts";
import { Job, type Work } from "../work.ts";
import { checkPath, type PathBounds, type PathCheck } from "./check-path.ts";
import { DemandRamp } from "./demand-ramp.ts";
import { StepPlayer } from "./step-player.ts";
import { VelocityFollower } from "./velocity-follower.ts";

/** A path that the gate refuses, and that makes under a tenth of its progress for this long, is blocked. */
const BLOCKED_AFTER_MS = 300;

type Ruling = Omit<RulingPacket, keyof Stamp | "proposal">;

/** Where and how a checked proposal would take over. */
interface Entry extends Pick<Splice, "skippedActions" | "liveActions" | "place"> {
  readonly gaps: readonly Finding[];
  readonly slowedBy: ReasonCode | null;
  install(): void;
}

/** Checks each proposal after the send, and on each tick turns the holder's motion into a step. */
export class FeasibilityOwner extends OwnerActor<typeof feasibilityChart> {
  private readonly queue: MotionQueue;
  private readonly steps: StepPlayer;
  private player: MotionQueue | StepPlayer;
  private readonly tracker: Tracker;
  private readonly velocityFollower: VelocityFollower;
  private readonly demands: DemandRamp;
  private readonly gripEaser: GripEaser;
  private readonly clearance: Clearance;
  private readonly job = new Job();
  /** The last command or, in a compliant mode, the reference that the contact controller corrects. */
  private readonly motion: MotionState;
  private readonly next: Float64Array;
  /** The reference's velocity and acceleration, which the tracker would otherwise overshoot to catch up with. */
  private readonly referenceVelocity: Float64Array;
  private readonly referenceAcceleration: Float64Array;
  private card: Card;
  private lease: Lease | null = null;
  private reference: ReferencePacket | null = null;
  private playing: ProposalPacket | null = null;
  /** Installs the path that the chart is being asked about. */
  private install: (() => void) | null = null;
  private followSent = true;
  /** The tick of the last re-seeding, until the motion has taken up from it. */
  private reseededInCycle: number | null = null;
  private refusedSince: { readonly atMs: number; readonly progressMs: number } | null = null;

  constructor(context: OwnerContext) {
    super("feasibility", context);
    const { cell, skill, limits, bus } = context;
    this.queue = new MotionQueue(limits);
    this.tracker = new Tracker(limits);
    this.gripEaser = new GripEaser(limits);
    this.velocityFollower = new VelocityFollower(cell.model, limits);
    this.demands = new DemandRamp(limits.periodS);
    this.clearance = clearanceOf(context);
    // It checks a step between the slices of a path's check, so it needs a clearance of its own.
    const stepClearance = clearanceOf(context);
    this.steps = new StepPlayer(limits, stepClearance, cell.robot.lockstep);
    this.player = this.queue;
    this.motion = new MotionState(limits.count);
    this.next = new Float64Array(limits.count);
    this.referenceVelocity = new Float64Array(limits.count);
    this.referenceAcceleration = new Float64Array(limits.count);
    this.card = skill.cards[0];
    this.onSignal("card.entered", ({ card }) => {
      this.card = skill.card(card.name);
    });
    this.onSignal("lease.granted", ({ lease }) => this.changeLease(lease.resource === "arm" ? lease : null));
    this.onSignal("lease.revoked", () => this.changeLease(null));
    this.onSignal("path.cleared", () => this.install?.());
    this.listen(bus.scene$, ({ touches, held }) => {
      for (const clearance of [this.clearance, stepClearance]) clearance.configure(touches, held);
    });
    this.onInput("executor.stopped", () => {
      this.reseededInCycle = bus.cycle;
      this.followSent = true;
    });
    this.listen(bus.refusal$, (finding) => this.onRefusal(finding));
    this.listen(bus.withdrawal$, (stamp) => this.isHolder(stamp) && this.purge());
    this.listen(bus.proposal$, (proposal) => this.isHolder(proposal) && this.job.start(this.check(proposal)));
    this.listen(bus.reference$, (reference) => {
      if (this.isHolder(reference)) this.reference = reference;
    });
  }

  override sense({ q }: StatePacket): void {
    this.steps.measured = q;
  }

  override shape(): void {
    const { bus, lease, player } = this;
    if (!lease || this.snapshot.value === "BLOCKED" || this.reseededInCycle === bus.cycle) return;
    if (this.followSent) this.motion.copyFrom(this.context.sent);
    if (this.reseededInCycle !== null) this.rejoin();
    this.followSent = lease.mode === "position";
    const reference = this.reference?.cycle === bus.cycle ? this.reference : null;
    if (this.playing && !(player.playing && bus.nowMs <= this.playing.expiresAt))
      this.finishPath(this.playing);
    const { playing } = this;
    const binding = playing ? player.step(this.motion, bus.nowMs, this.next) : this.follow(reference);
    if (!playing) this.gripEaser.ease(this.motion, this.next);
    if (!this.followSent) this.motion.push(this.next);
    const next = copyOf(this.next);
    const demand = this.demands.step(playing && player.demand);
    bus.step$.next({
      source: "feasibility",
      seq: bus.nextSeq(),
      cycle: bus.cycle,
      epoch: (playing ?? reference ?? lease).epoch,
      t: bus.nowMs,
      eventT: bus.nowMs,
      valid: true,
      chunkId: playing ? playing.chunkId : null,
      observedAt: playing ? playing.observedAt : null,
      expiresAt: playing ? playing.expiresAt : Infinity,
      next,
      proposed: playing ? copyOf(player.proposed) : reference && (reference.position ?? next),
      projected: playing ? copyOf(player.projected) : reference && next,
      demand,
      binding: binding ?? this.demands.binding,
      playing: playing !== null,
      queueMs: playing ? player.remainingMs(bus.nowMs) : 0,
      progressMs: player.mark(),
    });
  }

  override work(budget: number): void {
    const { refusal } = this.steps;
    this.steps.refusal = null;
    if (refusal) this.send({ type: "motion.blocked", finding: refusal });
    this.job.advance(budget);
  }

  private rejoin(): void {
    this.reseededInCycle = null;
    this.queue.rejoin(this.motion);
    this.referenceVelocity.set(this.motion.velocity);
  }

  private follow(reference: ReferencePacket | null): ReasonCode | null {
    const { motion, next } = this;
    if (reference?.position) return this.track(reference.position, reference.velocity);
    if (reference)
      return this.velocityFollower.step(motion, reference.velocity, this.card.toolSpeedMps, next);
    brakeStep(motion, this.context.limits, next);
    return null;
  }

  private track(position: readonly number[], velocity: readonly number[]): ReasonCode | null {
    const { referenceVelocity, referenceAcceleration } = this;
    for (let joint = 0; joint < velocity.length; joint++) {
      referenceAcceleration[joint] = velocity[joint] - referenceVelocity[joint];
      referenceVelocity[joint] = velocity[joint];
    }
    return this.tracker.step(this.motion, position, velocity, referenceAcceleration, this.next);
  }

  private isHolder({ source, epoch }: Stamp): boolean {
    return source === this.lease?.holder && epoch === this.lease.epoch;
  }

  private changeLease(lease: Lease | null): void {
    this.lease = lease;
    this.bus.unyielded = lease && lease.mode !== "position" ? this.motion : null;
    const { cell } = this.context;
    const isPolicy = lease?.holder === "proposer";
    // Each player counts its own progress, and a request carries that count before any chunk has come.
    this.player = isPolicy && layoutOf(cell, this.card.actions).isLive ? this.steps : this.queue;
    this.demands.restart(isPolicy ? demandPartsOf(cell, this.card) : []);
    this.motion.copyFrom(this.context.sent);
    this.followSent = true;
    this.purge();
  }

  private purge(): void {
    this.job.cancel();
    this.queue.clear();
    this.steps.clear();
    this.playing = null;
    this.reference = null;
    this.referenceVelocity.fill(0);
    this.refusedSince = null;
  }

  private finishPath({ chunkId, observedAt, expiresAt }: ProposalPacket): void {
    this.playing = null;
    if (observedAt === null || !(this.player.expired || this.player.playing)) return;
    const bound = expiresAt - observedAt;
    const message = `${chunkId}: its last actions were dropped at the age limit of ${brief(bound)} ms.`;
    this.note({ code: "STALE_ACTION", value: this.bus.nowMs - observedAt, bound, message });
  }

  private onRefusal({ code, message, subject, value, bound }: Finding): void {
    this.followSent = true;
    const now = { atMs: this.bus.nowMs, progressMs: this.player.mark() };
    const since = this.refusedSince ?? now;
    const elapsedMs = now.atMs - since.atMs;
    this.refusedSince = elapsedMs < BLOCKED_AFTER_MS ? since : now;
    // A person's jog simply stops at a limit, and the contact owner notices a jam by itself.
    if (!this.playing || elapsedMs < BLOCKED_AFTER_MS || elapsedMs > 2 * BLOCKED_AFTER_MS) return;
    if (now.progressMs - since.progressMs > elapsedMs / 10) return;
    this.send({ type: "motion.blocked", finding: { code, message, subject, value, bound } });
  }

  private *check(proposal: ProposalPacket): Work<void> {
    const { queue, motion } = this;
    const { route } = proposal;
    const { blendWeight, maxBend } = this.card.chunks;
    const path = yield* queue.fit(route);
    const blended = proposal.blend && queue.blend(path, proposal.progressMs, blendWeight, motion);
    const bounds = { maxBend, toolSpeedMps: Math.min(proposal.toolSpeedMps, this.card.toolSpeedMps) };
    const checked = yield* checkPath(path, this.clearance, this.context.limits, bounds);
    if (!checked.refusal && !route.retarget) yield* queue.retime(path);
    const ruling = checked.refusal
      ? rejection([checked.refusal])
      : this.rule(proposal, this.entryOf(proposal, path, bounds), checked, blended);
    this.bus.ruling$.next(this.bus.packet("feasibility", { proposal: proposal.seq, ...ruling }));
  }

  /** Aligns a checked path with the last command. */
  private entryOf(proposal: ProposalPacket, path: Path, bounds: PathBounds): Entry {
    const { queue, steps } = this;
    const { route, progressMs, expiresAt } = proposal;
    const { retarget } = route;
    if (retarget) {
      const install = (): void => steps.install(route, retarget, progressMs, expiresAt, bounds);
      return { ...steps.align(route, progressMs), gaps: [], slowedBy: null, install };
    }
    if (this.followSent) this.motion.copyFrom(this.context.sent);
    const splice = queue.align(path, progressMs, this.motion);
    const install = (): void => queue.install(path, splice, expiresAt);
    return { ...splice, gaps: this.gapsAt(splice, proposal), slowedBy: path.slowedBy, install };
  }

  /** If the chart clears the path, it is swapped in within the same tick. */
  private rule(proposal: ProposalPacket, entry: Entry, checked: PathCheck, blended: boolean): Ruling {
    const findings =
      proposal.route.kind === "policy" ? [...entry.gaps, ...this.lateness(entry, proposal)] : [];
    if (findings.length > 0) return rejection(findings);
    const binding = checked.binding ?? entry.slowedBy;
    this.install = () => {
      entry.install();
      this.playing = proposal;
    };
    this.send({ type: "path.checked", fit: checked.bentBy > 0 ? "bent" : binding ? "slowed" : "fits" });
    this.install = null;
    if (this.playing !== proposal) return rejection([{ code: "NO_PATH", message: "The arm is blocked." }]);
    const { skippedActions } = entry;
    const verdict = blended ? "blended" : skippedActions > 0 ? "trimmed" : "accepted";
    const startMs = this.player.mark() - entry.place * proposal.route.stepMs;
    return { verdict, findings, skippedActions, startMs, bentBy: checked.bentBy, binding };
  }

  private gapsAt({ gap, gapJoint }: Splice, { chunkId }: ProposalPacket): Finding[] {
    const { cell, limits } = this.context;
    const subject = limits.names[gapJoint];
    const bound = this.card.chunks.maxSpliceGap + (cell.robot.joints[subject]?.sag ?? 0);
    if (gap <= bound) return [];
    const message = `${subject}: ${chunkId} is ${brief(gap)} from the last command, the limit is ${brief(bound)}.`;
    return [{ code: "STATE_DIVERGED", subject, value: gap, bound, message }];
  }

  private lateness(
    { liveActions, skippedActions }: Entry,
    { chunkId, expiresAt, mayTrim }: ProposalPacket,
  ): Finding[] {
    if (liveActions === 0 || this.bus.nowMs >= expiresAt) {
      return [{ code: "STALE_ACTION", value: 0, bound: 1, message: `${chunkId}: no live action is left.` }];
    }
    if (skippedActions === 0 || mayTrim) return [];
    const message = `${chunkId}: ${skippedActions} of its actions were already past.`;
    return [{ code: "LATE_CHUNK", value: skippedActions, bound: 0, message }];
  }
}

function rejection(findings: readonly Finding[]): Ruling {
  return { verdict: "rejected", findings, skippedActions: 0, bentBy: 0, binding: null };
}
