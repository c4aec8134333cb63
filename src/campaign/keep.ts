import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { stringify } from "yaml";
import { runStory } from "../story/run-story.ts";
import { type Case, type Kit, loadedFor, variantOf } from "./plan.ts";
import { FALSE_SUCCESS, type RunResult } from "./run-result.ts";
import { storyOf } from "./story-of.ts";

/** Of a failed run, from the campaign's folder. */
export function storyFileOf(index: number): string {
  return `failures/run-${index}/story.yaml`;
}

/** From the campaign's folder. */
export function keptFolderOf({ name }: Pick<Case, "name">): string {
  return `traces/${name}`;
}

/** Writes a run as a story. It is the same every time, so playing it again gives its record. */
export async function keepRun(kit: Kit, file: string, result: RunResult, record: boolean): Promise<void> {
  const { index, outcome, problems } = result;
  const drawn = storyOf(kit, index);
  const ending = { outcome: outcome === "threw" ? drawn.expect.outcome : outcome };
  const expect = problems.includes(FALSE_SUCCESS) ? { ...ending, inserted: true } : ending;
  const story = { ...drawn, description: problems.join(" ") || drawn.description, expect };
  // An interrupt may have left half of it.
  if (record) await rm(dirname(file), { recursive: true, force: true });
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, stringify(story));
  if (!record) return;
  const loaded = loadedFor(kit, variantOf(kit.plan, index));
  await runStory(story, { loaded, record: dirname(file) }).catch((error) => {
    if (outcome !== "threw") throw error;
  });
}
