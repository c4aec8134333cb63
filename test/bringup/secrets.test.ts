import { expect, it } from "vitest";
import { bringupSchema } from "../../actors/cell/bringup.ts";
import { changedSettings } from "../../src/record/changed-settings.ts";
import { buildPreamble } from "../../src/record/write/preamble.ts";

const nodes = { policy: { command: ["serve", "--key", "hunter2"], env: { TOKEN: "swordfish" } } };
const plain = { name: "bench", hash: "h" };
const cell = { ...plain, bringup: bringupSchema.parse({ nodes }) };

it("keeps a node's arguments and environment out of the record", () => {
  const header = Buffer.from(buildPreamble({ cell }).header).toString();
  expect(header).toContain("bench");
  expect(header).not.toMatch(/hunter2|swordfish/);
});

it("does not list them as changes when a record is replayed with its cell", () => {
  expect(changedSettings(plain, cell)).toEqual([]);
});
