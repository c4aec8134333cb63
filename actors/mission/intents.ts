import type { TaskEvent, TaskSnapshot } from "../../machines/task.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { Inspection } from "../inputs.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { statePath } from "../switchboard.ts";
import type { ObjectHistory } from "./object-watch.ts";
import { bearsOut, type Stage } from "./statement.ts";

/** `done`: the card was left by one of its exits. `failed`: for another try or card. `interrupted`: for a hold. */
export type StepResult = "done" | "failed" | "interrupted";

/** What the ledger is to write of one step: a card, its attempt, and its number in the run. */
export type StepNews = { readonly step: string } & (
  | { readonly kind: "intent"; readonly card: string; readonly history: ObjectHistory | null }
  | { readonly kind: "accepted"; readonly lease: string }
  | { readonly kind: "result"; readonly result: StepResult; readonly next: string | null }
);

/** So that no single noisy observation decides on a statement. */
const AGREEING_OBSERVATIONS = 3;
const STATEMENT_TIMEOUT_MS = 2000;

/** Announces each step of a mission, and lets the task ask for its lease only once the ledger has the intent. */
export class IntentKeeper extends OwnerActor {
  private count = 0;
  private step: { readonly name: string; readonly card: Card; announced: boolean } | null = null;
  /** A person's word on the object, until perception has borne it out. */
  private stated: Stage | null = null;
  private doubtAtMs = Infinity;
  /** Observations in a row for the statement, or below zero against it. */
  private streak = 0;

  constructor(context: OwnerContext) {
    super("task", context);
    this.onSignal("card.entered", ({ card, attempt }) => this.enter(context.skill.card(card.name), attempt));
    this.onSignal("card.left", () => this.leave());
    this.onSignal("lease.granted", ({ lease }) => {
      if (this.step?.announced && lease.holder === this.step.card.holder)
        this.bus.intent$.next({ kind: "accepted", step: this.step.name, lease: lease.id });
    });
    this.onInput("ledger", ({ durable }) => {
      if (this.step?.announced && durable === this.step.name) this.tell({ type: "intent.durable" });
    });
    this.onInput("mission.interrupted", ({ message }) =>
      this.tell({ type: "recover", finding: { code: "MISSION_INTERRUPTED", message } }),
    );
    this.onInput("mission.resumed", ({ card, object }) => {
      this.stated = object;
      this.doubtAtMs = this.bus.nowMs + STATEMENT_TIMEOUT_MS;
      this.attest("statementPending", true);
      this.tell({ type: "mission.resumed", card });
    });
    this.onInput("inspection", ({ inspection }) => this.weigh(inspection));
  }

  override sense({ t }: StatePacket): void {
    if (t > this.doubtAtMs) this.doubt("perception cannot tell");
  }

  private tell(event: TaskEvent): void {
    this.send(event);
  }

  private enter(card: Card, attempt: number): void {
    if (!card.holder) return;
    this.step = { name: `${card.name}.${attempt}.${++this.count}`, card, announced: false };
    if (this.stated) this.doubtAtMs = this.bus.nowMs + STATEMENT_TIMEOUT_MS;
    else this.announce();
  }

  private announce(): void {
    const { step } = this;
    if (!step) return;
    step.announced = true;
    this.bus.intent$.next({
      kind: "intent",
      step: step.name,
      card: step.card.name,
      history: this.bus.objectHistory,
    });
  }

  /** The chart is in its new state by now. */
  private leave(): void {
    const { step } = this;
    this.step = null;
    this.doubtAtMs = Infinity;
    if (!step?.announced) return;
    const [state, next = null] = statePath((this.snapshot as TaskSnapshot).value).split(".");
    const isExit = state === "SUCCEEDED" || step.card.exits.some(({ goto }) => goto === next);
    const result = isExit ? "done" : next ? "failed" : "interrupted";
    this.bus.intent$.next({ kind: "result", step: step.name, result, next });
  }

  private weigh(inspection: Inspection): void {
    const truth = this.stated ? bearsOut(inspection, this.stated) : "unknown";
    if (truth === "unknown") return;
    this.streak = truth ? Math.max(this.streak, 0) + 1 : Math.min(this.streak, 0) - 1;
    if (this.streak === -AGREEING_OBSERVATIONS) this.doubt("perception says otherwise");
    if (this.streak < AGREEING_OBSERVATIONS) return;
    this.stated = null;
    this.attest("statementPending", false);
    this.doubtAtMs = Infinity;
    this.announce();
  }

  private doubt(why: string): void {
    this.doubtAtMs = Infinity;
    const message = `The object was stated to be "${this.stated}", and ${why}.`;
    this.tell({ type: "recover", finding: { code: "STATEMENT_DOUBTED", message } });
  }
}
