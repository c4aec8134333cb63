import type { Command } from "commander";
import { findStory, InputError, readyStories, runStory, type Story } from "../index.ts";
import { describeSummary } from "./describe-summary.ts";
import { EXTENSION_HELP, importExtension } from "./flags.ts";
import { conclude, JSON_HELP, table } from "./output.ts";
import { showProgress } from "./progress.ts";
import { newRunFolder } from "./run-folder.ts";
import { abortOnStopSignals } from "./stop-signal.ts";
import { portOption, VIEW_HELP, type ViewFlags, withConsole } from "./viewing.ts";

interface StoryFlags extends ViewFlags {
  readonly out?: string;
  readonly extension?: string;
}

async function list(flags: StoryFlags): Promise<void> {
  if (flags.view || flags.port !== undefined)
    throw new InputError("The console needs a story to show. Name one, or use `reins view` for the gallery.");
  const stories = (await readyStories()).map(({ name, description }) => ({ name, description }));
  conclude(
    flags,
    { stories },
    () =>
      table(
        stories.map(({ name, description }) => [name, description]),
        "",
      ),
    true,
  );
}

async function play(story: Story, record: string, flags: StoryFlags): Promise<AbortSignal> {
  const { signal } = abortOnStopSignals();
  const result = await runStory(story, {
    record,
    extension: await importExtension(flags.extension),
    signal,
    watchable: flags.view,
    watch: flags.json ? undefined : showProgress,
  });
  const verdict = result.passed
    ? "The story went as expected."
    : `The story failed:\n${table(result.failures.map((failure) => [failure]))}`;
  const describe = (): string => [story.description, describeSummary(result.summary), verdict].join("\n\n");
  conclude(flags, { story: story.name, ...result }, describe, result.passed);
  return signal;
}

async function findAndPlay(source: string, flags: StoryFlags): Promise<void> {
  const story = await findStory(source);
  const { out = newRunFolder(story.name) } = flags;
  await withConsole(flags, { run: out, story }, () => play(story, out, flags));
}

export function addStory(program: Command): void {
  program
    .command("story")
    .description("play a scenario and check its outcome, or list the ready ones")
    .argument("[story]", "a ready story's name, or a YAML or JSON file")
    .option("--out <dir>", "a new folder for the record (default: one under runs/)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--view", VIEW_HELP)
    .addOption(portOption())
    .option("--json", JSON_HELP)
    .action((source: string | undefined, flags: StoryFlags) =>
      source === undefined ? list(flags) : findAndPlay(source, flags),
    );
}
