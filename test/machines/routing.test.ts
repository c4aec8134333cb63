import { expect, it } from "vitest";
import { chartsFor } from "../../machines/root.ts";
import { CHARTS, ROUTES } from "../../machines/routing.ts";
import { cardOf, planOf } from "./plans.ts";

const charts = chartsFor(planOf([cardOf("work")]), {});

it("routes each signal to just the charts that answer it", () => {
  expect(CHARTS.toSorted()).toEqual(Object.keys(charts).sort());
  expect(ROUTES.fault).toEqual(["fallback"]);
  for (const [signal, hearers] of Object.entries(ROUTES)) {
    const answering = CHARTS.filter((chart) => charts[chart].logic.events.includes(signal));
    expect(hearers.toSorted(), signal).toEqual(answering.sort());
  }
});
