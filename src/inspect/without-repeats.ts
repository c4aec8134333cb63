import { isDeepStrictEqual } from "node:util";
import type { AnyMachineSnapshot, InspectionEvent } from "xstate";

export type Inspect = (event: InspectionEvent) => void;

interface Seen {
  readonly snapshot: AnyMachineSnapshot;
  /** The types of event that have left it as it is. */
  readonly idle: Set<string>;
}

const isSame = (a: AnyMachineSnapshot, b: AnyMachineSnapshot): boolean =>
  a === b || (a.context === b.context && isDeepStrictEqual(a.value, b.value));

/** An event that changes nothing in its chart is passed on once, and not again until that chart changes. */
export function withoutRepeats(inspect: Inspect): Inspect {
  const seen = new Map<object, Seen>();
  /** What XState has said of the step in progress. Only its last word, the snapshot, shows what it did. */
  const step: InspectionEvent[] = [];
  const passStep = (): void => {
    for (const told of step.splice(0)) inspect(told);
  };
  const isRepeat = (actor: object, snapshot: AnyMachineSnapshot, type: string): boolean => {
    const last = seen.get(actor);
    if (last && isSame(last.snapshot, snapshot)) return last.idle.size === last.idle.add(type).size;
    seen.set(actor, { snapshot, idle: new Set() });
    return false;
  };
  return (told) => {
    // A step that threw has no snapshot, and ends when the root hears of it.
    if (told.type === "@xstate.event") passStep();
    step.push(told);
    if (told.type !== "@xstate.snapshot") return;
    if (isRepeat(told.actorRef, told.snapshot as AnyMachineSnapshot, told.event.type)) step.length = 0;
    else passStep();
  };
}
