import type { proposerChart } from "../../machines/proposer.ts";
import { type Finding, severityOf } from "../../machines/reasons.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { layoutOf } from "../contract/layout.ts";
import { EPISODE_CARDS } from "../episodes/cards.ts";
import type { ChunkEnvelope, PolicyIdentity } from "../inputs.ts";
import { asksWrench } from "../motion/demands.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { RequestPacket, StatePacket, StepPacket } from "../packets.ts";
import { checkIdentity } from "./admission.ts";
import { Asking } from "./asking.ts";
import { HandshakeRetry } from "./handshake-retry.ts";
import { Intake } from "./intake.ts";
import { Observer } from "./observer.ts";
import type { PlayingChunk } from "./playing-chunk.ts";

/** Asks the policy when the queue runs low, and passes what admission lets through on to feasibility. */
export class ProposerOwner extends OwnerActor<typeof proposerChart> {
  private readonly observer: Observer;
  private readonly intake: Intake;
  private readonly asking = new Asking();
  private readonly retry = new HandshakeRetry();
  private card: Card;
  private step: StepPacket | null = null;
  private purgesOnLoss = false;
  private playing: PlayingChunk | null = null;
  private interrupted = false;
  private runEnded = false;

  constructor(context: OwnerContext) {
    super("proposer", context);
    this.observer = new Observer(context);
    this.intake = new Intake(context, this.observer, this.asking, {
      card: () => this.card,
      isOpen: () => this.snapshot.matches("FEEDING"),
      admitted: (chunk, playing) => this.play(chunk, playing),
      refused: (findings) => this.refuse(findings),
      dropped: (findings) => this.drop(findings),
    });
    this.card = context.skill.cards[0];
    this.onInput("chunk", ({ envelope }) => this.intake.receive(envelope));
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
    this.listen(this.bus.ruling$, (ruling) => this.intake.hear(ruling));
    this.listen(this.bus.evidence$, ({ fact, truth }) => {
      if (fact === "touchConfirmed") this.observer.feel(truth === true);
      else if (fact === "gripped" && truth !== "unknown") this.observer.gripped = truth;
    });
  }

  override sense(state: StatePacket): void {
    this.observer.see(state);
  }

  override work(budget: number): void {
    this.intake.admitNextWaiting();
    const { value } = this.snapshot;
    if (typeof value !== "string") this.feed(value.FEEDING, budget);
    else if (value === "DEGRADED") this.retryHandshake();
    else if (value === "DRAINING" && (this.purgesOnLoss || this.hasDrained()))
      this.send({ type: "queue.dry" });
  }

  /** A hold keeps the arm where it is, so the wrench must be let go before the lease is. */
  private hasDrained(): boolean {
    return this.step?.playing === false && !asksWrench(this.step.demand);
  }

  private feed(state: "stocked" | "asking", budget: number): void {
    this.intake.job.advance(budget);
    if (this.intake.isChecking) return;
    const { asking, card, step } = this;
    const { nowMs } = this.bus;
    const finding = asking.findSilence(nowMs, this.context.cell.policy.replyTimeoutMs);
    if (finding) this.send({ type: "link.lost", finding });
    else if (state === "asking") {
      if (asking.isOverdue(nowMs, card)) this.send({ type: "reply.overdue" });
    } else if (step && !this.intake.offered) {
      // With no step, none yet tells of the chunk that was just admitted.
      if (asking.queueIsLow(nowMs, card, step, this.observer.state?.still === true))
        this.send({ type: "queue.low" });
    }
  }

  private retryHandshake(): void {
    const needsPolicy = this.context.skill.cards.some((card) => card.usesPolicy);
    if (needsPolicy && this.retry.takeTurn(this.bus.nowMs)) this.send({ type: "handshake.overdue" });
  }

  private greet(identity: PolicyIdentity): void {
    const { cell, skill } = this.context;
    const [finding] = checkIdentity(identity, skill.version, cell, skill);
    if (!finding) this.retry.succeeded();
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
    if (step.source === "feasibility" && this.card.mode !== "position") this.observer.reference = step.next;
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
    this.intake.endEpoch();
    this.observer.reference = this.step = this.playing = null;
    this.asking.forget();
  }

  private play(chunk: ChunkEnvelope, playing: PlayingChunk | null): void {
    this.playing = playing;
    this.asking.refusal = null;
    this.step = null;
    this.purgesOnLoss = chunk.fallbackId === "purge";
    this.send({ type: "chunk.admitted" });
  }

  /** The chart decides whether the robot must stop for a refused chunk. */
  private refuse(findings: readonly Finding[]): void {
    const { step, intake } = this;
    const worst = findings.reduce((a, b) => (severityOf(b.code) > severityOf(a.code) ? b : a));
    for (const finding of findings) if (finding !== worst) this.note(finding);
    this.asking.refusal = worst.code;
    const actionsRemain = step === null || step.playing || intake.isChecking || intake.offered;
    this.send({ type: "chunk.refused", finding: worst, actionsRemain });
  }

  private drop(findings: readonly Finding[]): void {
    // A chunk that the end of the run overtook is nobody's fault.
    if (!this.runEnded) for (const finding of findings) this.note(finding);
  }
}
