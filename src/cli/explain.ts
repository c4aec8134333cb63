import { type BringupStory, describeExplanation, explainBringup, explainRun, InputError } from "../index.ts";
import { conclude, type JsonFlag, seconds } from "./output.ts";
import { inert } from "./up-view.ts";

function headline({ ending }: BringupStory): string {
  if (!ending) return "The bring-up has no ending: it still runs, or its supervisor was killed.";
  return ending.kind === "interrupted" ? ending.why : `The bring-up ${ending.kind}. ${ending.why}`;
}

function describeStory(story: BringupStory): string {
  const { failures, restarts, permits, logs, records, record } = story;
  const restarted = Object.entries(restarts).map(([node, count]) => `${node} ${count}`);
  const others = records.filter((other) => other !== record);
  const lines = [
    headline(story),
    ...failures.map(({ node, atMs, why }) => `  At ${seconds(atMs)}, node "${node}" ${why}.`),
    `Restarts: ${restarted.join(", ") || "none"}. Permits given: ${permits}.`,
    `The logs are in ${logs}`,
    ...(others.length > 0 ? [`Other records: ${others.join(", ")}`] : []),
    "",
    record === null ? "No runtime left a record." : `From the record in ${record}:`,
  ];
  return lines.map(inert).join("\n");
}

async function explainStory(bringup: BringupStory, flags: JsonFlag): Promise<void> {
  const story = describeStory(bringup);
  try {
    const run = bringup.record === null ? null : await explainRun(bringup.record);
    const describe = (): string => (run ? `${story}\n${describeExplanation(run)}` : story);
    conclude(flags, { ...run, bringup }, describe, true);
  } catch (error) {
    // A runtime that was killed as it started leaves an empty record, which must not hide the story.
    if (!(error instanceof InputError)) throw error;
    conclude(flags, { problem: error.message, bringup }, () => `${story}\n${error.message}`, true);
  }
}

export async function explain(run: string, flags: JsonFlag): Promise<void> {
  const story = explainBringup(run);
  if (story) return explainStory(story, flags);
  const explanation = await explainRun(run);
  conclude(flags, explanation, () => describeExplanation(explanation), true);
}
