import { expect, it } from "vitest";
import { assign, createMachine } from "xstate";
import { loadCell } from "../../src/index.ts";
import { chartModels } from "../../src/testing/chart-models.ts";
import { explore } from "../../src/testing/explore.ts";
import { pathsThrough } from "../../src/testing/paths.ts";

const lapCounter = createMachine({
  id: "laps",
  context: { laps: 0 },
  initial: "a",
  states: {
    a: { on: { toggle: "b" } },
    b: { on: { toggle: "c" } },
    c: { on: { toggle: { target: "a", actions: assign({ laps: ({ context }) => context.laps + 1 }) } } },
  },
});
const lapModel = (contextKey) => ({ logic: lapCounter, contextKey, samples: () => [{ type: "toggle" }] });

it("reaches every declared state of a ready cell's charts within 10 s", async () => {
  const models = [
    chartModels(await loadCell("insert")),
    { task: chartModels(await loadCell("follow")).task },
  ];
  const startMs = performance.now();
  for (const [chart, model] of models.flatMap(Object.entries)) {
    const { verdict, unreached } = explore(model);
    expect({ chart, unreached }).toEqual({ chart, unreached: [] });
    expect(verdict).not.toBe("incomplete");
  }
  expect(performance.now() - startMs).toBeLessThan(10_000);
});

it("finishes on a chart that counts its laps, once the count is abstracted away", () => {
  const exploration = explore(lapModel(() => null));
  expect(exploration).toMatchObject({ verdict: "passed", stateCount: 3 });
  expect(pathsThrough(exploration).map(({ steps }) => steps.length)).toEqual([1, 2, 3]);
});

it("reads incomplete at its bound, even with every transition covered", () => {
  const withCount = lapModel(({ laps }) => laps);
  expect(explore(withCount, { maxStates: 500 })).toMatchObject({ verdict: "incomplete", uncovered: [] });
  const withoutCount = lapModel(() => null);
  expect([2, 3].map((maxStates) => explore(withoutCount, { maxStates }).verdict)).toEqual([
    "incomplete",
    "passed",
  ]);
});

it("fails a chart with a branch that an earlier one hides, and names the state behind it", () => {
  const logic = createMachine({
    id: "dead",
    initial: "a",
    states: { a: { on: { go: [{ target: "b" }, { target: "c" }] } }, b: {}, c: {} },
  });
  expect(explore({ logic, contextKey: () => null, samples: () => [{ type: "go" }] })).toMatchObject({
    verdict: "failed",
    uncovered: ["a: go #2"],
    unreached: ["c"],
  });
});
