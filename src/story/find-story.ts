import { dirname, resolve } from "node:path";
import { isFile, readyCells, similarFile } from "../cell/find-cell.ts";
import { readYamlFile } from "../cell/yaml/yaml-file.ts";
import { InputError } from "../errors.ts";
import { closest } from "../suggest.ts";
import { checkStory } from "./check-story.ts";
import type { Story } from "./story.ts";

/** Stories import this package, so the compiler must not follow the way back. */
const BUILT_STORIES: string = "#built/stories/index";

/** The ready stories, under the title of each topic. */
export async function storyTopics(): Promise<Readonly<Record<string, readonly Story[]>>> {
  return (await import(BUILT_STORIES)).topics;
}

/** The stories that come with the package. */
export async function readyStories(): Promise<Story[]> {
  return structuredClone(Object.values(await storyTopics()).flat());
}

/** JSON is read as YAML, which gives its mistakes a line too. */
async function readStory(path: string): Promise<Story> {
  const file = await readYamlFile(path);
  const story = checkStory(file.data, (...problem) => file.place(...problem));
  const isReady = (await readyCells()).includes(story.cell);
  return isReady ? story : { ...story, cell: resolve(dirname(path), story.cell) };
}

/** A story file, or else the ready story of that name. */
export async function findStory(source: string): Promise<Story> {
  if (await isFile(source)) return readStory(source);
  const stories = await readyStories();
  const names = stories.map(({ name }) => name);
  if (names.includes(source)) return stories[names.indexOf(source)];
  const meant = (await similarFile(source)) ?? closest(source, names);
  const guess = meant ? ` Did you mean "${meant}"?` : "";
  throw new InputError(
    `${source}: there is no such story or file.${guess} Give a ready story's name, or a JSON or YAML file.`,
  );
}
