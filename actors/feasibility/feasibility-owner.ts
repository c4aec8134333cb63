import type { feasibilityChart } from "../../machines/feasibility.ts";
import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import type { Lease } from "../../machines/signals.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { Clearance } from "../geometry/clearance.ts";
import { brakeStep } from "../motion/brake.ts";
import type { Path } from "../motion/path.ts";
import { MotionQueue, type Splice } from "../motion/queue.ts";
import { MotionState } from "../motion/state.ts";
import { Tracker } from "../motion/tracker.ts";
import { brief, copyOf } from "../numbers.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { ProposalPacket, ReferencePacket, RulingPacket, Stamp } from "../packets.ts";
import { Job, type Work } from "../work.ts";
import { checkPath, type PathCheck } from "./check-path.ts";
import { VelocityFollower } from "./velocity-follower.ts";

/** A path that the gate refuses, and that makes under a tenth of its progress for this long, is blocked. */
const BLOCKED_AFTER_MS = 300;

type Ruling = Omit<RulingPacket, keyof Stamp | "proposal">;

/** Checks each proposal after the send, and on each tick turns the holder's motion into a step. */
export class FeasibilityOwner extends OwnerActor<typeof feasibilityChart> {
  private readonly queue: MotionQueue;
  private readonly tracker: Tracker;
  private readonly velocityFollower: VelocityFollower;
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
  private refusedSince: { readonly atMs: number; readonly progressMs: number } | null = null;

  constructor(context: OwnerContext) {
    super("feasibility", context);
    const { cell, skill, limits, bus } = context;
    this.queue = new MotionQueue(limits);
    this.tracker = new Tracker(limits);
    this.velocityFollower = new VelocityFollower(cell.model, limits);
    this.clearance = new Clearance(cell.model, skill.world, limits, { rest: cell.robot.rest });
    this.motion = new MotionState(limits.count);
    this.next = new Float64Array(limits.count);
    this.referenceVelocity = new Float64Array(limits.count);
    this.referenceAcceleration = new Float64Array(limits.count);
    this.card = skill.cards[0];
    this.onSignal("card.entered", ({ card }) => {
      this.card = skill.card(card.name);
    });
    this.onSignal("lease.granted", ({ lease }) => this.changeLease(lease));
    this.onSignal("lease.revoked", () => this.changeLease(null));
    this.onSignal("path.cleared", () => this.install?.());
    this.listen(bus.scene$, ({ touches, held }) => this.clearance.configure(touches, held));
    this.listen(bus.refusal$, (finding) => this.onRefusal(finding));
    this.listen(bus.withdrawal$, (stamp) => this.isHolder(stamp) && this.purge());
    this.listen(bus.proposal$, (proposal) => this.isHolder(proposal) && this.job.start(this.check(proposal)));
    this.listen(bus.reference$, (reference) => {
      if (this.isHolder(reference)) this.reference = reference;
    });
  }

