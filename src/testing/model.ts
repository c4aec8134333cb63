import type { AnyEventObject, AnyMachineSnapshot } from "xstate";
import type { ChartSpec } from "../../machines/root.ts";

/** How to see a chart as finite. */
export interface Abstraction {
  /** All of the context that a guard can tell apart, and nothing that grows without bound. */
  contextKey(context: AnyMachineSnapshot["context"]): unknown;
  /** One event of each kind that a guard can tell apart. */
  samples(snapshot: AnyMachineSnapshot): readonly AnyEventObject[];
  /** Which kind an event is, beyond its type. It gives a real event the label of its sample. */
  kindOf?(event: AnyEventObject, snapshot: AnyMachineSnapshot): string | undefined;
}

export interface ChartModel extends ChartSpec, Abstraction {}

export function keyOf(model: ChartModel, { value, context }: AnyMachineSnapshot): string {
  return JSON.stringify([value, model.contextKey(context)]);
}

/** Such as `fault POLICY_LOST`. */
export function labelOf(model: ChartModel, event: AnyEventObject, snapshot: AnyMachineSnapshot): string {
  const kind = model.kindOf?.(event, snapshot);
  return kind ? `${event.type} ${kind}` : event.type;
}
