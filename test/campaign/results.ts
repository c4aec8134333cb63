import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The whole lines of a campaign's results, in the order of their runs. */
export function resultsIn(folder: string) {
  const file = join(folder, "results.jsonl");
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line)).sort((a, b) => a.index - b.index);
}
