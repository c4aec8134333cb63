import {
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateNode,
  type AnyTransitionDefinition,
  getMicrosteps,
} from "xstate";
import { evaluateGuard } from "xstate/guards";

/** A state node and all below it. */
export function nodesOf(node: AnyStateNode): AnyStateNode[] {
  return [node, ...Object.values(node.states).flatMap(nodesOf)];
}

/** Each branch that a node declares, eventless and targetless ones too. */
export function transitionsOf(node: AnyStateNode): AnyTransitionDefinition[] {
  return [...[...node.transitions.values()].flat(), ...(node.always ?? [])];
}

/** With its parameters, such as `escalatesTo SAFE_HOLD`. */
export function guardName({ guard }: AnyTransitionDefinition): string | null {
  if (guard === undefined) return null;
  if (typeof guard === "function") return guard.name;
  return typeof guard === "string" ? guard : [guard.type, ...Object.values(guard.params ?? {})].join(" ");
}

const EVENTLESS = new WeakMap<AnyStateNode, boolean>();

function hasEventless(root: AnyStateNode): boolean {
  const has = EVENTLESS.get(root) ?? nodesOf(root).some(({ always }) => always?.length);
  EVENTLESS.set(root, has);
  return has;
}

/** The eventless transitions that followed an event, in order. */
function followers(before: AnyMachineSnapshot, event: AnyEventObject): AnyTransitionDefinition[] {
  if (!hasEventless(before.machine.root)) return [];
  const passedThrough: AnyMachineSnapshot[] = getMicrosteps(before.machine, before, event)
    .slice(0, -1)
    .map(([snapshot]) => snapshot);
  return passedThrough.flatMap(
    (snapshot) =>
      snapshot._nodes
        .toSorted((a, b) => b.path.length - a.path.length)
        .flatMap(({ always }) => always ?? [])
        .find(({ guard }) => !guard || evaluateGuard(guard, snapshot.context, event, snapshot)) ?? [],
  );
}

/** The guard that let an event through, then those of any eventless steps. Charts are pure, so it asks again. */
export function guardPassed(before: AnyMachineSnapshot, event: AnyEventObject): string | undefined {
  const taken = [...before.machine.getTransitionData(before, event), ...followers(before, event)];
  return taken.flatMap((transition) => guardName(transition) ?? []).join(" then ") || undefined;
}
