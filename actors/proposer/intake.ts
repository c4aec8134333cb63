import type { Finding } from "../../machines/reasons.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { ChunkEnvelope } from "../inputs.ts";
import type { Route } from "../motion/route.ts";
import type { OwnerContext } from "../owner.ts";
import type { RulingPacket } from "../packets.ts";
import { Job, type Work } from "../work.ts";
import { ActionDecoder } from "./action-decoder.ts";
import { checkEnvelope, type Present } from "./admission.ts";
import type { Asking } from "./asking.ts";
import { proposalOf, verdictOn } from "./chunk-packets.ts";
import type { Observer } from "./observer.ts";
import { PlayingChunk } from "./playing-chunk.ts";
import { SeenChunks } from "./seen-chunks.ts";

const MAX_BACKLOG = 8;
/** A grip settles for about this long after the gripper's command has stopped. */
const GRIP_SETTLES_MS = 500;

/** A chunk that is admitted, and waits for feasibility's ruling. */
interface Pending {
  readonly chunk: ChunkEnvelope;
  proposal: number;
  route?: Route;
}

/** What the intake needs of the proposer, and tells it once a chunk's verdict is published. */
export interface IntakeOwner {
  card(): Card;
  isOpen(): boolean;
  /** `playing` is null for an offer. */
  admitted(chunk: ChunkEnvelope, playing: PlayingChunk | null): void;
  /** A chunk of the live epoch. */
  refused(findings: readonly Finding[]): void;
  /** A chunk that the robot need not stop for. */
  dropped(findings: readonly Finding[]): void;
}

/** Takes chunks one at a time through admission and on to feasibility, and gives each its verdict. */
export class Intake {
  /** Whether this epoch has had its offer. */
  offered = false;
  readonly job = new Job();
  private readonly decoder: ActionDecoder;
  private readonly seen = new SeenChunks();
  private readonly backlog: (readonly [ChunkEnvelope, "new" | Finding])[] = [];
  private pending: Pending | null = null;
  private sequence = -1;

  constructor(
    private readonly context: OwnerContext,
    private readonly observer: Observer,
    private readonly asking: Asking,
    private readonly owner: IntakeOwner,
  ) {
    this.decoder = new ActionDecoder(context.cell, context.skill.cards);
  }

  get isChecking(): boolean {
    return this.pending !== null;
  }

  receive(chunk: ChunkEnvelope): void {
    const { bus } = this.context;
    const novelty = this.seen.add(chunk);
    // A repeat takes no place in the backlog, where it would delay or crowd out a new chunk.
    if (novelty === "repeat") bus.chunk$.next(verdictOn(bus, chunk, "ignored", []));
    else if (!this.pending && this.backlog.length === 0) this.admit(chunk, novelty);
    else if (this.backlog.length < MAX_BACKLOG) this.backlog.push([chunk, novelty]);
    else {
      const message = `${chunk.chunkId} came while ${MAX_BACKLOG} chunks were waiting to be checked.`;
      const finding: Finding = {
        code: "INPUT_OVERFLOW",
        value: MAX_BACKLOG + 1,
        bound: MAX_BACKLOG,
        message,
      };
      this.reject(chunk, [finding], "dropped");
    }
  }

  admitNextWaiting(): void {
    const waiting = this.pending ? undefined : this.backlog.shift();
    if (waiting) this.admit(...waiting);
  }

  hear(ruling: RulingPacket): void {
    if (ruling.proposal === this.pending?.proposal) this.settle(this.pending.chunk, ruling);
  }

  endEpoch(): void {
    if (this.pending) {
      const { chunk } = this.pending;
      const message = `${chunk.chunkId}: epoch ${chunk.queueEpoch} ended while it was being checked.`;
      this.reject(chunk, [{ code: "OLD_QUEUE_EPOCH", message }], "dropped");
    }
    this.job.cancel();
    this.pending = null;
    this.sequence = -1;
    this.offered = false;
  }

  private present(chunk: ChunkEnvelope): Present {
    const { nowMs, epoch } = this.context.bus;
    const { touchChangedAtMs, gripped, gripperMovedAtMs } = this.observer;
    return {
      nowMs,
      card: this.owner.card(),
      epoch: this.owner.isOpen() ? epoch : null,
      latestEpoch: epoch,
      sequence: this.sequence,
      touchChangedAtMs,
      gripped,
      gripperMoved: gripperMovedAtMs > chunk.observedAt - GRIP_SETTLES_MS,
    };
  }

  private admit(chunk: ChunkEnvelope, novelty: "new" | Finding): void {
    const { cell, skill } = this.context;
    const present = this.present(chunk);
    const { card } = present;
    // The numbers mean what they meant on the card that asked for them.
    const asker = skill.cards.find(({ name }) => name === chunk.phase) ?? card;
    const isLive = chunk.queueEpoch === present.epoch;
    const findings = [
      ...(novelty === "new" ? [] : [novelty]),
      ...this.decoder.check(chunk, isLive ? card : asker, this.observer.commandedFor(chunk)),
      ...checkEnvelope(chunk, present, cell, skill),
    ];
    if (isLive) this.asking.answered(chunk.receivedAt - chunk.observedAt);
    if (!isLive || findings.length > 0) {
      this.reject(chunk, findings, isLive ? "refused" : "dropped");
      return;
    }
    this.sequence = chunk.sequence;
    this.pending = { chunk, proposal: -1 };
    this.job.start(card.offer ? this.offer(chunk) : this.propose(this.pending, card));
  }

  private *offer(chunk: ChunkEnvelope): Work<void> {
    const { bus } = this.context;
    const poses = this.decoder.poses(chunk);
    yield poses.length;
    this.offered = true;
    this.settle(chunk, { verdict: "accepted", findings: [] });
    bus.offer$.next(bus.packet("proposer", { poses }, chunk.observedAt));
  }

  private *propose(pending: Pending, card: Card): Work<void> {
    const { observer } = this;
    const { bus } = this.context;
    const { chunk } = pending;
    const route = yield* this.decoder.route(chunk, card, observer.commandedFor(chunk), observer.commanded);
    if (Array.isArray(route)) return this.settle(chunk, { verdict: "rejected", findings: route });
    const proposal = proposalOf(bus, chunk, card, route);
    this.asking.chunkMs = Math.min(route.count * route.stepMs, proposal.expiresAt - chunk.observedAt);
    pending.proposal = proposal.seq;
    pending.route = route;
    bus.proposal$.next(proposal);
  }

  private settle(
    chunk: ChunkEnvelope,
    ruling: Pick<RulingPacket, "verdict" | "findings"> & Partial<RulingPacket>,
  ): void {
    const { bus } = this.context;
    const route = this.pending?.route;
    this.pending = null;
    if (ruling.verdict === "rejected") {
      this.reject(chunk, ruling.findings, "refused");
      return;
    }
    bus.chunk$.next(verdictOn(bus, chunk, ruling.verdict, [], ruling));
    this.owner.admitted(chunk, route ? new PlayingChunk(chunk, route, ruling.startMs ?? 0) : null);
  }

  private reject(chunk: ChunkEnvelope, findings: readonly Finding[], how: "refused" | "dropped"): void {
    const { bus } = this.context;
    bus.chunk$.next(verdictOn(bus, chunk, "rejected", findings));
    this.owner[how](findings);
  }
}
