import type { Skill } from "../../actors/cell/resolve-skill.ts";
import type * as packets from "../../actors/packets.ts";
import { isRecovery, responseEntered } from "./fallback-edges.ts";
import { type CardFigures, CardTally } from "./figures/card-tally.ts";
import { ChunkTracker } from "./figures/chunk-tracker.ts";

export type { CardFigures };

export interface FiguresSummary {
  readonly ticks: number;
  readonly timeMs: number;
  /** In the order in which they first came. */
  readonly cards: readonly CardFigures[];
}

/** Something that a later command answers. */
interface Demand {
  readonly atMs: number;
  readonly tally: CardTally;
}

/** A run's figures, gathered from its packets in bounded memory. */
export class Figures {
  /** How often each code came in a `reason` packet. */
  readonly reasons: Record<string, number> = {};
  private readonly tallies = new Map<string | null, CardTally>();
  private readonly chunks = new ChunkTracker((card, journey) => this.tallyOf(card).stageTimes.add(journey));
  /** The longest gap between two ticks that is at most one period late. */
  private readonly maxGapMs: number;
  /** Of the last command. Packets that name no card count for it. */
  private card: string | null = null;
  private tally: CardTally | null = null;
  private holder: packets.CommandPacket["holder"] = "NONE";
  private ticks = 0;
  private lastTickMs = 0;
  /** A receive-only run has states and no commands. */
  private lastStateMs = 0;
  private fault: Demand | null = null;
  private responded = false;
  private takeover: Demand | null = null;

  /** `isGripper` marks the joints to leave out of the projection distance. */
  constructor(
    private readonly skill: Skill,
    rateHz: number,
    private readonly isGripper: readonly boolean[] = [],
  ) {
    this.maxGapMs = 2000 / rateHz;
  }

  write<Name extends packets.Topic>(topic: Name, packet: packets.Topics[Name]): void {
    if (topic === "state") this.onState(packet as packets.StatePacket);
    else if (topic === "command") this.onCommand(packet as packets.CommandPacket);
    else if (topic === "contact") this.tally?.contact.add(packet as packets.ContactPacket);
    else if (topic === "chunk") this.onChunk(packet as packets.ChunkPacket);
    else if (topic === "reason") this.onReason(packet as packets.ReasonPacket);
    else if (topic === "transition") this.onTransition(packet as packets.TransitionPacket);
    else if (topic === "input") this.onInput(packet as packets.InputPacket);
  }

  summary(): FiguresSummary {
    const cards = Array.from(this.tallies.values(), (tally) => tally.figures());
    return { ticks: this.ticks, timeMs: this.ticks > 0 ? this.lastTickMs : this.lastStateMs, cards };
  }

  private onState(state: packets.StatePacket): void {
    this.lastStateMs = state.t;
    this.tally?.addState(state);
  }

  private onCommand(command: packets.CommandPacket): void {
    if (this.tally !== null) {
      const gapMs = command.t - this.lastTickMs;
      this.tally.timeMs += gapMs;
      if (gapMs > this.maxGapMs) this.tally.missedDeadlines++;
    }
    if (this.tally === null || command.card !== this.card) this.tally = this.tallyOf(command.card);
    this.card = command.card;
    this.holder = command.holder;
    this.lastTickMs = command.t;
    this.ticks++;
    this.tally.addCommand(command);
    this.chunks.onCommand(command);
    this.answerDemands(command);
  }

  private answerDemands(command: packets.CommandPacket): void {
    const { fault, takeover } = this;
    if (fault !== null && this.responded) fault.tally.fallbackLatencyMs.add(command.t - fault.atMs);
    this.fault = null;
    this.responded = false;
    if (takeover !== null && command.holder === "human") {
      takeover.tally.takeoverLatencyMs.add(command.t - takeover.atMs);
      this.takeover = null;
    }
  }

  private onChunk(chunk: packets.ChunkPacket): void {
    this.tallyOf(chunk.card).addChunk(chunk);
    this.chunks.onVerdict(chunk);
  }

  private onReason({ code, response, card, eventT }: packets.ReasonPacket): void {
    this.reasons[code] = (this.reasons[code] ?? 0) + 1;
    if (response !== null) this.fault ??= { atMs: eventT, tally: this.tallyOf(card) };
  }

  private onTransition(transition: packets.TransitionPacket): void {
    if (responseEntered(transition)) this.responded = true;
    if (!isRecovery(transition)) return;
    this.tallyOf(this.card).recoveries++;
    // A takeover that was refused must not be timed against a later one.
    this.takeover = null;
  }

  private onInput({ input, t, eventT }: packets.InputPacket): void {
    if (input.type === "chunk") this.chunks.onArrival(input.envelope, t);
    if (input.type === "human" && input.request.action === "takeover" && this.holder !== "human") {
      this.takeover ??= { atMs: eventT, tally: this.tallyOf(this.card) };
    }
  }

  private tallyOf(name: string | null): CardTally {
    const tally =
      this.tallies.get(name) ?? new CardTally(name === null ? null : this.skill.card(name), this.isGripper);
    this.tallies.set(name, tally);
    return tally;
  }
}
