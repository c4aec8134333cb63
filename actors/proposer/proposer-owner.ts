import type { proposerChart } from "../../machines/proposer.ts";
import { type Finding, severityOf } from "../../machines/reasons.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { layoutOf } from "../contract/layout.ts";
import { EPISODE_CARDS } from "../episodes/cards.ts";
import type { ChunkEnvelope, PolicyIdentity } from "../inputs.ts";
import type { Route } from "../motion/route.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { RequestPacket, RulingPacket, StatePacket, StepPacket, Verdict } from "../packets.ts";
import { Job, type Work } from "../work.ts";
import { ActionDecoder } from "./action-decoder.ts";
import { checkEnvelope, checkIdentity, expiryOf, type Present } from "./admission.ts";
import { Asking } from "./asking.ts";
import { Observer } from "./observer.ts";
import { PlayingChunk } from "./playing-chunk.ts";
import { SeenChunks } from "./seen-chunks.ts";

const MAX_BACKLOG = 8;
const FIRST_RETRY_MS = 50;
/** Short enough that motion is back within a second of the server. */
const LONGEST_RETRY_MS = 400;
/** A grip settles for about this long after the gripper's command has stopped. */
const GRIP_SETTLES_MS = 500;

/** A chunk that is admitted, and waits for feasibility's ruling. */
interface Pending {
  readonly chunk: ChunkEnvelope;
  proposal: number;
  route?: Route;
}

/** Asks the policy when the queue runs low, and passes what admission lets through on to feasibility. */
export class ProposerOwner extends OwnerActor<typeof proposerChart> {
  private readonly observer: Observer;
  private readonly decoder: ActionDecoder;
  private readonly asking = new Asking();
  private readonly seen = new SeenChunks();
  private readonly job = new Job();
  private card: Card;
  private step: StepPacket | null = null;
  private pending: Pending | null = null;
  private readonly backlog: (readonly [ChunkEnvelope, "new" | Finding])[] = [];
  private sequence = -1;
  private purgesOnLoss = false;
  private playing: PlayingChunk | null = null;
  private offered = false;
  private interrupted = false;
  private runEnded = false;
  private retryAtMs = 0;
  private retryMs = FIRST_RETRY_MS;

  constructor(context: OwnerContext) {
    super("proposer", context);
    this.observer = new Observer(context);
    this.decoder = new ActionDecoder(context.cell, context.skill.cards);
    this.card = context.skill.cards[0];
    this.onInput("chunk", ({ envelope }) => this.receive(envelope));
    this.onInput("sighting", ({ sighting }) => this.observer.sightings.add(sighting));
    this.onInput("frame", (frame) => this.observer.frames.add(frame, this.bus.nowMs));
    this.onInput("policy.ready", ({ identity }) => this.greet(identity));
    this.onInput("policy.lost", ({ code, message }) =>
      this.send({ type: "link.lost", finding: { code, message } }),
    );
    this.onSignal("policy.ask", () => this.ask());
    this.onSignal("lease.revoked", () => this.endEpoch());
    this.onSignal("card.entered", ({ card }) => {
      this.card = context.skill.card(card.name);
      this.interrupted = card.name === EPISODE_CARDS.cut;
    });
    this.onSignal("run.end", () => {
      this.runEnded = true;
    });
    this.onSignal("task.suspend", () => {
      this.interrupted = true;
    });
    this.listen(this.bus.step$, (step) => this.watchQueue(step));
    this.listen(this.bus.ruling$, (ruling) => {
      if (ruling.proposal === this.pending?.proposal) this.settle(this.pending.chunk, ruling);
    });
    this.listen(this.bus.evidence$, ({ fact, truth }) => {
      if (fact === "touchConfirmed") this.observer.feel(truth === true);
      else if (fact === "gripped" && truth !== "unknown") this.observer.gripped = truth;
    });
  }

  override sense(state: StatePacket): void {
    this.observer.see(state);
  }

  override work(budget: number): void {
    const waiting = this.pending ? undefined : this.backlog.shift();
    if (waiting) this.admit(...waiting);
    const { value } = this.snapshot;
    if (typeof value !== "string") this.feed(value.FEEDING, budget);
    else if (value === "DEGRADED") this.retryHandshake();
    else if (value === "DRAINING" && (this.purgesOnLoss || this.step?.playing === false)) {
      this.send({ type: "queue.dry" });
    }
  }

