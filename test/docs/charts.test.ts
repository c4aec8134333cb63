import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { drawChart } from "../../src/charts/draw.ts";
import { everyChart } from "../../src/charts/export.ts";
import { readyCell } from "../charts/cells.ts";
import { sectionOf } from "./diagrams.ts";

it("the charts' page draws the charts as they are", async () => {
  const page = join(import.meta.dirname, "../../docs/charts.md");
  const [prose] = readFileSync(page, "utf8").split(/^### /m);
  const drawings = Object.values(everyChart(await readyCell("insert"))).map(({ logic }) => drawChart(logic));
  const sections = drawings.filter(({ states }) => states.length > 0).map(sectionOf);
  await expect(`${prose}${sections.join("\n\n")}\n`).toMatchFileSnapshot(page);
});
