import { expect, it, vi } from "vitest";
import { Census } from "../../src/bringup/process/census.ts";
import { HAS_PROC, listPids } from "../../src/bringup/process/proc.ts";

vi.mock("../../src/bringup/process/proc.ts", { spy: true });

it.runIf(HAS_PROC)("keeps its members when /proc cannot be listed, and looks again", async () => {
  vi.mocked(listPids).mockImplementation(() => {
    throw new Error("EMFILE");
  });
  const census = new Census("REINS_FAMILY_test");
  census.adopt("family", { pid: 12345, name: "node", startTicks: 1 });
  await census.update();
  expect(census.known("family")).toHaveLength(1);
  vi.mocked(listPids).mockImplementation(() => []);
  await census.update();
  expect(census.known("family")).toEqual([]);
});
