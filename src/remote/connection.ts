import type { WebSocket } from "ws";
import type { ExecutorCommand } from "../../actors/executor/drive.ts";
import type { ExecutorReport } from "../../actors/inputs.ts";
import { InputError, messageOf } from "../errors.ts";
import { within } from "../within.ts";
import { executorUrl, opened, socketTo, withoutToken } from "./dial.ts";
import {
  type Command,
  decodeFromExecutor,
  encode,
  type FromRuntime,
  type Hello,
  type State,
} from "./messages.ts";

/** An executor greets only once it has braked from whatever an earlier runtime left it doing. */
const HELLO_TIMEOUT_MS = 15_000;
const CLOSE_TIMEOUT_MS = 1000;
const MAX_SIGHTINGS = 64;

/** What passes in a state that was never read must not be missed. */
function merged(unread: State, state: State): State {
  return {
    ...state,
    stop: state.stop || unread.stop,
    success: state.success || unread.success,
    fault: state.fault ?? unread.fault,
    inspection: state.inspection ?? unread.inspection,
    sightings: [...(unread.sightings ?? []), ...(state.sightings ?? [])].slice(-MAX_SIGHTINGS),
  };
}

/** The control socket to one executor. It keeps the newest state, and knows nothing of cells or sessions. */
export class Connection {
  hello!: Hello;
  state: State | null = null;
  /** When `state` came, on `performance.now()`. */
  arrivedAtMs = 0;
  resetsDone = 0;
  /** Why nothing more will come. */
  lost: string | null = null;
  /** Called with each message, and at the loss. */
  private readonly waiting = new Set<() => void>();
  private readonly socket: WebSocket;
  private unread = false;
  private answered = true;
  private closed = false;

  private constructor(readonly url: string) {
    this.socket = socketTo(url, "/control");
    this.socket.on("message", (bytes: Buffer) => this.hear(bytes));
    this.socket.on("error", (error) => this.lose(`the connection failed: ${error.message}.`));
    this.socket.on("close", () => {
      this.closed = true;
      this.lose("the connection to its executor closed.");
    });
  }

  static async open(url: string): Promise<Connection> {
    const connection = new Connection(executorUrl(url));
    await opened(connection.socket, connection.url);
    if (await connection.until(() => connection.hello !== undefined, HELLO_TIMEOUT_MS)) return connection;
    const cause = connection.lost ?? `no greeting came within ${HELLO_TIMEOUT_MS / 1000} s.`;
    connection.socket.terminate();
    throw new InputError(`${connection.url}: ${cause} Look at what the executor prints.`);
  }

  /** Whether the newest state can still be answered. */
  get awaitsAnswer(): boolean {
    return !this.answered && this.lost === null;
  }

  /** Whether time passes only as states are answered. */
  get isVirtual(): boolean {
    return this.hello.lockstep || this.hello.virtualClock === true;
  }

  /** When a state that is taken at `nowMs` was sent. A simulator stands still while its state waits. */
  sentAtMs(nowMs: number): number {
    return this.hello.simulated ? nowMs : nowMs - (performance.now() - this.arrivedAtMs);
  }

  get hasNews(): boolean {
    return this.unread;
  }

  /** The newest state, if it has not been taken before. */
  take(): State | null {
    const { unread } = this;
    this.unread = false;
    return unread ? this.state : null;
  }

  send(message: FromRuntime): void {
    if (this.lost !== null) return;
    this.socket.send(encode(message));
    this.answered ||= "step" in message;
  }

  /** Answers the newest state, in the executor's epochs. */
  command({
    epoch,
    offer,
    ...rest
  }: Omit<Command, "type" | "step" | "offer"> & Pick<ExecutorCommand, "offer">): void {
    const { state, hello } = this;
    if (!state || !this.awaitsAnswer) return;
    this.send({
      ...rest,
      type: "command",
      step: state.step,
      epoch: epoch + hello.epoch,
      offer: offer && {
        id: offer.id,
        epoch: offer.epoch + hello.epoch,
        mode: offer.mode,
        resource: offer.resource ?? "arm",
        ...(offer.key !== undefined && { key: offer.key }),
      },
    });
  }

  /** A state's report, in the run's epochs. */
  reportOf({ report: { lease, epoch, mode, fault } }: State): ExecutorReport {
    const named = fault && { code: fault.code, message: this.named(fault.message) };
    return { lease, epoch: epoch - this.hello.epoch, mode, fault: named };
  }

  named(message: string): string {
    const { device } = this.hello;
    return message.includes(device) ? message : `${device}: ${message}`;
  }

  /** Answers the newest state with no command. */
  pass(): void {
    if (this.state && this.awaitsAnswer) this.send({ type: "wait", step: this.state.step });
  }

  async reset(episode: number, timeoutMs: number): Promise<void> {
    const { resetsDone } = this;
    this.send({ type: "reset", episode });
    if (await this.until(() => this.resetsDone > resetsDone, timeoutMs)) return;
    throw new Error(`${this.hello.device}: ${this.lost ?? `no answer within ${timeoutMs} ms`}`);
  }

  /**
   * False at the timeout or the loss. It resumes straight after the socket's read, by when every state in that
   * read has been heard, so the caller has the newest.
   */
  until(holds: () => boolean, timeoutMs: number): Promise<boolean> {
    if (holds() || this.lost !== null) return Promise.resolve(holds());
    return new Promise((resolve) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.waiting.delete(check);
        resolve(holds());
      };
      const check = (): void => {
        if (holds() || this.lost !== null) finish();
      };
      // If this process was the one that stalled, its socket must get a turn first.
      const timer = setTimeout(() => setImmediate(finish), timeoutMs);
      this.waiting.add(check);
    });
  }

  lose(why: string): void {
    this.lost ??= withoutToken(why);
    this.socket.close();
    for (const check of this.waiting) check();
  }

  async close(): Promise<void> {
    if (this.closed) return;
    const closed = new Promise((resolve) => this.socket.once("close", resolve));
    this.lose("the connection was closed.");
    await within(closed, new AbortController(), CLOSE_TIMEOUT_MS).catch(() => this.socket.terminate());
  }

  private hear(bytes: Buffer): void {
    if (this.lost !== null) return;
    try {
      const message = decodeFromExecutor(bytes);
      if (message.type === "state") this.keep(message);
      else if (message.type === "hello") this.greet(message);
      else if (message.type === "resetDone") this.afterReset();
      else if (message.type === "error") this.lose(message.message);
    } catch (error) {
      this.lose(messageOf(error));
    }
    for (const check of this.waiting) check();
  }

  /** A state from before the reset shows a scene that is gone. */
  private afterReset(): void {
    this.resetsDone++;
    this.unread = false;
    this.pass();
  }

  /** Only the first greeting counts, since the hardware rule was judged by it. */
  private greet(hello: Hello): void {
    this.hello ??= {
      ...hello,
      device: withoutToken(hello.device),
      unchecked: hello.unchecked.map(withoutToken),
    };
  }

  private keep(state: State): void {
    this.arrivedAtMs = performance.now();
    state.fault &&= withoutToken(state.fault);
    state.notReady &&= withoutToken(state.notReady);
    if (state.navigation?.message) state.navigation.message = withoutToken(state.navigation.message);
    if (state.report.fault) state.report.fault.message = withoutToken(state.report.fault.message);
    this.state = this.unread && this.state ? merged(this.state, state) : state;
    this.unread = true;
    this.answered = false;
  }
}
