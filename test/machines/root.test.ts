import { expect, it } from "vitest";
import { createActor, createMachine } from "xstate";
import { chartsFor, rootChart, wiringOf } from "../../machines/root.ts";
import { CHARTS, ROUTES } from "../../machines/routing.ts";
import { cardOf, planOf } from "./plans.ts";

const bounds = { maxRecoveries: 3, maxReplans: 2, mayRetreat: true };
const own = chartsFor(planOf([cardOf("work")]), bounds);

it("spawns each chart under its name, with its input", () => {
  const { children } = createActor(rootChart(own)).start().getSnapshot();
  for (const chart of CHARTS) expect(children[chart].getSnapshot().machine.id).toBe(chart);
  expect(children.fallback.getSnapshot().context.bounds).toEqual(bounds);
});

it("outlives an owner that throws, and so do the others", () => {
  const logic = createMachine({ on: { poke: { actions: () => expect.unreachable() } } });
  const root = createActor(rootChart({ ...own, human: { logic } }));
  root.subscribe({ error: () => {} });
  const { human, safety } = root.start().getSnapshot().children;
  human.subscribe({ error: () => {} });
  human.send({ type: "poke" });
  expect([human, root, safety].map((actor) => actor.getSnapshot().status)).toEqual([
    "error",
    "active",
    "active",
  ]);
});

it("takes a host's chart or routes in the place of its own", () => {
  const routes = { ...ROUTES, fault: [] };
  expect(wiringOf(own).routes).toBe(ROUTES);
  const changed = wiringOf(own, { human: own.safety, routes });
  expect(changed.routes).toBe(routes);
  expect([changed.charts.human === own.safety, changed.charts.task === own.task]).toEqual([true, true]);
});
