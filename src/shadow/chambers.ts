import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import type { Cell } from "../../actors/cell/cell.ts";
import { messageOf } from "../errors.ts";
import type { Answer, Judgement } from "./judge.ts";

/** A thread on which replies are judged, in turn, so that no control loop waits for that. */
export class Chambers {
  private readonly worker: Worker;
  private readonly waiting: ((result: Judgement | string) => void)[] = [];
  private failure: string | null = null;

  constructor(cell: Cell) {
    const script = createRequire(import.meta.url).resolve("#built/src/shadow/judge-thread");
    this.worker = new Worker(script, { workerData: cell, execArgv: [] });
    this.worker.on("message", (result) => this.answer(result));
    this.worker.on("error", (error) => {
      this.failure = messageOf(error);
      while (this.waiting.length > 0) this.answer(this.failure);
    });
    this.worker.unref();
  }

  get backlog(): number {
    return this.waiting.length;
  }

  /** A text says why there is no judgement. */
  judge(answer: Answer): Promise<Judgement | string> {
    if (this.failure !== null) return Promise.resolve(this.failure);
    this.worker.ref();
    this.worker.postMessage(answer);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  async close(): Promise<void> {
    await this.worker.terminate();
  }

  private answer(result: Judgement | string): void {
    this.waiting.shift()?.(result);
    if (this.waiting.length === 0) this.worker.unref();
  }
}
