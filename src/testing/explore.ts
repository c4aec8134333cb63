import { TestModel } from "@xstate/test";
import { type AnyEventObject, type AnyMachineSnapshot, createActor, initialTransition } from "xstate";
import { type Coverage, coverageOf } from "./coverage.ts";
import { declaredStates } from "./declared.ts";
import { type ChartModel, keyOf, labelOf } from "./model.ts";
import { type Move, stateOf, watchMoves } from "./moves.ts";

const MAX_STATES = 20_000;

/** A move of the model, between two keys. */
export interface Step extends Move {
  readonly label: string;
  readonly fromKey: string;
  readonly toKey: string;
}

export interface Exploration extends Coverage {
  readonly initialKey: string;
  /** Each sample, from each state that was reached. */
  readonly steps: readonly Step[];
  readonly stateCount: number;
  /** Declared states that the chart never rests in. One that is left at once is among them. */
  readonly unreached: readonly string[];
}

/** A pure transition does not say which branches it took, and an inspected actor does. */
function moveOf({ logic, input }: ChartModel, before: AnyMachineSnapshot, event: AnyEventObject): Move {
  let move: Move = { event, before, after: before, taken: [] };
  if (logic.getTransitionData(before, event).length === 0) return move;
  const inspect = watchMoves(logic.id, (made) => {
    move = made;
  });
  createActor(logic, { snapshot: before, input, inspect }).start().send(event);
  return move;
}

function stepOf(model: ChartModel, before: AnyMachineSnapshot, event: AnyEventObject): Step {
  const move = moveOf(model, before, event);
  const label = labelOf(model, event, before);
  return { ...move, label, fromKey: keyOf(model, before), toKey: keyOf(model, move.after) };
}

/** Tries every sample in every state, and goes on from at most `maxStates` of them. */
export function explore(model: ChartModel, { maxStates = MAX_STATES } = {}): Exploration {
  const [initial] = initialTransition(model.logic, model.input);
  const steps: Step[] = [];
  // @xstate/test cannot run this XState's actions, so it is given the chart one step at a time.
  const stepper = {
    getInitialSnapshot: (): AnyMachineSnapshot => initial,
    getPersistedSnapshot: (snapshot: AnyMachineSnapshot): AnyMachineSnapshot => snapshot,
    transition(before: AnyMachineSnapshot, event: AnyEventObject): AnyMachineSnapshot {
      const step = stepOf(model, before, event);
      steps.push(step);
      return step.after;
    },
  };
  let met = 0;
  const states = new TestModel(stepper, {
    serializeState: (snapshot) => keyOf(model, snapshot),
    events: (snapshot) => [...model.samples(snapshot)],
    stopCondition: () => ++met > maxStates,
  }).getAllStates();
  const reached = new Set(states.map(stateOf));
  return {
    ...coverageOf(model.logic, steps, states.length <= maxStates),
    initialKey: keyOf(model, initial),
    steps,
    stateCount: states.length,
    unreached: declaredStates(model.logic).filter((state) => !reached.has(state)),
  };
}
