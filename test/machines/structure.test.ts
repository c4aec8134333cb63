import { expect, it } from "vitest";
import { getInitialSnapshot, setup } from "xstate";
import { guardName, guardPassed, nodesOf, transitionsOf } from "../../machines/structure.ts";

const isInline = () => true;
const yes = () => true;
const chart = setup({ guards: { yes, inner: yes, outer: yes, no: () => false } }).createMachine({
  id: "chart",
  initial: "idle",
  states: {
    idle: {
      on: {
        plain: "end",
        named: [{ guard: "no" }, { guard: "yes", target: "end" }],
        bare: { guard: { type: "yes" } },
        sized: { guard: { type: "yes", params: { size: 3 } } },
        inline: { guard: isInline },
        chained: { guard: "yes", target: "passing" },
        unguarded: "open",
      },
    },
    passing: {
      initial: "first",
      always: { guard: "outer", target: "end" },
      states: {
        first: { always: [{ guard: "no" }, { guard: "inner", target: "second" }] },
        second: {},
      },
    },
    open: { always: [{ target: "end" }, { guard: "yes", target: "idle" }] },
    end: { always: { guard: "no", target: "idle" } },
  },
});

it("lists every state and every branch", () => {
  expect(nodesOf(chart.root).map(({ key }) => key)).toEqual([
    "chart",
    "idle",
    "passing",
    "first",
    "second",
    "open",
    "end",
  ]);
  const guardsOf = (state) => transitionsOf(chart.states[state]).map(guardName);
  expect(guardsOf("idle")).toEqual([null, "no", "yes", "yes", "yes 3", "isInline", "yes", null]);
  expect(guardsOf("passing")).toEqual(["outer"]);
});

it.each([
  ["plain", undefined],
  ["unheard", undefined],
  ["unguarded", undefined],
  ["named", "yes"],
  ["chained", "yes then inner then outer"],
])("says that %s passed %s", (type, guards) => {
  expect(guardPassed(getInitialSnapshot(chart), { type })).toBe(guards);
});

it("names the guard of a chart with no eventless step", () => {
  const simple = setup({ guards: { yes } }).createMachine({ on: { go: { guard: "yes" } } });
  expect(guardPassed(getInitialSnapshot(simple), { type: "go" })).toBe("yes");
});
