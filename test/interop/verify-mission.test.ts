import { expect, it, vi } from "vitest";
import { agreedOf } from "../../actors/authority/agreement.ts";
import { loadCell as loadBuilt, verify as verifyBuilt } from "../../dist/src/index.js";
import { loadCell, verify } from "../../src/index.ts";
import { expectCaught, PLANTED_IN_MISSION } from "../verify/planted.ts";

vi.mock("../../actors/authority/agreement.ts", { spy: true });

it("passes the deliver cell", { tags: "long", timeout: 120_000 }, async () => {
  const found = await verifyBuilt(await loadBuilt("deliver"));
  expect(found).toMatchObject({ result: "passed", counterexample: null });
});

it.each(Object.keys(PLANTED_IN_MISSION))("catches %s, with a story that plays", expectCaught, 60_000);

it.each([0, 1])("catches a lease that is granted on the word of executor %i alone", async (executor) => {
  vi.mocked(agreedOf).mockImplementation((reports) => reports[executor]);
  const { counterexample } = await verify(await loadCell("deliver"));
  vi.mocked(agreedOf).mockReset();
  expect(counterexample.promise).toBe("P2");
  expect(counterexample.steps.at(-1)).toContain("base:");
});
