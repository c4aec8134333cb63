import { readdirSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { basename } from "node:path";

/** Each figure under its name. A name that ends in "MB" is memory, and the rest are counts. */
export type Sample = Readonly<Record<string, number>>;

// biome-ignore lint/suspicious/noExplicitAny: each method of the inspector has a reply of its own
type Call = (method: string, params?: object) => Promise<any>;

/** Runs in the thread that it measures, on all of that thread's live objects, so it may use nothing from this file. */
function countListeners(this: object[]): { listeners: number; subscribers: number } {
  const { EventEmitter } = process.getBuiltinModule("node:events");
  const own = (object: object, key: PropertyKey) => Object.getOwnPropertyDescriptor(object, key)?.value;
  const targetKey = Object.getOwnPropertySymbols(new EventTarget()).find(
    (key) => key.description === "kEvents",
  );
  let [listeners, subscribers] = [0, 0];
  for (const object of this) {
    if (object instanceof EventEmitter && own(object, "_events"))
      for (const name of object.eventNames()) listeners += object.listenerCount(name);
    for (const { size } of own(object, targetKey as symbol)?.values() ?? []) listeners += size;
    // An RxJS subject keeps an array, and an XState actor a set.
    const observers = own(object, "observers");
    subscribers += observers?.length ?? observers?.size ?? 0;
  }
  return { listeners, subscribers };
}

function memoryAndHandles(): Sample {
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  const handles = process.getActiveResourcesInfo().length;
  return { "heap MB": heapUsed / 1e6, "buffers MB": arrayBuffers / 1e6, handles };
}

async function sampleThread(call: Call): Promise<Sample> {
  const objectGroup = "soak";
  // A query collects garbage first. Unlike HeapProfiler.collectGarbage, it reaches a thread whose event loop never turns.
  const instancesOf = async (expression: string): Promise<string> => {
    const { result } = await call("Runtime.evaluate", { expression, objectGroup });
    const { objects } = await call("Runtime.queryObjects", {
      prototypeObjectId: result.objectId,
      objectGroup,
    });
    return objects.objectId;
  };
  const run = async (task: () => Sample, objectId: string): Promise<Sample> => {
    const order = { functionDeclaration: String(task), objectId, returnByValue: true };
    const { result, exceptionDetails } = await call("Runtime.callFunctionOn", order);
    await call("Runtime.releaseObjectGroup", { objectGroup });
    if (exceptionDetails) throw new Error(result.description);
    return result.value;
  };
  const listening = await run(countListeners, await instancesOf("Object.prototype"));
  return { ...(await run(memoryAndHandles, await instancesOf("({})"))), ...listening };
}

/** Measures this process on Linux, and each of its JavaScript threads through the inspector, with no port. */
export class Gauges {
  private readonly session = new Session();
  private readonly workers = new Map<string, string>();
  private readonly answers = new Map<number, (result: unknown) => void>();
  private calls = 0;

  static async open(): Promise<Gauges> {
    const gauges = new Gauges();
    const { session, workers, answers } = gauges;
    session.connect();
    session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) =>
      workers.set(sessionId, basename(workerInfo.url, ".js")),
    );
    session.on("NodeWorker.detachedFromWorker", ({ params }) => {
      workers.delete(params.sessionId);
      for (const answer of answers.values()) answer(Promise.reject(new Error("A thread ended in a sample.")));
      answers.clear();
    });
    session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => {
      const { id, result } = JSON.parse(params.message);
      answers.get(id)?.(result);
      answers.delete(id);
    });
    await session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
    return gauges;
  }

  async sample(): Promise<Sample> {
    const threads: [string, Call][] = [
      ["main", (method, params) => this.session.post(method, params)],
      ...[...this.workers].map(([sessionId, name]): [string, Call] => [name, this.callOn(sessionId)]),
    ];
    const sample: Record<string, number> = {};
    for (const [thread, call] of threads)
      for (const [name, value] of Object.entries(await sampleThread(call)))
        sample[`${thread}: ${name}`] = value;
    return {
      ...sample,
      "resident MB": process.memoryUsage.rss() / 1e6,
      "file descriptors": readdirSync("/proc/self/fd").length,
      threads: readdirSync("/proc/self/task").length,
    };
  }

  close(): void {
    this.session.disconnect();
  }

  private callOn(sessionId: string): Call {
    return (method, params) =>
      new Promise((resolve, reject) => {
        const id = ++this.calls;
        this.answers.set(id, resolve);
        const message = JSON.stringify({ id, method, params });
        this.session.post("NodeWorker.sendMessageToWorker", { sessionId, message }).catch(reject);
      });
  }
}