  override shape(): void {
    const { bus, lease, queue } = this;
    if (!lease || this.snapshot.value === "BLOCKED") return;
    if (this.followSent) this.motion.copyFrom(this.context.sent);
    this.followSent = lease.mode === "position";
    const reference = this.reference?.cycle === bus.cycle ? this.reference : null;
    if (this.playing && !(queue.playing && bus.nowMs <= this.playing.expiresAt))
      this.finishPath(this.playing);
    const { playing } = this;
    const binding = playing ? queue.step(this.motion, bus.nowMs, this.next) : this.follow(reference);
    if (!this.followSent) this.motion.push(this.next);
    const next = copyOf(this.next);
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
      proposed: playing ? copyOf(queue.proposed) : reference && (reference.position ?? next),
      projected: playing ? copyOf(queue.projected) : reference && next,
      binding,
      playing: playing !== null,
      queueMs: playing ? queue.remainingMs(bus.nowMs) : 0,
      progressMs: queue.mark(),
    });
  }

  override work(budget: number): void {
    this.job.advance(budget);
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
    this.motion.copyFrom(this.context.sent);
    this.followSent = true;
    this.purge();
  }

  private purge(): void {
    this.job.cancel();
    this.queue.clear();
    this.playing = null;
    this.reference = null;
    this.referenceVelocity.fill(0);
    this.refusedSince = null;
  }

  private finishPath({ chunkId, observedAt, expiresAt }: ProposalPacket): void {
    this.playing = null;
    if (observedAt === null || !(this.queue.expired || this.queue.playing)) return;
    const bound = expiresAt - observedAt;
    const message = `${chunkId}: its last actions were dropped at the age limit of ${brief(bound)} ms.`;
    this.note({ code: "STALE_ACTION", value: this.bus.nowMs - observedAt, bound, message });
  }

  private onRefusal({ code, message, subject, value, bound }: Finding): void {
    this.followSent = true;
    const now = { atMs: this.bus.nowMs, progressMs: this.queue.mark() };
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
    const { blendWeight, maxBend } = this.card.chunks;
    const path = yield* queue.fit(proposal.route);
    const blended = proposal.blend && queue.blend(path, proposal.progressMs, blendWeight, motion);
    const bounds = { maxBend, toolSpeedMps: Math.min(proposal.toolSpeedMps, this.card.toolSpeedMps) };
    const checked = yield* checkPath(path, this.clearance, this.context.limits, bounds);
    if (!checked.refusal) yield* queue.retime(path);
    const ruling = checked.refusal
      ? rejection([checked.refusal])
      : this.splice(proposal, path, checked, blended);
    this.bus.ruling$.next(this.bus.packet("feasibility", { proposal: proposal.seq, ...ruling }));
  }

  /** Aligns the path with the last command and, if the chart clears it, swaps it in within the same tick. */
  private splice(proposal: ProposalPacket, path: Path, checked: PathCheck, blended: boolean): Ruling {
    if (this.followSent) this.motion.copyFrom(this.context.sent);
    const splice = this.queue.align(path, proposal.progressMs, this.motion);
    const findings = proposal.route.kind === "policy" ? this.objectionsAt(splice, proposal) : [];
    if (findings.length > 0) return rejection(findings);
    const binding = checked.binding ?? path.slowedBy;
    this.install = () => {
      this.queue.install(path, splice, proposal.expiresAt);
      this.playing = proposal;
    };
    this.send({ type: "path.checked", fit: checked.bentBy > 0 ? "bent" : binding ? "slowed" : "fits" });
    this.install = null;
    if (this.playing !== proposal) return rejection([{ code: "NO_PATH", message: "The arm is blocked." }]);
    const { skippedActions } = splice;
    const verdict = blended ? "blended" : skippedActions > 0 ? "trimmed" : "accepted";
    const startMs = this.queue.mark() - splice.place * path.stepMs;
    return { verdict, findings, skippedActions, startMs, bentBy: checked.bentBy, binding };
  }

  private objectionsAt(splice: Splice, { chunkId, expiresAt, mayTrim }: ProposalPacket): Finding[] {
    const { cell, limits } = this.context;
    const findings: Finding[] = [];
    const subject = limits.names[splice.gapJoint];
    const bound = this.card.chunks.maxSpliceGap + (cell.robot.joints[subject]?.sag ?? 0);
    if (splice.gap > bound) {
      const message = `${subject}: ${chunkId} is ${brief(splice.gap)} from the last command, the limit is ${brief(bound)}.`;
      findings.push({ code: "STATE_DIVERGED", subject, value: splice.gap, bound, message });
    }
    if (splice.liveActions === 0 || this.bus.nowMs >= expiresAt) {
      findings.push({
        code: "STALE_ACTION",
        value: 0,
        bound: 1,
        message: `${chunkId}: no live action is left.`,
      });
    } else if (splice.skippedActions > 0 && !mayTrim) {
      const message = `${chunkId}: ${splice.skippedActions} of its actions were already past.`;
      findings.push({ code: "LATE_CHUNK", value: splice.skippedActions, bound: 0, message });
    }
    return findings;
  }
}

function rejection(findings: readonly Finding[]): Ruling {
  return { verdict: "rejected", findings, skippedActions: 0, bentBy: 0, binding: null };
}