  private feed(state: "stocked" | "asking", budget: number): void {
    this.job.advance(budget);
    if (this.pending) return;
    const { asking, card, step } = this;
    const { nowMs } = this.bus;
    const finding = asking.findSilence(nowMs, this.context.cell.policy.replyTimeoutMs);
    if (finding) this.send({ type: "link.lost", finding });
    else if (state === "asking") {
      if (asking.isOverdue(nowMs, card)) this.send({ type: "reply.overdue" });
    } else if (step && !this.offered) {
      // With no step, none yet tells of the chunk that was just admitted.
      if (asking.queueIsLow(nowMs, card, step, this.observer.state?.still === true))
        this.send({ type: "queue.low" });
    }
  }

  private retryHandshake(): void {
    if (this.bus.nowMs < this.retryAtMs || !this.context.skill.cards.some((card) => card.usesPolicy)) return;
    this.retryAtMs = this.bus.nowMs + this.retryMs;
    this.retryMs = Math.min(2 * this.retryMs, LONGEST_RETRY_MS);
    this.send({ type: "handshake.overdue" });
  }

  private greet(identity: PolicyIdentity): void {
    const { cell, skill } = this.context;
    const [finding] = checkIdentity(identity, skill.version, cell, skill);
    if (!finding) this.retryMs = FIRST_RETRY_MS;
    this.send(finding ? { type: "link.lost", finding } : { type: "link.ready" });
  }

  private ask(): void {
    const { bus, observer } = this;
    if (!observer.state) return;
    this.asking.asked(bus.nowMs);
    const progressMs = this.step?.progressMs ?? 0;
    bus.request$.next(
      observer.request(observer.state, this.card, progressMs, this.committed(observer.state)),
    );
  }

  private committed({ q }: StatePacket): RequestPacket["committed"] {
    const { card, step, playing } = this;
    const { cell } = this.context;
    if (!cell.observation.committed || card.offer) return null;
    const actions =
      playing && step?.playing ? playing.committed(layoutOf(cell, card.actions), step.progressMs, q) : [];
    return {
      actions,
      delaySteps: Math.min(actions.length, this.asking.watermark.delaySteps(card.actions.rateHz)),
    };
  }

  private watchQueue(step: StepPacket): void {
    const ranDry = this.step?.playing === true && !step.playing;
    this.step = step;
    if (!ranDry || this.card.offer || this.card.chunks.synchronous || !this.snapshot.matches("FEEDING"))
      return;
    this.note(this.asking.explainDryQueue(this.bus.nowMs));
  }

  private endEpoch(): void {
    if (this.interrupted && this.step?.chunkId) {
      const value = this.playing?.actionsLeft(this.step.progressMs) ?? 0;
      const message = `${this.step.chunkId}: about ${value} actions were discarded.`;
      this.note({ code: "QUEUE_PURGED", subject: this.step.chunkId, value, message });
    }
    if (this.pending) {
      const { chunk } = this.pending;
      const message = `${chunk.chunkId}: epoch ${chunk.queueEpoch} ended while it was being checked.`;
      this.drop(chunk, [{ code: "OLD_QUEUE_EPOCH", message }]);
    }
    this.job.cancel();
    this.pending = this.step = this.playing = null;
    this.sequence = -1;
    this.offered = false;
    this.asking.forget();
  }

  private present(chunk: ChunkEnvelope): Present {
    const { touchChangedAtMs, gripped, gripperMovedAtMs } = this.observer;
    return {
      nowMs: this.bus.nowMs,
      card: this.card,
      epoch: this.snapshot.matches("FEEDING") ? this.bus.epoch : null,
      latestEpoch: this.bus.epoch,
      sequence: this.sequence,
      touchChangedAtMs,
      gripped,
      gripperMoved: gripperMovedAtMs > chunk.observedAt - GRIP_SETTLES_MS,
    };
  }

  private receive(chunk: ChunkEnvelope): void {
    const novelty = this.seen.add(chunk);
    // A repeat takes no place in the backlog, where it would delay or crowd out a new chunk.
    if (novelty === "repeat") this.publish(chunk, "ignored", []);
    else if (!this.pending && this.backlog.length === 0) this.admit(chunk, novelty);
    else if (this.backlog.length < MAX_BACKLOG) this.backlog.push([chunk, novelty]);
    else {
      const message = `${chunk.chunkId} came while ${MAX_BACKLOG} chunks were waiting to be checked.`;
      this.drop(chunk, [{ code: "INPUT_OVERFLOW", value: MAX_BACKLOG + 1, bound: MAX_BACKLOG, message }]);
    }
  }

