import { basename } from "node:path";
import { storyTopics } from "../../story/find-story.ts";
import type { Story } from "../../story/story.ts";
import type { StoryCard } from "../protocol.ts";

function cardIn(group: string, { name, description, cell, expect }: Story): StoryCard {
  return { name, description, group, cell: basename(cell), outcome: expect.outcome ?? "promises kept" };
}

export async function readyCards(): Promise<StoryCard[]> {
  return Object.entries(await storyTopics()).flatMap(([topic, stories]) =>
    stories.map((story) => cardIn(topic, story)),
  );
}

export async function cardOf(story: Story): Promise<StoryCard> {
  const ready = (await readyCards()).find(({ name }) => name === story.name);
  return cardIn(ready?.group ?? "Your own", story);
}
