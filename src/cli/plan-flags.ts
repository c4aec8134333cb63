import { type Command, InvalidArgumentError, Option } from "commander";
import { parse } from "yaml";
import type { PlayOptions } from "../index.ts";
import { ProgressDisplay } from "./campaign-progress.ts";
import { collect, wholeNumber } from "./flags.ts";
import { JSON_HELP, type JsonFlag } from "./output.ts";
import { abortOnStopSignals } from "./stop-signal.ts";

export type Params = Record<string, unknown[]>;

/** What every command on the campaign runner takes. */
export interface PlanFlags extends JsonFlag {
  readonly runs?: number;
  readonly seed?: number;
  readonly fault?: string[];
  readonly skill?: string;
  readonly jobs?: number;
  readonly redis?: string;
  readonly out?: string;
}

function parseValues(text: string): unknown[] {
  try {
    return parse(`[${text}]`, { logLevel: "error" });
  } catch {
    return [];
  }
}

function split(text: string): [string, unknown[]] {
  const [, path, list = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  const values = parseValues(list);
  return [path, Array.isArray(values) ? values : []];
}

export function collectParam(text: string, earlier: Params = {}): Params {
  const [path, values] = split(text);
  if (values.length === 0)
    throw new InvalidArgumentError(
      "Give a key of the cell and its values, such as robot.toolSpeedMps=0.5,1.",
    );
  if (Object.hasOwn(earlier, path))
    throw new InvalidArgumentError(`Give all values of ${path} in one --param.`);
  return { ...earlier, [path]: values };
}

export function collectSetting(text: string, earlier: object = {}): Record<string, unknown> {
  const [path, values] = split(text);
  if (values.length === 1) return { ...earlier, [path]: values[0] };
  throw new InvalidArgumentError(
    "Give a key of the cell and one value, such as contact.controller=impedance.",
  );
}

export function addPlanFlags(command: Command): Command {
  return command
    .option("--seed <n>", "the first seed (default: 0)", wholeNumber(0))
    .option("--fault <spec>", "kind[=value][@when] for every run, as often as needed", collect)
    .option("--skill <name>", "which skill to run (default: the cell's first)")
    .addOption(
      new Option("--jobs <n>", "local threads (default: one a core)")
        .argParser(wholeNumber(1, 256))
        .conflicts("redis"),
    )
    .option("--redis <url>", "hand the runs to each `reins worker` on this Redis")
    .option("--out <dir>", "a new folder, or one to resume (default: under runs/, named after the plan)")
    .option("--json", JSON_HELP);
}

/** Plays with a progress display, until done or Ctrl-C. */
export function withProgress<Result>(play: (options: PlayOptions) => Promise<Result>): Promise<Result> {
  const display = new ProgressDisplay();
  return play({ signal: abortOnStopSignals().signal, onProgress: display.show }).finally(() =>
    display.clear(),
  );
}