  private admit(chunk: ChunkEnvelope, novelty: "new" | Finding): void {
    const { cell, skill } = this.context;
    const present = this.present(chunk);
    // The numbers mean what they meant on the card that asked for them.
    const asker = skill.cards.find(({ name }) => name === chunk.phase) ?? this.card;
    const isLive = chunk.queueEpoch === present.epoch;
    const findings = [
      ...(novelty === "new" ? [] : [novelty]),
      ...this.decoder.check(chunk, isLive ? this.card : asker, this.observer.commandedFor(chunk)),
      ...checkEnvelope(chunk, present, cell, skill),
    ];
    if (!isLive) {
      this.drop(chunk, findings);
      return;
    }
    this.asking.answered(chunk.receivedAt - chunk.observedAt);
    if (findings.length > 0) {
      this.refuse(chunk, findings);
      return;
    }
    this.sequence = chunk.sequence;
    this.pending = { chunk, proposal: -1 };
    this.job.start(this.card.offer ? this.offer(chunk) : this.propose(this.pending));
  }

  private *offer(chunk: ChunkEnvelope): Work<void> {
    const poses = this.decoder.poses(chunk);
    yield poses.length;
    this.offered = true;
    this.settle(chunk, { verdict: "accepted", findings: [], skippedActions: 0 });
    this.bus.offer$.next(this.bus.packet("proposer", { poses }, chunk.observedAt));
  }

  private *propose(pending: Pending): Work<void> {
    const { card, bus } = this;
    const { chunk } = pending;
    const route = yield* this.decoder.route(
      chunk,
      card,
      this.observer.commandedFor(chunk),
      this.context.sent.position,
    );
    if (Array.isArray(route))
      return this.settle(chunk, { verdict: "rejected", findings: route, skippedActions: 0 });
    const expiresAt = expiryOf(chunk, card);
    this.asking.chunkMs = Math.min(route.count * route.stepMs, expiresAt - chunk.observedAt);
    const proposal = bus.packet(
      "proposer",
      {
        epoch: chunk.queueEpoch,
        chunkId: chunk.chunkId,
        observedAt: chunk.observedAt,
        expiresAt,
        route,
        progressMs: chunk.fingerprint.progressMs,
        blend: card.chunks.merge === "blend" && chunk.replacement !== "replace",
        mayTrim: card.chunks.late === "trim",
        toolSpeedMps: card.toolSpeedMps,
      },
      chunk.observedAt,
    );
    pending.proposal = proposal.seq;
    pending.route = route;
    bus.proposal$.next(proposal);
  }

  private settle(
    chunk: ChunkEnvelope,
    ruling: Pick<RulingPacket, "verdict" | "findings" | "skippedActions" | "startMs">,
  ): void {
    const route = this.pending?.route;
    this.pending = null;
    if (ruling.verdict === "rejected") {
      this.refuse(chunk, ruling.findings);
      return;
    }
    this.playing = route ? new PlayingChunk(chunk, route, ruling.startMs ?? 0) : null;
    this.step = null;
    this.purgesOnLoss = chunk.fallbackId === "purge";
    this.publish(chunk, ruling.verdict, [], ruling);
    this.send({ type: "chunk.admitted" });
  }

  /** A chunk of the live epoch. The chart decides whether the robot must stop for it. */
  private refuse(chunk: ChunkEnvelope, findings: readonly Finding[]): void {
    const worst = findings.reduce((a, b) => (severityOf(b.code) > severityOf(a.code) ? b : a));
    this.publish(chunk, "rejected", findings);
    for (const finding of findings) if (finding !== worst) this.note(finding);
    const actionsRemain = this.step === null || this.step.playing || this.pending !== null || this.offered;
    this.send({ type: "chunk.refused", finding: worst, actionsRemain });
  }

  private drop(chunk: ChunkEnvelope, findings: readonly Finding[]): void {
    this.publish(chunk, "rejected", findings);
    // A chunk that the end of the run overtook is nobody's fault.
    if (!this.runEnded) for (const finding of findings) this.note(finding);
  }

  private publish(
    chunk: ChunkEnvelope,
    verdict: Verdict,
    findings: readonly Finding[],
    ruling: Partial<RulingPacket> = {},
  ): void {
    const { inferenceStartAt: start, inferenceEndAt: end } = chunk;
    this.bus.chunk$.next(
      this.bus.packet(
        "proposer",
        {
          chunkId: chunk.chunkId,
          card: this.bus.card,
          requestCycle: chunk.requestCycle,
          verdict,
          reasons: [...new Set(findings.map(({ code }) => code))],
          findings,
          latencyMs: chunk.receivedAt - chunk.observedAt,
          inferenceMs: start === null || end === null ? null : end - start,
          skippedActions: ruling.skippedActions ?? 0,
          bentBy: ruling.bentBy ?? 0,
          binding: ruling.binding ?? null,
        },
        chunk.observedAt,
      ),
    );
  }
}
