import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from "xstate";

const namesByChart = new WeakMap<AnyStateMachine, ReadonlyMap<AnyTransitionDefinition, string>>();

/** A state node and all below it. */
export function nodesOf(node: AnyStateNode): AnyStateNode[] {
  return [node, ...Object.values(node.states).flatMap(nodesOf)];
}

/** Such as `NONE.offering`. */
export function declaredStates(chart: AnyStateMachine): string[] {
  return nodesOf(chart.root)
    .filter((node) => Object.keys(node.states).length === 0)
    .map((node) => node.path.join("."));
}

function guardName({ guard }: AnyTransitionDefinition): string {
  if (guard === undefined) return "";
  if (typeof guard !== "object") return ` [${guard}]`;
  return ` [${[guard.type, ...Object.values(guard.params ?? {})].join(" ")}]`;
}

function nameTransitions(chart: AnyStateMachine): Map<AnyTransitionDefinition, string> {
  const names = new Map<AnyTransitionDefinition, string>();
  const uses = new Map<string, number>();
  for (const node of nodesOf(chart.root)) {
    for (const transition of [...[...node.transitions.values()].flat(), ...(node.always ?? [])]) {
      const name = `${node.path.join(".") || "any state"}: ${transition.eventType || "always"}${guardName(transition)}`;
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
