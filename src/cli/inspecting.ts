import { once } from "node:events";
import { InvalidArgumentError, Option } from "commander";
import { type OpenInspector, openInspector } from "../index.ts";
import { wholeNumber } from "./flags.ts";
import { type JsonFlag, tell } from "./output.ts";

export interface InspectFlags extends JsonFlag {
  /** A port, of which 0 is a free one. */
  readonly inspect?: number;
}

function port(text: string): number {
  if (/^-?\d/.test(text)) return wholeNumber(0, 65535)(text);
  throw new InvalidArgumentError("Give a port, or put the cell before --inspect.");
}

export function inspectOption(): Option {
  return new Option("--inspect [port]", "show the charts in Stately's hosted inspector, until Ctrl-C")
    .preset("0")
    .argParser(port);
}

/** With --inspect, keeps an inspector open around `play`, which returns the signal that Ctrl-C aborts. */
export async function withInspector(
  flags: InspectFlags,
  play: (inspect?: OpenInspector["inspect"]) => Promise<AbortSignal>,
): Promise<AbortSignal> {
  if (flags.inspect === undefined) return play();
  const { url, inspect, close } = await openInspector({ port: flags.inspect });
  tell(`Inspector: ${url} (opening it shows this run's charts and events to a page from stately.ai)`);
  try {
    const stop = await play(inspect);
    if (flags.json || stop.aborted) return stop;
    tell(`The inspector stays open at ${url} until Ctrl-C.`);
    await once(stop, "abort");
    return stop;
  } finally {
    await close();
  }
}
