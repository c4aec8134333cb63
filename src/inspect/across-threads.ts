import { threadId } from "node:worker_threads";
import {
  type AnyActorRef,
  type AnyEventObject,
  type AnyMachineSnapshot,
  type AnyStateMachine,
  createMachine,
  type InspectionEvent,
} from "xstate";
import { textOf } from "../../actors/thrown.ts";
import { type ExportedChart, plainConfig } from "../charts/export.ts";
import type { Inspect } from "./without-repeats.ts";

type State = Pick<AnyMachineSnapshot, "status" | "value" | "context">;

/** An inspection event as plain data, which can leave the control thread. */
export type Inspected = { readonly sessionId: string; readonly rootId: string } & (
  | {
      readonly type: "@xstate.actor";
      readonly id: string;
      readonly config: ExportedChart["config"];
      readonly state: State;
    }
  | { readonly type: "@xstate.event"; readonly event: AnyEventObject }
  | { readonly type: "@xstate.snapshot"; readonly event: AnyEventObject; readonly state: State }
);

const stateOf = ({ status, value, context }: AnyMachineSnapshot): State => ({ status, value, context });

/** What an owner threw may be a thing that no message can carry. */
export const sendable = (event: AnyEventObject): AnyEventObject =>
  "error" in event ? { ...event, error: textOf(event.error) } : event;

/** Microsteps and actions stay behind, as Stately's inspector has no use for them. */
export function packed(told: InspectionEvent): Inspected[] {
  // Each thread numbers its actors from zero.
  const ids = { sessionId: `${told.actorRef.sessionId}:${threadId}`, rootId: `${told.rootId}:${threadId}` };
  if (told.type === "@xstate.event") return [{ ...ids, type: told.type, event: sendable(told.event) }];
  if (told.type === "@xstate.snapshot") {
    const state = stateOf(told.snapshot as AnyMachineSnapshot);
    return [{ ...ids, type: told.type, event: sendable(told.event), state }];
  }
  if (told.type !== "@xstate.actor") return [];
  const actor = told.actorRef as AnyActorRef;
  const snapshot: AnyMachineSnapshot = actor.getSnapshot();
  const config = plainConfig(snapshot.machine, snapshot.context);
  return [{ ...ids, type: told.type, id: actor.id, config, state: stateOf(snapshot) }];
}

/** Stands for an actor of the control thread, with what inspectors read of one. Nothing can be sent to it. */
class FarActor {
  private snapshot!: AnyMachineSnapshot;

  constructor(
    readonly id: string,
    readonly sessionId: string,
    readonly logic: AnyStateMachine,
    readonly _parent: FarActor | undefined,
  ) {}

  getSnapshot(): AnyMachineSnapshot {
    return this.snapshot;
  }

  enter(state: State): AnyMachineSnapshot {
    this.snapshot = this.logic.resolveState(state);
    return this.snapshot;
  }
}

/** The host's end: XState's inspection events again. */
export function unpackingFor(inspect: Inspect): (inspected: Inspected) => void {
  const actors = new Map<string, FarActor>();
  return (inspected) => {
    const { type, sessionId, rootId } = inspected;
    if (type === "@xstate.actor") {
      const logic = createMachine(inspected.config);
      actors.set(sessionId, new FarActor(inspected.id, sessionId, logic, actors.get(rootId)));
    }
    const actorRef = actors.get(sessionId);
    const snapshot = "state" in inspected ? actorRef?.enter(inspected.state) : undefined;
    const event = "event" in inspected ? inspected.event : undefined;
    inspect({ type, rootId, actorRef, event, snapshot } as unknown as InspectionEvent);
  };
}
