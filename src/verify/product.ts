import { Exchange } from "../../machines/exchange.ts";
import type { HumanEvent } from "../../machines/human.ts";
import type { Wiring } from "../../machines/root.ts";
import { CHARTS } from "../../machines/routing.ts";
import { factsOf, type TaskPlan } from "../../machines/task.ts";
import { inputOf } from "../story/cues.ts";
import { ChartTable, type Message, Messages, WatchTable } from "./automata.ts";
import { cue, everyEvidence, helps, REQUESTS, type Step, stepsFrom } from "./environment.ts";
import { watchedFacts } from "./mission-rules.ts";
import type { Watch } from "./monitor.ts";
import { cardNamed, type Weighed, warrantOf } from "./warrant.ts";

const SLOT = new Map(CHARTS.map((chart, slot) => [chart, slot]));
const TASK = CHARTS.indexOf("task");
const WATCH = CHARTS.length;
/** A state of the product is one number for each chart, and one for the monitors. */
export const WIDTH = WATCH + 1;

export interface Move {
  readonly step: Step;
  readonly helps: boolean;
  readonly messages: readonly Message[];
}

/** The charts, the routing table and the monitors, composed. */
export class Product {
  /** The state in hand, which `play` changes. It starts as the first one. */
  readonly state = new Int32Array(WIDTH);
  private readonly messages: Messages;
  private readonly tables: readonly ChartTable[];
  private readonly watches: WatchTable;
  private readonly exchange: Exchange<Message, Message>;
  private readonly moves = new Map<string, readonly Move[]>();
  private readonly evidence = new Map<string, readonly Move[]>();
  private rewound = 0;

  constructor(
    private readonly plan: TaskPlan,
    { charts, routes }: Wiring,
  ) {
    this.messages = new Messages(routes);
    this.tables = CHARTS.map((chart) => new ChartTable(charts[chart], this.messages));
    this.watches = new WatchTable(plan);
    const [quiet, cutOff] = [false, true].map((looping) => this.messages.of({ kind: "quiet", looping }));
    this.exchange = new Exchange({
      hearersOf: ({ hearers }) => hearers,
      step: (chart, message) => this.step(SLOT.get(chart) as number, message),
      announce: (_, message) => this.show(message),
      settle: (looping) => this.settle(looping ? cutOff : quiet),
    });
  }

  get watch(): Watch {
    return this.watches.at(this.state[WATCH]);
  }

  describe(): string {
    return CHARTS.map((chart, slot) => `${chart} ${this.tables[slot].pathOf(this.state[slot])}`).join(", ");
  }

  /** All that the world can do in the state in hand. */
  options(): readonly Move[] {
    const key = `${this.state[WATCH]} ${this.state[TASK]}`;
    const moves = this.moves.get(key) ?? [
      ...stepsFrom(this.plan, this.watch).map((step) => this.moveOf(step)),
      ...(this.watch.doomed ? [] : this.evidenceMoves()),
    ];
    this.moves.set(key, moves);
    return moves;
  }

  play({ messages }: Move): void {
    for (const message of messages) {
      const { traffic } = message;
      if (traffic.kind === "event") {
        this.show(message);
        this.exchange.send(traffic.chart, message);
      } else this.exchange.say("safety", message);
    }
  }

  private show(message: Message): void {
    this.state[WATCH] = this.watches.observe(this.state[WATCH], message);
  }

  private step(slot: number, message: Message): readonly Message[] {
    const { to, said, rewound } = this.tables[slot].react(this.state[slot], message);
    this.state[slot] = to;
    this.rewound += rewound;
    return said;
  }

  private settle(quiet: Message): void {
    this.show(quiet);
    if (this.rewound > 0) this.state[WATCH] = this.watches.rewind(this.state[WATCH], this.rewound);
    this.rewound = 0;
  }

  private moveOf(step: Step): Move {
    return { step, helps: helps(step), messages: this.messagesOf(step) };
  }

  private messagesOf(step: Step): Message[] {
    const { messages, watch } = this;
    const ofPerson = (event: HumanEvent): Message => messages.of({ kind: "event", chart: "human", event });
    if ("velocity" in step)
      return [ofPerson({ type: "switch", resource: step.do === "jogBase" ? "base" : "arm" })];
    if (step.do !== "event") return REQUESTS[step.do].map((type) => ofPerson({ type }));
    const input = inputOf(step.event, watch.offer ?? watch.live);
    if (input.type === "script.event")
      return [messages.of({ kind: "event", chart: input.chart, event: input.event })];
    return [messages.of({ kind: "signal", signal: { type: "fault", reason: input.code } })];
  }

  private evidenceMoves(): readonly Move[] {
    const { watch, state } = this;
    const key = `${state[TASK]} ${watch.card} ${watch.task === "new"}`;
    const moves = this.evidence.get(key) ?? [...this.kindsOf("evidence"), ...this.kindsOf("card.failed")];
    this.evidence.set(key, moves);
    return moves;
  }

  /** Tries all evidence, and keeps one of each kind that the chart or the monitors can tell apart. */
  private kindsOf(type: Weighed["type"]): Move[] {
    const { plan, watch, state } = this;
    const card = cardNamed(plan, watch.card);
    const isHeard = this.tables[TASK].hears(state[TASK], type);
    // Only in a mission does what is known decide on a retry.
    const weighs = type === "evidence" ? isHeard || card !== null : isHeard && plan.isMission;
    const names = weighs ? new Set([...factsOf(plan, card), ...watchedFacts(plan, card)]) : [];
    const kinds = new Map<string, Move>();
    for (const facts of everyEvidence([...names])) {
      const event = { type, facts };
      const { to, said } = this.tables[TASK].compute(state[TASK], event);
      const warrant = warrantOf(plan, card, watch.task !== "new", event);
      const kind = JSON.stringify([to, said.map(({ id }) => id), warrant]);
      if (!kinds.has(kind)) kinds.set(kind, this.moveOf(cue(event)));
    }
    return [...kinds.values()];
  }
}
