import type { Connection } from "../../remote/connection.ts";
import type { Hello, State } from "../../remote/messages.ts";

const PATIENCE_MS = 250;

/** A state, and when its joints were measured, on `performance.now()`. */
export interface Heard {
  readonly state: State;
  readonly measuredAtMs: number;
}

/** Hears a bridge's states. It has no way to send a command, whatever the robot declares. */
export class Listener {
  readonly hello: Hello;
  private newest: State | null = null;

  private constructor(private readonly connection: Connection) {
    this.hello = connection.hello;
  }

  static async open(url: string): Promise<Listener> {
    const { Connection } = await import("../../remote/connection.ts");
    return new Listener(await Connection.open(url));
  }

  /** Names the device. */
  get problem(): string | null {
    const { lost } = this.connection;
    return this.newest?.fault ?? (lost && `${this.hello.device}: ${lost}`);
  }

  /** Gives each new reading, or null for a state or a silence without one, until the connection ends. */
  async *hear(joints: readonly string[], rateHz: number): AsyncGenerator<Heard | null> {
    const { connection } = this;
    const timing = { rateHz, leaseTtlMs: PATIENCE_MS, maxLateMs: PATIENCE_MS };
    connection.send({ type: "start", joints: [...joints], kind: this.hello.commands[0], seed: 0, ...timing });
    while (connection.lost === null) {
      await connection.until(() => connection.hasNews, PATIENCE_MS);
      const state = connection.take();
      const isNew = state?.q && !this.isRepeat(state, 1000 / rateHz);
      this.newest = state ?? this.newest;
      yield isNew ? { state, measuredAtMs: connection.arrivedAtMs - (state.ageMs ?? 0) } : null;
      // In lockstep nothing else sets the pace.
      if (this.hello.lockstep) await connection.until(() => false, 1000 / rateHz);
      connection.pass();
    }
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** States carry only an age, so a repeat is one whose joints are the same and about a period older. */
  private isRepeat({ q, ageMs }: State, periodMs: number): boolean {
    const last = this.newest;
    const hasAged = (ageMs ?? 0) - (last?.ageMs ?? 0) > periodMs / 2;
    return hasAged && q?.every((value, joint) => value === last?.q?.[joint]) === true;
  }
}
