import { z } from "zod";
import { type Path, pathText } from "../cell/problem.ts";
import { type Placed, refusal } from "../cell/refusal.ts";
import type { Outline } from "../cell/schema/outline.ts";
import { explainIssues } from "../cell/schema/parse-settings.ts";
import { type CheckedStory, storySchema } from "./story.ts";

type Place = (path: Path, text: string, inKey?: boolean) => Placed;

const inMemory: Place = (_, text) => ({ offset: 0, text: `story: ${text}` });

/** @throws InputError with the place, the cause and the fix of each mistake. */
export function checkStory(data: unknown, place: Place = inMemory): CheckedStory {
  const parsed = storySchema.safeParse(data, { error: () => "" });
  if (parsed.success) return parsed.data;
  const outline = z.toJSONSchema(storySchema, { io: "input" }) as Outline;
  throw refusal(
    explainIssues(parsed.error.issues, data, outline).map(({ path, message, inKey }) =>
      place(path, path.length > 0 ? `${pathText(path)}: ${message}` : message, inKey),
    ),
  );
}
