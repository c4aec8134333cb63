import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";

/** One clock for all of the campaign's processes. */
export const wallMs = (): number => Number(process.hrtime.bigint()) / 1e6;

type Calls = Record<string, (argument: never) => unknown>;

/** In a child: answers the parent's calls, and ends with it. */
export function offer(calls: Calls): void {
  process.on("disconnect", () => process.exit());
  process.on("message", async ({ name, argument }: { name: string; argument: never }) => {
    process.send?.({ value: await calls[name](argument) });
  });
  process.send?.({});
}

/** A process of the campaign's own, which takes one call at a time. */
export class Child<Offered extends Calls> {
  /** What it printed. A process that is about to be killed has no other way to be sure that it is heard. */
  lastWords = "";
  private readonly process: ChildProcess;
  private readonly ready: Promise<unknown>;
  private readonly closed: Promise<unknown[]>;

  constructor(script: string) {
    this.process = fork(new URL(script, import.meta.url), { stdio: ["ignore", "pipe", "inherit", "ipc"] });
    this.process.stdout?.on("data", (text) => {
      this.lastWords += text;
    });
    this.closed = once(this.process, "close");
    this.ready = Promise.race([once(this.process, "message"), this.closed]);
  }

  /** Null if SIGKILL came first. */
  async callOrDie<Name extends keyof Offered>(
    name: Name,
    argument: Parameters<Offered[Name]>[0],
  ): Promise<Awaited<ReturnType<Offered[Name]>> | null> {
    await this.ready;
    this.process.send({ name, argument });
    const [answer, signal] = await Promise.race([once(this.process, "message"), this.closed]);
    if (signal === "SIGKILL") return null;
    if (!answer?.value) throw new Error(`A child ended during ${String(name)}.`);
    return answer.value;
  }

  async call<Name extends keyof Offered>(
    name: Name,
    argument: Parameters<Offered[Name]>[0],
  ): Promise<Awaited<ReturnType<Offered[Name]>>> {
    const value = await this.callOrDie(name, argument);
    if (value === null) throw new Error(`A child was killed during ${String(name)}.`);
    return value;
  }

  async end(): Promise<void> {
    this.process.kill();
    await this.closed;
  }
}
