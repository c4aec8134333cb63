import type { AnyEventObject, AnyMachineSnapshot, AnyTransitionDefinition, InspectionEvent } from "xstate";
import { statePath } from "../../actors/switchboard.ts";
import { transitionNames } from "./declared.ts";

/** What one event did to one chart. */
export interface Move {
  readonly event: AnyEventObject;
  readonly before: AnyMachineSnapshot;
  readonly after: AnyMachineSnapshot;
  /** The names of the transitions, in order. Empty when the event was ignored. */
  readonly taken: readonly string[];
}

export const stateOf = (snapshot: AnyMachineSnapshot): string => statePath(snapshot.value);

/** An inspector, for a runtime or for any actor, that reports each move of the chart with this id. */
export function watchMoves(chartId: string, onMove: (move: Move) => void): (event: InspectionEvent) => void {
  let before: AnyMachineSnapshot | undefined;
  let transitions: AnyTransitionDefinition[] = [];
  return (inspected) => {
    if (inspected.type !== "@xstate.microstep" && inspected.type !== "@xstate.snapshot") return;
    const after = inspected.snapshot as AnyMachineSnapshot;
    if (after.machine?.id !== chartId) return;
    if (inspected.type === "@xstate.microstep") {
      transitions.push(...inspected._transitions);
      return;
    }
    const names = transitionNames(after.machine);
    const taken = transitions.flatMap((transition) => names.get(transition) ?? []);
    if (before) onMove({ event: inspected.event, before, after, taken });
    before = after;
    transitions = [];
  };
}
