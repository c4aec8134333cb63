import { type AnyMachineSnapshot, type AnyStateNode, initialTransition, transition } from "xstate";
import { statePath, type Traffic } from "../../actors/switchboard.ts";
import type { AuthorityContext } from "../../machines/authority.ts";
import type { ChartSpec } from "../../machines/root.ts";
import type { ChartName, Routes } from "../../machines/routing.ts";
import type { Signal } from "../../machines/signals.ts";
import type { TaskPlan } from "../../machines/task.ts";
import { earlier } from "../story/cues.ts";
import { FIRST_WATCH, observe, type Watch } from "./monitor.ts";

/** Gives each distinct value a number, from 0. */
class Numbering<Value> {
  readonly values: Value[] = [];
  private readonly numbers = new Map<string, number>();

  of(key: string, make: (id: number) => Value): number {
    const known = this.numbers.get(key);
    if (known !== undefined) return known;
    this.numbers.set(key, this.values.length);
    return this.values.push(make(this.values.length)) - 1;
  }
}

/** An event or a signal, numbered so that transitions can be looked up. */
export interface Message {
  readonly id: number;
  readonly event: { readonly type: string };
  readonly traffic: Traffic;
  readonly hearers: readonly ChartName[];
}

export class Messages {
  private readonly all = new Numbering<Message>();

  constructor(private readonly routes: Routes) {}

  of(traffic: Traffic): Message {
    const signal = traffic.kind === "signal" ? traffic.signal : null;
    const event = traffic.kind === "event" ? traffic.event : (signal ?? { type: "quiet" });
    const hearers = signal ? this.routes[signal.type] : [];
    return this.all.values[this.all.of(JSON.stringify(traffic), (id) => ({ id, event, traffic, hearers }))];
  }
}

export interface Reaction {
  readonly to: number;
  readonly said: readonly Message[];
  /** By how many epochs the chart's count was set back, to keep it finite. */
  readonly rewound: number;
}

const isInert = (node: AnyStateNode): boolean =>
  node.type === "atomic" &&
  node.transitions.size + node.entry.length + node.exit.length === 0 &&
  !node.always;

function nodesOn(root: AnyStateNode, path: string): AnyStateNode[] {
  const nodes = [root];
  for (const key of path.split(".")) nodes.push(nodes[nodes.length - 1].states[key]);
  return nodes;
}

/** Siblings that do nothing of their own cannot be told apart by any event. */
function stateKey({ machine, value }: AnyMachineSnapshot): string {
  const nodes = nodesOn(machine.root, statePath(value));
  return nodes[nodes.length - (isInert(nodes[nodes.length - 1]) ? 2 : 1)].id;
}

/** One chart's pure transitions, each computed once. */
export class ChartTable {
  private readonly states = new Numbering<AnyMachineSnapshot>();
  private readonly reactions: Map<number, Reaction>[] = [];

  constructor(
    private readonly spec: ChartSpec,
    private readonly messages: Messages,
  ) {
    this.number(initialTransition(spec.logic, spec.input)[0]);
  }

  pathOf(state: number): string {
    return statePath(this.states.values[state].value);
  }

  /** Whether any state that is active has a transition on this type of event, whatever its guards say. */
  hears(state: number, type: string): boolean {
    const { machine } = this.states.values[state];
    return nodesOn(machine.root, this.pathOf(state)).some(({ transitions }) => transitions.has(type));
  }

  react(state: number, message: Message): Reaction {
    const known = this.reactions[state].get(message.id);
    if (known) return known;
    const reaction = this.compute(state, message.event);
    this.reactions[state].set(message.id, reaction);
    return reaction;
  }

  compute(state: number, event: Message["event"]): Reaction {
    const [after, actions] = transition(this.spec.logic, this.states.values[state], event);
    const said = (actions as { type: string; params: unknown }[])
      .filter(({ type }) => type === "xstate.emit")
      .map(({ params }) => this.messages.of({ kind: "signal", signal: (params as { event: Signal }).event }));
    const { epoch = 0, lease } = (after.context ?? {}) as Partial<AuthorityContext>;
    const rewound = Math.max(0, epoch - 1);
    if (rewound === 0) return { to: this.number(after), said, rewound };
    const context = { ...after.context, epoch: 1, lease: lease && earlier(lease, rewound) };
    return { to: this.number(this.spec.logic.resolveState({ value: after.value, context })), said, rewound };
  }

  private number(snapshot: AnyMachineSnapshot): number {
    const state = this.states.of(JSON.stringify([stateKey(snapshot), snapshot.context]), () => snapshot);
    this.reactions[state] ??= new Map();
    return state;
  }
}

/** The monitors' transitions, each computed once. */
export class WatchTable {
  private readonly states = new Numbering<Watch>();
  private readonly onward: Map<number, number>[] = [];

  constructor(private readonly plan: TaskPlan) {
    this.number(FIRST_WATCH);
  }

  at(state: number): Watch {
    return this.states.values[state];
  }

  observe(state: number, { id, traffic }: Message): number {
    return this.onward[state].get(id) ?? this.learn(state, id, observe(this.plan, this.at(state), traffic));
  }

  rewind(state: number, epochs: number): number {
    const known = this.onward[state].get(-epochs);
    if (known !== undefined) return known;
    const watch = this.at(state);
    const [live, offer] = [watch.live, watch.offer].map((lease) => lease && earlier(lease, epochs));
    return this.learn(state, -epochs, { ...watch, live, offer, highestEpoch: watch.highestEpoch - epochs });
  }

  private learn(state: number, id: number, watch: Watch): number {
    const next = this.number(watch);
    this.onward[state].set(id, next);
    return next;
  }

  private number(watch: Watch): number {
    const state = this.states.of(JSON.stringify(watch), () => watch);
    this.onward[state] ??= new Map();
    return state;
  }
}
