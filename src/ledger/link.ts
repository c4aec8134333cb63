import { randomUUID } from "node:crypto";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Core } from "../../actors/core.ts";
import type { StepNews } from "../../actors/mission/intents.ts";
import type { CommandPacket } from "../../actors/packets.ts";
import { InputError, messageOf } from "../errors.ts";
import type { Inbox } from "../runtime/inbox.ts";
import type { Summary } from "../runtime/summary.ts";
import { type Entry, type EntryBody, stamped } from "./entries.ts";
import { inTime, type Ledger } from "./ledger.ts";
import { isUnfinished, type LedgerReport, type MissionReport, missionOf } from "./mission.ts";
import { describeIntent, routeOf } from "./route.ts";

function describeInterruption({ steps }: MissionReport): string {
  const last = steps.at(-1);
  if (!last) return "A mission was interrupted before its first step.";
  const known = last.result
    ? `ended as ${last.result}`
    : `was ${last.accepted ? "accepted" : "intended"}, and has no result`;
  return `A mission is unfinished. Its last step, ${last.card} (${last.intended}), ${known}.`;
}

/** Between a mission's core and its ledger. With no ledger, an intent counts as durable at once. */
export class LedgerLink {
  /** The write in progress. It never rejects. */
  busy: Promise<void> | null = null;
  /** The ledger holds a mission that a person must see to, so this run may do nothing. */
  isBarred = false;
  /** Of the step in force. */
  key: string | null = null;
  private ledger: Ledger | null = null;
  private entries: Entry[] = [];
  private keyPrefix = `${randomUUID()}.1`;
  private waiting: StepNews[] = [];
  private failure: string | null = null;
  private hasBegun = false;

  constructor(
    private readonly cell: Cell,
    private readonly core: Core,
    private readonly inbox: Inbox,
  ) {
    core.bus.intent$.subscribe((news) => this.hear(news));
  }

  get report(): LedgerReport | null {
    return this.ledger && { file: this.ledger.file, mission: missionOf(this.entries) };
  }

  /** Takes up what the ledger holds: nothing unfinished, a mission cleared to resume, or one that bars the run. */
  async begin(ledger: Ledger): Promise<void> {
    this.ledger = ledger;
    const found = missionOf(ledger.entries);
    if (!found || !isUnfinished(found)) return this.beginMission(ledger);
    this.entries = [...ledger.entries];
    const last = ledger.entries.at(-1);
    if (last?.kind === "cleared") return this.resume(ledger, found, last);
    this.isBarred = true;
    this.inbox.put({
      type: "mission.interrupted",
      message: describeInterruption(found),
    });
  }

  /** The key is added here, outside the core, so that a run's commands do not depend on its mission's id. */
  keyed(command: CommandPacket | null): CommandPacket | null {
    const { key } = this;
    return command?.offer && key ? { ...command, offer: { ...command.offer, key } } : command;
  }

  /** After a tick's command has gone: starts to write what the tick has announced, and waits for nothing. */
  flush(): void {
    if (this.waiting.length === 0 || this.busy || this.failure || this.isBarred) return;
    const news = this.waiting.splice(0);
    if (this.ledger) this.busy = this.writeNews(this.ledger, news);
    else this.confirm(news);
  }

  /** Writes how the run ended, and lets the ledger go. Gives why the ledger is not whole, if it is not. */
  async close(ending: Pick<Summary, "outcome" | "cause">): Promise<string | null> {
    const { ledger } = this;
    if (!ledger) return null;
    await this.busy;
    const last = [...this.waiting.splice(0).map((news) => this.entryOf(news)), this.lastEntry(ending)];
    if (this.hasBegun && !this.failure) await this.write(ledger, last).catch((error) => this.fail(error));
    await inTime(ledger.file, ledger.close()).catch(() => undefined);
    return this.failure;
  }

  private async beginMission(ledger: Ledger): Promise<void> {
    const { skill } = this.core;
    const { name: cell, hash: cellHash } = this.cell;
    const mission = randomUUID();
    this.keyPrefix = `${mission}.1`;
    await this.write(ledger, [
      { kind: "begun", mission, cell, cellHash, skill: skill.name, route: routeOf(skill) },
    ]);
    this.hasBegun = true;
  }

  private async resume(
    ledger: Ledger,
    found: MissionReport,
    { card, object }: Entry & { kind: "cleared" },
  ): Promise<void> {
    if (found.cellHash !== this.cell.hash || found.skill !== this.core.skill.name)
      throw new InputError(
        `${ledger.file}: the mission to resume is skill "${found.skill}" of cell "${found.cell}" as it was then, and this run differs. Run that, or abandon the mission with \`reins recover\`.`,
      );
    this.keyPrefix = `${found.id}.${found.runs + 1}`;
    await this.write(ledger, [{ kind: "resumed" }]);
    this.hasBegun = true;
    const history = ledger.entries.findLast((entry) => entry.kind === "intent")?.history ?? null;
    this.inbox.put({ type: "mission.resumed", card, object, history });
  }

  private async write(ledger: Ledger, bodies: readonly EntryBody[]): Promise<void> {
    const entries = bodies.map(stamped);
    await inTime(
      ledger.file,
      Promise.resolve().then(() => ledger.append(entries)),
    );
    this.entries.push(...entries);
  }

  private async writeNews(ledger: Ledger, news: readonly StepNews[]): Promise<void> {
    const bodies = news.map((item) => this.entryOf(item));
    await this.write(ledger, bodies).then(
      () => this.confirm(news),
      (error) => this.fail(error),
    );
    this.busy = null;
  }

  private hear(news: StepNews): void {
    this.waiting.push(news);
    if (news.kind === "intent") this.key = this.keyOf(news);
    else if (news.kind === "result") this.key = null;
  }

  private keyOf({ step }: StepNews): string {
    return `${this.keyPrefix}.${step}`;
  }

  private entryOf(news: StepNews): EntryBody {
    const { step: _, ...body } = news;
    const key = this.keyOf(news);
    if (body.kind !== "intent") return { ...body, key };
    return { ...body, key, intended: describeIntent(this.core.skill.card(body.card)) };
  }

  /** A mission that has never intended anything has moved nothing, and leaves nothing to recover. */
  private lastEntry({ outcome, cause }: Pick<Summary, "outcome" | "cause">): EntryBody {
    if (outcome === "succeeded") return { kind: "ended", as: "succeeded" };
    if (!this.entries.some(({ kind }) => kind === "intent")) return { kind: "ended", as: "unstarted" };
    return { kind: "stopped", outcome, cause: cause && `${cause.code}. ${cause.message}` };
  }

  private confirm(news: readonly StepNews[]): void {
    for (const { kind, step } of news)
      if (kind === "intent") this.inbox.put({ type: "ledger", durable: step });
  }

  /** For good: after a write of unknown fate, no later entry could be trusted to follow it. */
  private fail(error: unknown): void {
    this.failure = messageOf(error);
    this.inbox.put({ type: "watchdog", code: "LEDGER_FAILED", message: this.failure });
  }
}
