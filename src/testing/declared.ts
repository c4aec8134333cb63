import type { AnyStateMachine, AnyTransitionDefinition } from "xstate";
import { guardName, nodesOf, transitionsOf } from "../../machines/structure.ts";

const namesByChart = new WeakMap<AnyStateMachine, ReadonlyMap<AnyTransitionDefinition, string>>();

/** Such as `NONE.offering`. */
export function declaredStates(chart: AnyStateMachine): string[] {
  return nodesOf(chart.root)
    .filter((node) => Object.keys(node.states).length === 0)
    .map((node) => node.path.join("."));
}

function nameTransitions(chart: AnyStateMachine): Map<AnyTransitionDefinition, string> {
  const names = new Map<AnyTransitionDefinition, string>();
  const uses = new Map<string, number>();
  for (const node of nodesOf(chart.root)) {
    for (const transition of transitionsOf(node)) {
      const guard = guardName(transition);
      const name = `${node.path.join(".") || "any state"}: ${transition.eventType || "always"}${guard === null ? "" : ` [${guard}]`}`;
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      // A branch that repeats an earlier one is never taken, and must not share its credit.
      names.set(transition, use === 1 ? name : `${name} #${use}`);
    }
  }
  return names;
}

/** Each branch of each transition, eventless and targetless ones too, as `source: event [guard]`. */
export function transitionNames(chart: AnyStateMachine): ReadonlyMap<AnyTransitionDefinition, string> {
  const names = namesByChart.get(chart) ?? nameTransitions(chart);
  namesByChart.set(chart, names);
  return names;
}

export function declaredTransitions(chart: AnyStateMachine): string[] {
  return [...transitionNames(chart).values()];
}
