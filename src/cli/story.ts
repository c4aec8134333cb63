import type { Command } from "commander";
import { findStory, readyStories, runStory } from "../index.ts";
import { describeSummary } from "./describe-summary.ts";
import { EXTENSION_HELP, importExtension } from "./flags.ts";
import { conclude, JSON_HELP, type JsonFlag, table } from "./output.ts";
import { showProgress } from "./progress.ts";
import { newRunFolder } from "./run.ts";
import { abortOnStopSignals } from "./stop-signal.ts";

async function list(flags: JsonFlag): Promise<void> {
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

async function play(source: string, flags: JsonFlag & { out?: string; extension?: string }): Promise<void> {
  const story = await findStory(source);
  const result = await runStory(story, {
    record: flags.out ?? newRunFolder(story.name),
    extension: await importExtension(flags.extension),
    signal: abortOnStopSignals().signal,
    watch: flags.json ? undefined : showProgress,
  });
  const verdict = result.passed
    ? "The story went as expected."
    : `The story failed:\n${table(result.failures.map((failure) => [failure]))}`;
  const describe = (): string => [story.description, describeSummary(result.summary), verdict].join("\n\n");
  conclude(flags, { story: story.name, ...result }, describe, result.passed);
}

export function addStory(program: Command): void {
  program
    .command("story")
    .description("play a scenario and check its outcome, or list the ready ones")
    .argument("[story]", "a ready story's name, or a YAML or JSON file")
    .option("--out <dir>", "a new folder for the record (default: one under runs/)")
    .option("--extension <file>", EXTENSION_HELP)
    .option("--json", JSON_HELP)
    .action((source: string | undefined, flags: JsonFlag) =>
      source === undefined ? list(flags) : play(source, flags),
    );
}
