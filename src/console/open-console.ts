import { type ChildProcess, fork } from "node:child_process";
import { createRequire } from "node:module";
import { constants, getPriority, setPriority } from "node:os";
import { resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../errors.ts";
import { checkKeys } from "../runtime/options.ts";
import { checkStory } from "../story/check-story.ts";
import type { Story } from "../story/story.ts";
import type { ServerOrder, ServerReport } from "./server/messages.ts";

export interface ConsoleOptions {
  /** A run's folder. Without one, the console opens on the gallery of stories. */
  readonly run?: string;
  /** The story that `run` plays, so that the page can say what it is about. */
  readonly story?: Story;
  /** On 127.0.0.1. By default a free one. */
  readonly port?: number;
  /** The run is about to be recorded, so its record is waited for. */
  readonly live?: boolean;
}

export interface OpenConsole {
  readonly url: string;
  /** Of the server's process. */
  readonly pid: number;
  /** Resolves once the server is gone, whether it was closed or crashed. It never rejects. */
  readonly closed: Promise<void>;
  close(): Promise<void>;
}

/** How long a server may take to tidy up before it is killed. */
const CLOSE_MS = 2000;

function orderOf(options: ConsoleOptions): ServerOrder {
  checkKeys(options, ["run", "story", "port", "live"]);
  const { run, story, port = 0, live = false } = options;
  if (!z.int().min(0).max(65535).safeParse(port).success)
    throw new InputError(`The console's port is ${port}. Give a whole number from 0 to 65535.`);
  if (run === undefined && !story && !live) return { run: null, story: null, port, live };
  if (typeof run !== "string" || run === "")
    throw new InputError("The console's `run` names no folder. Give the one that the run is recorded in.");
  return { run: resolve(run), story: story ? checkStory(story) : null, port, live };
}

function startServer(): ChildProcess {
  const main = createRequire(import.meta.url).resolve("#built/src/console/server/main");
  // The host's flags, such as --eval or a loader, are not meant for this process.
  const server = fork(main, { execArgv: [], stdio: ["ignore", "ignore", "ignore", "ipc"] });
  // At once, since a thread keeps the priority that it began with.
  if (server.pid) setPriority(server.pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
  return server;
}

function reportOf(server: ChildProcess, order: ServerOrder): Promise<ServerReport> {
  return new Promise((resolve) => {
    server.once("message", (report: ServerReport) => resolve(report));
    server.on("error", ({ message }) => resolve({ error: `The console cannot start: ${message}.` }));
    server.once("exit", (code, signal) =>
      resolve({ error: `The console's process ended as it started (${signal ?? `exit code ${code}`}).` }),
    );
    server.send(order);
  });
}

/**
 * Serves the console from a process of its own, which only reads the record and ends when this one does.
 * @throws InputError if the record does not open or the port is taken.
 */
export async function openConsole(options: ConsoleOptions = {}): Promise<OpenConsole> {
  const order = orderOf(options);
  const server = startServer();
  const closed = new Promise<void>((resolve) => {
    for (const ending of ["exit", "error"]) server.once(ending, () => resolve());
  });
  const close = async (): Promise<void> => {
    const deadline = setTimeout(() => server.kill("SIGKILL"), CLOSE_MS);
    server.kill();
    await closed;
    clearTimeout(deadline);
  };
  const report = await reportOf(server, order);
  if ("address" in report) return { url: `http://${report.address}/`, pid: server.pid ?? 0, closed, close };
  await close();
  throw new InputError(report.error);
}
