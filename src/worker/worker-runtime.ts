import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { Worker } from "node:worker_threads";
import { type Observable, Subject } from "rxjs";
import type { Cell } from "../../actors/cell/cell.ts";
import type { Input } from "../../actors/inputs.ts";
import { TOPICS } from "../../actors/packets.ts";
import type { ChartName } from "../../machines/routing.ts";
import { Cameras } from "../cameras/cameras.ts";
import { InputError, messageOf } from "../errors.ts";
import { type Inspected, unpackingFor } from "../inspect/across-threads.ts";
import { betweenTicks } from "../inspect/host-inspector.ts";
import { PolicyLink } from "../policy/link.ts";
import { asPolicy, labelOf } from "../policy/policy.ts";
import type { ExecutorFacts } from "../remote/facts.ts";
import { type FrameFeed, framesAt } from "../remote/frames.ts";
import { type ChartSnapshot, HostView } from "../runtime/host-view.ts";
import { type CommonOptions, checkOptions, checkRunOptions, type RuntimeBase } from "../runtime/options.ts";
import { personFor } from "../runtime/person.ts";
import { release } from "../runtime/release.ts";
import type { Summary } from "../runtime/summary.ts";
import { Shadow } from "../shadow/shadow.ts";
import { type Papers, readPapers } from "../trial/papers.ts";
import {
  type News,
  type Standing,
  type Supervised,
  type ThreadData,
  type ToHost,
  type ToThread,
  UNREAD,
} from "./messages.ts";
import type { Vitals } from "./vitals.ts";

export interface WorkerRuntimeOptions extends CommonOptions {
  /** A `WorkerModule`, loaded on the control thread: the host's robot and guards. */
  readonly module?: URL | string;
  /** An executor in another process, as `bridge://HOST:PORT`. */
  readonly robot?: string;
  /** With `robot`: the executor of the cell's base. Default: the one that the arm's names. */
  readonly base?: string;
  /** The file of a mission's ledger. */
  readonly ledger?: string;
  /** On Linux: a real-time priority for the control thread, from 1 to 99, so that other programs cannot delay a tick. */
  readonly priority?: number;
}

/** The host's end of a control thread. The policy, with its sockets and encoding, stays on this side. */
class ControlThread {
  readonly view: HostView;
  readonly link: PolicyLink;
  readonly cameras: Cameras;
  readonly ready: Promise<Standing>;
  readonly finished: Promise<Summary>;
  readonly vitals$ = new Subject<Vitals>();
  shadow: Shadow | null = null;
  private readonly worker: Worker;
  private readonly inspect: ((inspected: Inspected) => void) | undefined;
  private feed: FrameFeed | null = null;
  private isVirtual = false;
  private calls = 0;
  private readonly shared = new Int32Array(new SharedArrayBuffer(4 * (UNREAD + 1)));
  private readonly snapshots = new Map<ChartName, ChartSnapshot>();

  constructor(
    { cell, skill, seed = 0, record, faults = [], module, ...options }: WorkerRuntimeOptions,
    papers: Papers,
    supervised: Supervised | undefined,
  ) {
    const policy = asPolicy(options.policy);
    const url = typeof module === "string" && !module.startsWith("file:") ? pathToFileURL(module) : module;
    const workerData: ThreadData = {
      ...{ cell, skill, seed, record, faults, papers, shared: this.shared },
      ...supervised,
      episodes: options.episodes,
      ledger: options.ledger,
      policyLabel: labelOf(policy),
      module: url?.toString(),
      robotUrl: options.robot,
      baseUrl: options.base,
      priority: options.priority,
      isInspected: options.inspect !== undefined,
    };
    this.view = new HostView((chart) => this.snapshots.get(chart) as ChartSnapshot);
    this.inspect = options.inspect && unpackingFor(betweenTicks(options.inspect, this.view));
    this.cameras = new Cameras(cell, (input) => this.post({ type: "input", input }));
    this.link = new PolicyLink(policy, cell, this.cameras, (input, dueMs) =>
      this.post({ type: "reply", input, dueMs }),
    );
    this.worker = new Worker(createRequire(import.meta.url).resolve("#built/src/worker/thread"), {
      workerData,
      // A loader may be needed for the host's module. The flags for a script given as text are refused.
      execArgv: process.execArgv.some((flag) => flag.startsWith("--input-type")) ? [] : undefined,
      // A small young generation keeps each collection short and the memory flat.
      resourceLimits: { maxYoungGenerationSizeMb: 12 },
    });
    const ended = new Promise<Summary>((resolve, reject) => {
      this.worker.on("error", reject);
      this.worker.on("exit", () => reject(new Error("The control thread ended before its run did.")));
      this.worker.on("message", (message: ToHost) => {
        Atomics.sub(this.shared, UNREAD, 1);
        if (message.type === "done") resolve(message.summary);
        else if (message.type !== "failed") this.hear(message);
        else reject(message.isInputError ? new InputError(messageOf(message.error)) : message.error);
      });
    });
    this.finished = ended.finally(() => this.release());
    this.ready = new Promise((resolve, reject) => {
      this.worker.on("message", (message: ToHost) => message.type === "ready" && resolve(message));
      this.finished.catch(reject);
    });
  }

