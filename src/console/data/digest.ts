import { setImmediate } from "node:timers/promises";
import type { Topic } from "../../../actors/packets.ts";
import { FaultHistory } from "../../record/explain/fault-history.ts";
import { type MissionStep, stepOf } from "../../record/explain/mission-steps.ts";
import type { Message } from "../../record/format/layout.ts";
import type { ChunkPlace } from "../../record/read/chunk-table.ts";
import { type FirstPermit, permitIn } from "./bringup.ts";
import { type ChunkStore, isShort } from "./chunk-store.ts";
import { Overview } from "./overview.ts";
import { Recall } from "./recall.ts";
import { Sampler } from "./sampler.ts";
import { Timeline } from "./timeline.ts";

const TICK_TOPICS: readonly Topic[] = ["state", "command", "contact", "input"];
const MOST_STEPS = 1000;

/**
 * What is kept of the whole record. A long one is read in the background, in two passes: first the events,
 * which are few and give the cause and the charts' states, and then the ticks.
 */
export class Digest {
  readonly history = new FaultHistory();
  readonly timeline = new Timeline();
  readonly overview: Overview;
  readonly recall: Recall;
  /** A mission's newest. */
  readonly steps: MissionStep[] = [];
  firstPermit: FirstPermit | null = null;
  private readonly sampler: Sampler;
  private readonly eventTopics: readonly Topic[];
  private readonly hasEvents: (place: ChunkPlace) => boolean;
  /** How many chunks each pass has read. */
  private eventsRead = 0;
  private ticksRead = 0;
  private isBehind = false;
  private isStopped = false;
  /** What ended the background's reading. */
  private failure: unknown = null;

  constructor(private readonly store: ChunkStore) {
    this.overview = new Overview(store.cell.limits.joints);
    this.sampler = new Sampler(store.cell, store.skill, this.overview);
    this.recall = new Recall(store);
    this.eventTopics = [
      "reason",
      "chunk",
      ...this.recall.topics,
      ...(store.header.supervision ? (["input"] as const) : []),
    ];
    this.hasEvents = store.holding(this.eventTopics);
  }

  get share(): number {
    const { length } = this.store.table.places;
    return length === 0 ? 1 : (this.eventsRead + 4 * this.ticksRead) / (5 * length);
  }

  get hasAllEvents(): boolean {
    return this.eventsRead === this.store.table.places.length;
  }

  /** Takes in what the file has gained: at once if that is little, as it is in a live run. */
  catchUp(): void {
    if (this.failure) throw this.failure;
    const { table } = this.store;
    table.refresh();
    if (this.isBehind) return;
    const unread = table.places.slice(this.ticksRead);
    if (!isShort(unread)) {
      this.readInBackground().catch((error) => {
        this.failure = error;
      });
      return;
    }
    for (const place of unread) {
      const messages = this.store.load(place);
      this.addEvents(place, messages);
      this.addTicks(messages);
    }
  }

  stop(): void {
    this.isStopped = true;
  }

  private async readInBackground(): Promise<void> {
    const { store } = this;
    const { places } = store.table;
    this.isBehind = true;
    while (this.ticksRead < places.length) {
      await setImmediate();
      if (this.isStopped) return;
      const place = places[this.eventsRead];
      if (!place) this.addTicks(store.skim(places[this.ticksRead], TICK_TOPICS));
      else this.addEvents(place, this.hasEvents(place) ? store.skim(place, this.eventTopics) : []);
    }
    this.isBehind = false;
  }

  private addEvents(place: ChunkPlace, messages: readonly Message[]): void {
    this.recall.note(place, messages);
    for (const message of messages) {
      const { topic, packet } = message;
      this.timeline.addEvent(message);
      if (topic === "reason") this.history.addReason(packet);
      if (topic === "input") this.firstPermit ??= permitIn(packet);
      if (topic !== "transition") continue;
      this.history.addTransition(packet);
      if (packet.machine === "task" && this.store.skill.isMission) this.steps.push(stepOf(packet));
    }
    this.steps.splice(0, this.steps.length - MOST_STEPS);
    // Only a chunk that could be read has times to trust.
    if (messages.length > 0 || !this.hasEvents(place)) this.timeline.phases.extendTo(place.endMs);
    this.eventsRead++;
  }

  private addTicks(messages: readonly Message[]): void {
    for (const message of messages) {
      this.sampler.add(message);
      if (message.topic === "command") this.timeline.addCommand(message.packet);
    }
    this.sampler.flush();
    this.ticksRead++;
  }
}
