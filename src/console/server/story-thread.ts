import { runStory } from "../../story/run-story.ts";
import type { Story } from "../../story/story.ts";

export default async function play({ story, record }: { story: Story; record: string }): Promise<void> {
  await runStory(story, { record });
}
