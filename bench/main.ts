import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { node, type Result } from "./measure.ts";

// Each case runs alone in a fresh process, and prints its results as JSON.

const { values, positionals } = parseArgs({ options: { json: { type: "boolean" } }, allowPositionals: true });
const folder = join(import.meta.dirname, "cases");
const known = readdirSync(folder).flatMap((file) => /^([\w-]+)\.js$/.exec(file)?.[1] ?? []);
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no case "${unknown}". Choose from ${known.join(", ")}.`);
  process.exit(2);
}

const results: Result[] = [];
for (const name of positionals.length > 0 ? positionals : known) {
  console.error(`Measuring ${name}...`);
  const measured: Result[] = JSON.parse((await node(join(folder, `${name}.js`))).stdout);
  results.push(...measured);
  for (const { name, ratio, target, met, detail } of values.json ? [] : measured) {
    console.log(`${met ? "met   " : "MISSED"} ${name}: ${ratio} (target ${target})\n       ${detail}`);
  }
}
if (values.json) console.log(JSON.stringify(results, null, 2));
