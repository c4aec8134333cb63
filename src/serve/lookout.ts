import type { WebSocket } from "ws";
import type { Report } from "../bringup/evidence-pipe.ts";
import { encode, type State } from "../remote/messages.ts";
import { BridgeWitness } from "./bridge-witness.ts";
import type { Post } from "./post.ts";

/** Shows one executor's states to those who only watch: the readers of `/states`, and a bring-up. */
export class Lookout {
  /** Each reader, and whether it has taken the last state. */
  private readonly readers = new Map<WebSocket, boolean>();
  private readonly witness: BridgeWitness | null;

  constructor(
    private readonly post: Post,
    url: string,
    report: Report | null,
    private readonly onError?: (error: unknown) => void,
  ) {
    this.witness = report ? new BridgeWitness(post.hello(), url, report) : null;
  }

  get isWatched(): boolean {
    return this.witness !== null || this.readers.size > 0;
  }

  admit(socket: WebSocket): void {
    const { readers } = this;
    readers.set(socket, true);
    socket.send(encode(this.post.hello()));
    socket.on("pong", () => readers.has(socket) && readers.set(socket, true));
    socket.on("message", () => socket.close(1008, "This path is read-only."));
    socket.on("close", () => readers.delete(socket));
  }

  show(tick: number): void {
    try {
      if (this.isWatched) this.send(this.post.view(tick));
    } catch (error) {
      this.onError?.(error);
    }
  }

  /** A ping follows each state, and the next waits for its pong. So no old states queue up for a slow reader. */
  private send(state: State): void {
    this.witness?.see(state);
    let bytes: Buffer | undefined;
    for (const [socket, isFree] of this.readers) {
      if (!isFree) continue;
      bytes ??= encode(state);
      this.readers.set(socket, false);
      socket.send(bytes);
      socket.ping();
    }
  }
}
