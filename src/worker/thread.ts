import { once } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { InspectionEvent } from "xstate";
import type { Cell } from "../../actors/cell/cell.ts";
import { TOPICS } from "../../actors/packets.ts";
import type { Robot } from "../../actors/ports.ts";
import type { Extension } from "../../actors/task/guards.ts";
import { CHARTS, type ChartName } from "../../machines/routing.ts";
import { InputError, messageOf } from "../errors.ts";
import { packed } from "../inspect/across-threads.ts";
import { withoutRepeats } from "../inspect/without-repeats.ts";
import type { MissionActions } from "../mission/action.ts";
import { armBehind, robotAt } from "../remote/robot-at.ts";
import { drive } from "../runtime/loop.ts";
import { checkExtension } from "../runtime/options.ts";
import { releaseRobot } from "../runtime/release.ts";
import { Session } from "../runtime/session.ts";
import { warmUp } from "../runtime/warm-up.ts";
import { simulate } from "../sim/simulate.ts";
import { awaitsHandshake } from "../trial/papers.ts";
import { HostPolicy } from "./host-policy.ts";
import { type News, type ThreadData, type ToHost, type ToThread, UNREAD } from "./messages.ts";
import { takeRealTimePriority } from "./priority.ts";
import { watchVitals } from "./vitals.ts";

/** What a worker's `module` may export. */
export interface WorkerModule extends MissionActions {
  /** Without one, the built-in simulator. */
  robot?(cell: Cell, options: { seed: number }): Robot | Promise<Robot>;
  readonly extension?: Extension;
}

const NEWS_EVERY_MS = 10;
/** About ten seconds' worth. A host that is further behind loses news, and the robot loses nothing. */
const MAX_UNREAD = 1000;

const port = parentPort as MessagePort;
const data: ThreadData = workerData;

function post(message: ToHost): void {
  Atomics.add(data.shared, UNREAD, 1);
  port.postMessage(message);
}

function postUnlessBehind(message: ToHost): boolean {
  const keepsUp = Atomics.load(data.shared, UNREAD) < MAX_UNREAD;
  if (keepsUp) post(message);
  return keepsUp;
}

/** Gathers what the host watches. The returned function sends it. */
function gatherNews(session: Session, inspected: InspectionEvent[]): () => void {
  const chartNews = (chart: ChartName): News => {
    const { value, context } = session.core.snapshotOf(chart);
    return { chart, snapshot: { value, context } };
  };
  const news = CHARTS.map(chartNews);
  let dropped = 0;
  TOPICS.forEach((topic, flag) => {
    session.stream(topic).subscribe((packet) => data.shared[flag] && news.push({ topic, packet }));
  });
  session.stream("transition").subscribe(({ machine }) => news.push(chartNews(machine)));
  return () => {
    if (inspected.length > 0) news.push(...inspected.splice(0).flatMap(packed));
    dropped = postUnlessBehind({ type: "news", news, dropped }) ? 0 : dropped + news.length;
    news.length = 0;
  };
}

/** Resolves when the host starts the run, or closes without one. */
function obeyHost(session: Session, policy: HostPolicy): Promise<"run" | "close"> {
  return new Promise((resolve) => {
    port.on("message", (message: ToThread) => {
      if (message.type === "input") session.inbox.put(message.input);
      else if (message.type === "reply") session.deliver(message.input, message.dueMs);
      else if (message.type === "settled") policy.settled(message.calls);
      else if (message.type === "pictured") session.pictures?.arrived(message.camera, message.step);
      else {
        if (message.type === "run") session.ending.limits = message.options;
        else session.ending.interrupted = true;
        resolve(message.type);
      }
    });
  });
}

async function serve(robot: Robot, { extension, navigator, armActions }: WorkerModule): Promise<ToHost> {
  // Until the thread is ready, the host sends nothing but what came of its handshake.
  const greeting = awaitsHandshake(data.papers) ? (await once(port, "message"))[0].input : undefined;
  const clock = armBehind(robot)?.connection.isVirtual ? "virtual" : "paced";
  const inspected: InspectionEvent[] = [];
  const inspect = data.isInspected ? withoutRepeats((event) => inspected.push(event)) : undefined;
  const session = new Session({ ...data, inspect, robot, extension, navigator, armActions, greeting, clock });
  const policy = new HostPolicy(postUnlessBehind);
  session.policy = policy;
  // A driver's own callbacks run on this thread. If one throws, the robot must still be stopped.
  process.on("uncaughtException", (error) => {
    session.inbox.put({
      type: "watchdog",
      code: "DRIVER_FAILED",
      message: `The driver threw: ${messageOf(error)}`,
    });
  });
  const sendNews = gatherNews(session, inspected);
  await session.openFiles();
  if (clock === "paced") warmUp(data.cell, session.kind);
  sendNews();
  const order = obeyHost(session, policy);
  post({ type: "ready", trial: session.trial, executor: session.executor });
  const ticksPerNews = Math.ceil(NEWS_EVERY_MS / session.clock.periodMs);
  const tellVitals =
    data.vitalsEveryMs === undefined
      ? null
      : watchVitals(session, data.vitalsEveryMs, (vitals) => postUnlessBehind({ type: "vitals", vitals }));
  const tick = (): void => {
    session.tick();
    tellVitals?.();
    if (session.core.bus.cycle % ticksPerNews === 0) sendNews();
  };
  if ((await order) === "run") await drive(session, tick);
  sendNews();
  return { type: "done", summary: await session.finish() };
}

async function main(): Promise<ToHost> {
  const module: WorkerModule = data.module === undefined ? {} : await import(data.module);
  if (
    data.module !== undefined &&
    !(module.robot ?? module.extension ?? module.navigator ?? module.armActions)
  ) {
    throw new InputError(
      `${data.module} exports neither a \`robot\` function nor an \`extension\`. Export one, or a mission's actions.`,
    );
  }
  checkExtension(data.cell, module.extension);
  if (data.priority !== undefined) takeRealTimePriority(data.priority);
  const { cell, seed, robotUrl } = data;
  if (robotUrl !== undefined && module.robot)
    throw new InputError(`${data.module} exports a \`robot\`, and a robot's URL is given too. Keep one.`);
  const robot = await (robotUrl === undefined
    ? (module.robot ?? simulate)(cell, { seed })
    : robotAt(robotUrl, cell, { base: data.baseUrl }));
  try {
    return await serve(robot, module);
  } finally {
    await releaseRobot(robot, (error) => post({ type: "error", error }));
  }
}

post(await main().catch((error) => ({ type: "failed", error, isInputError: error instanceof InputError })));
