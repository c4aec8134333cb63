import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { readyCells } from "../../src/cell/find-cell.ts";
import { cellJsonSchema } from "../../src/cell/schema/outline.ts";

it("ships the current JSON Schema of a cell file (update it with `npx vitest run test/init -u`)", async () => {
  await expect(`${JSON.stringify(cellJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    "../../cells/cell.schema.json",
  );
});

it("points every ready cell at it", async () => {
  for (const name of await readyCells()) {
    const text = readFileSync(new URL(`../../cells/${name}.yaml`, import.meta.url), "utf8");
    expect(text).toContain("# yaml-language-server: $schema=cell.schema.json\n");
  }
});