  post(message: ToThread): void {
    this.tellWhatIsWatched();
    this.worker.postMessage(message);
  }

  /** Pictures come to this thread, so that they never delay a command. */
  async attend({ url, lockstep, virtualClock }: ExecutorFacts, cell: Cell): Promise<void> {
    this.isVirtual = virtualClock;
    this.feed = await framesAt(url, cell);
    this.feed.start((camera, frame, step) => {
      this.cameras.push(camera, frame);
      if (lockstep) this.post({ type: "pictured", camera, step });
    });
  }

  private async tellWhenSettled(calls: number): Promise<void> {
    while (this.link.busy) await this.link.busy;
    await this.shadow?.busy;
    this.post({ type: "settled", calls });
  }

  private hear(message: ToHost): void {
    if (message.type === "ask") this.link.ask(message.request);
    else if (message.type === "handshake") this.link.handshake();
    else if (message.type === "vitals") this.vitals$.next(message.vitals);
    else if (message.type === "error") this.view.report(message.error);
    else if (message.type === "news") this.spread(message.news, message.dropped);
    if (this.isVirtual && (message.type === "ask" || message.type === "handshake"))
      this.tellWhenSettled(++this.calls);
  }

  private spread(news: readonly News[], dropped: number): void {
    const { view } = this;
    if (dropped > 0)
      view.report(new Error(`The host fell behind, and missed ${dropped} packets. The record has them.`));
    for (const item of news) {
      if ("topic" in item) view.topics[item.topic].post(item.packet as never);
      else if ("sessionId" in item) this.inspect?.(item);
      else {
        this.snapshots.set(item.chart, item.snapshot);
        view.chartChanged(item.chart, item.snapshot);
      }
    }
    view.deliver();
    this.tellWhatIsWatched();
  }

  private tellWhatIsWatched(): void {
    this.shared.set(TOPICS.map((topic) => Number(this.view.topics[topic].observed)));
  }

  private async release(): Promise<void> {
    this.feed?.close();
    await Promise.all([this.worker.terminate(), release(this.link, this.view.report)]);
    this.view.close();
  }
}

/** Builds a runtime whose core runs paced on its own thread, so that the host cannot stall the robot. */
export async function createWorkerRuntime(options: WorkerRuntimeOptions): Promise<RuntimeBase> {
  return (await openThread(options)).runtime;
}

/** A runtime, with the ways in and out that only a bring-up's node has. */
export interface ThreadRuntime {
  readonly runtime: RuntimeBase;
  readonly vitals$: Observable<Vitals>;
  put(input: Input): void;
}

export async function openThread(
  options: WorkerRuntimeOptions,
  supervised?: Supervised,
): Promise<ThreadRuntime> {
  checkOptions(options, ["module", "robot", "base", "priority"]);
  if (options.robot !== undefined && typeof options.robot !== "string")
    throw new InputError(
      "A worker's `robot` is a URL, such as bridge://127.0.0.1:7447. Put a driver in `module`.",
    );
  if (options.ledger !== undefined && typeof options.ledger !== "string")
    throw new InputError("A worker opens its `ledger` itself. Pass the file's name.");
  if (options.base !== undefined && options.robot === undefined)
    throw new InputError("`base` is the URL of a base, and the arm has none. Give `robot` too.");
  const thread = new ControlThread(options, await readPapers(options), supervised);
  thread.link.handshake();
  const [{ trial, executor }] = await Promise.all([thread.ready, thread.link.busy]);
  if (executor)
    await thread.attend(executor, options.cell).catch(async (error) => {
      thread.post({ type: "close" });
      await thread.finished;
      throw error;
    });
  const shadow = await Shadow.open(options, thread.view.streams, thread.cameras);
  thread.shadow = shadow;
  const finished = (): Promise<Summary> => shadow?.conclude(thread.finished) ?? thread.finished;
  let taken = false;
  const close = (): Promise<Summary> => {
    taken = true;
    thread.post({ type: "close" });
    return finished();
  };
  const put = (input: Input): void => thread.post({ type: "input", input });
  const runtime: RuntimeBase = {
    ...thread.view.streams,
    human: personFor(options, (request) => put({ type: "human", request })),
    trial,
    executor,
    pushFrame: (camera, frame) => thread.cameras.push(camera, frame),
    async run({ signal, ...limits } = {}) {
      if (taken) throw new InputError("This runtime is already running, or closed. Make a new one.");
      checkRunOptions(limits);
      taken = true;
      if (signal?.aborted) return close();
      thread.post({ type: "run", options: limits });
      const interrupt = (): void => thread.post({ type: "close" });
      signal?.addEventListener("abort", interrupt);
      return finished().finally(() => signal?.removeEventListener("abort", interrupt));
    },
    close,
  };
  return { runtime, put, vitals$: thread.vitals$ };
}
