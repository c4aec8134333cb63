import type { StatelyActorEvent, StatelyInspectionEvent, StatelySnapshotEvent } from "@statelyai/inspect";
import type { WebSocket } from "ws";

/** What a late viewer gets of the past, beside every actor and its present state. */
const RECENT_MESSAGES = 2000;
/** A viewer with more than this unread is cut off. */
const MAX_UNREAD_BYTES = 4 * 2 ** 20;

interface Actor {
  readonly birth: StatelyActorEvent;
  /** Its last snapshot that is no longer among the recent messages. */
  forgotten?: StatelySnapshotEvent;
}

/** Sends each message to every viewer, and keeps enough to catch a late one up. */
export class Viewers {
  private readonly actors = new Map<string, Actor>();
  private readonly recent: StatelyInspectionEvent[] = [];

  constructor(private readonly sockets: ReadonlySet<WebSocket>) {}

  send(message: StatelyInspectionEvent): void {
    this.remember(message);
    if (this.sockets.size === 0) return;
    const text = JSON.stringify(message);
    for (const socket of this.sockets) {
      if (socket.bufferedAmount > MAX_UNREAD_BYTES) socket.terminate();
      else socket.send(text);
    }
  }

  catchUp(socket: WebSocket): void {
    const actors = [...this.actors.values()];
    const states = actors.flatMap(({ forgotten }) => forgotten ?? []);
    for (const message of [...actors.map(({ birth }) => birth), ...states, ...this.recent])
      socket.send(JSON.stringify(message));
  }

  private remember(message: StatelyInspectionEvent): void {
    if (message.type === "@xstate.actor") this.addActor(message);
    else if (this.actors.has(message.sessionId)) this.recent.push(message);
    const old = this.recent.length > RECENT_MESSAGES ? this.recent.shift() : undefined;
    if (old?.type === "@xstate.snapshot") (this.actors.get(old.sessionId) as Actor).forgotten = old;
  }

  /** A new root is a new runtime, which takes the place of the last. */
  private addActor(birth: StatelyActorEvent): void {
    if (birth.parentId === undefined) {
      this.actors.clear();
      this.recent.length = 0;
    }
    this.actors.set(birth.sessionId, { birth });
  }
}
