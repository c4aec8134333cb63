import { setImmediate } from "node:timers/promises";
import type { TaskPlan } from "../../machines/task.ts";
import type { Step } from "./environment.ts";
import { isGoing, isOver, NO_WAY_OUT } from "./monitor.ts";
import { type Product, WIDTH } from "./product.ts";
import type { Breach } from "./promises.ts";
import { IntList, StateSet } from "./state-set.ts";

/** So that a host's event loop gets its turn. */
const STATES_PER_SLICE = 2000;

export interface Fault extends Breach {
  readonly steps: readonly Step[];
}

/** Breadth first, so that the first way found to any state is a shortest one. */
export class Search {
  transitions = 0;
  private readonly seen = new StateSet(WIDTH);
  private readonly parents = new IntList();
  /** For each state but the first. */
  private readonly reachedBy: Step[] = [];
  /** The moves that a recovery may use, as one linked list of origins for each state. */
  private readonly helpful = { newest: new IntList(), origin: new IntList(), older: new IntList() };

  constructor(
    private readonly plan: TaskPlan,
    private readonly product: Product,
  ) {
    this.reach(-1);
  }

  get states(): number {
    return this.seen.size;
  }

  async run(maxStates: number): Promise<Fault | "passed" | "incomplete"> {
    for (let state = 0; state < this.seen.size; state++) {
      if (this.seen.size > maxStates) return "incomplete";
      const fault = this.expand(state);
      if (fault) return fault;
      if (state % STATES_PER_SLICE === 0) await setImmediate();
    }
    return this.firstTrap() ?? "passed";
  }

  private expand(state: number): Fault | null {
    const { product, seen, helpful } = this;
    seen.read(state, product.state);
    for (const move of product.options()) {
      product.play(move);
      if (seen.matches(state, product.state)) continue;
      this.transitions++;
      const { breach } = product.watch;
      if (breach) return { ...breach, steps: [...this.wayTo(state), move.step] };
      const next = this.reach(state, move.step);
      if (move.helps) {
        helpful.older.push(helpful.newest.items[next]);
        helpful.newest.items[next] = helpful.origin.length;
        helpful.origin.push(state);
      }
      seen.read(state, product.state);
    }
    return null;
  }

  private reach(parent: number, step?: Step): number {
    const state = this.seen.numberOf(this.product.state);
    if (state === this.parents.length) {
      this.parents.push(parent);
      if (step) this.reachedBy.push(step);
      this.helpful.newest.push(-1);
    }
    return state;
  }

  private wayTo(state: number): Step[] {
    return state === 0 ? [] : [...this.wayTo(this.parents.items[state]), this.reachedBy[state - 1]];
  }

  /** Walks the helpful moves backwards from every state in which the task is going. */
  private firstTrap(): Fault | null {
    const { product, seen, helpful } = this;
    const watchAt = (state: number): Product["watch"] => {
      seen.read(state, product.state);
      return product.watch;
    };
    const recovers = Uint8Array.from({ length: seen.size }, (_, state) =>
      Number(isGoing(this.plan, watchAt(state))),
    );
    const found = [...recovers.keys()].filter((state) => recovers[state]);
    for (const state of found) {
      for (let move = helpful.newest.items[state]; move >= 0; move = helpful.older.items[move]) {
        const origin = helpful.origin.items[move];
        if (!recovers[origin]) found.push(origin);
        recovers[origin] = 1;
      }
    }
    const trap = recovers.findIndex((can, state) => !can && !isOver(watchAt(state)));
    if (trap < 0) return null;
    const message = `Nothing short of a new fault gets the task going from: ${product.describe()}.`;
    return { promise: NO_WAY_OUT.promise, message, steps: this.wayTo(trap) };
  }
}
