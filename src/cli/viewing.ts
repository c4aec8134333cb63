import { once } from "node:events";
import { Option } from "commander";
import { type ConsoleOptions, InputError, type OpenConsole, openConsole } from "../index.ts";
import { wholeNumber } from "./flags.ts";
import { type JsonFlag, tell } from "./output.ts";

export interface ViewFlags extends JsonFlag {
  readonly view?: boolean;
  readonly port?: number;
}

export const VIEW_HELP = "serve the console, and keep it open after the run until Ctrl-C";

export function portOption(): Option {
  return new Option("--port <n>", "the console's port on 127.0.0.1 (default: a free one)").argParser(
    wholeNumber(0, 65535),
  );
}

/** Waits for Ctrl-C. False if the console ended before that. */
export async function stayOpen({ url, closed }: OpenConsole, stop: AbortSignal): Promise<boolean> {
  if (stop.aborted) return true;
  tell(`The console stays open at ${url} until Ctrl-C.`);
  await Promise.race([once(stop, "abort"), closed]);
  if (!stop.aborted) tell("The console's process has ended. Open it again with `reins view`.");
  return stop.aborted;
}

/**
 * With --view, keeps a console open around `play`, which records a run and prints its result.
 * `play` returns the signal that Ctrl-C aborts.
 */
export async function withConsole(
  flags: ViewFlags,
  shown: Pick<ConsoleOptions, "run" | "story">,
  play: () => Promise<AbortSignal>,
): Promise<void> {
  if (!flags.view && flags.port !== undefined)
    throw new InputError("--port is the console's, and this run has none. Add --view.");
  const opened = flags.view ? await openConsole({ ...shown, port: flags.port, live: true }) : null;
  if (opened && flags.json) tell(opened.url);
  else if (opened) process.stdout.write(`${opened.url}\n`);
  try {
    const stop = await play();
    if (opened && !flags.json) await stayOpen(opened, stop);
  } finally {
    await opened?.close();
  }
}
