import { describe, expect, it } from "vitest";
import { chartModels } from "../../src/testing/chart-models.ts";
import { stateOf } from "../../src/testing/moves.ts";
import { episodeCell, readyCell, sortingCell, switchCell } from "./cells.ts";
import { planFor } from "./play.ts";
import { authority } from "./scenarios/authority.ts";
import { contact } from "./scenarios/contact.ts";
import { energy } from "./scenarios/energy.ts";
import { episodicFallback, episodicTask } from "./scenarios/episodes.ts";
import { fallback } from "./scenarios/fallback.ts";
import { authorityOverBase, humanOverBase } from "./scenarios/mission.ts";
import { proposer } from "./scenarios/proposer.ts";
import { feasibility, human, safety } from "./scenarios/small.ts";
import { insertTask, taskOnHostGuards } from "./scenarios/task.ts";

const scenarioOn = (cell, scenario) => ({
  ...scenario,
  cell,
  model: chartModels(cell, undefined, scenario.episodes)[scenario.chart],
});
const episodic = await episodeCell();
const mobile = await readyCell("deliver");
const switched = await switchCell();

/** A cell that forbids the retreat takes one transition that no other does. */
const withoutRetreat = scenarioOn(await switchCell({ fallbacks: ["resume", "replan"] }), {
  ...fallback,
  goalsOf: ({ taken }) => taken.filter((name) => name.includes("retreatForbidden")),
});

const CHARTS = {
  authority: [scenarioOn(switched, authority), scenarioOn(mobile, authorityOverBase)],
  safety: [scenarioOn(switched, safety)],
  human: [scenarioOn(switched, human), scenarioOn(mobile, humanOverBase)],
  feasibility: [scenarioOn(switched, feasibility)],
  proposer: [scenarioOn(switched, proposer)],
  contact: [scenarioOn(switched, contact)],
  energy: [scenarioOn(switched, energy)],
  fallback: [scenarioOn(switched, fallback), withoutRetreat, scenarioOn(episodic, episodicFallback)],
  "task of follow": [scenarioOn(await readyCell("follow"), taskOnHostGuards)],
  "task of a host's skill": [scenarioOn(await sortingCell(), taskOnHostGuards)],
  "task of episodes": [scenarioOn(episodic, episodicTask)],
  "task of insert": [scenarioOn(await readyCell("insert"), insertTask)],
};

describe.each(Object.entries(CHARTS))("the real %s actor", (_, scenarios) => {
  const plans = scenarios.map(planFor);
  for (const plan of plans) {
    for (const path of plan.paths) {
      const route = path.steps.map(({ label }) => label).join(" → ");
      it(`${path.goals.join(", ")}, by ${route}`, () => void plan.play(path));
    }
  }

  it("takes every transition of its chart", () => {
    const [first, ...others] = plans;
    const { verdict, uncovered } = first.coverage(others.flatMap(({ moves }) => moves));
    expect({ verdict, uncovered }).toEqual({ verdict: "passed", uncovered: [] });
  });
});

describe("coverage", () => {
  it("fails, naming the transition, when the one path that takes it is left out", () => {
    const plan = planFor(CHARTS.human[0]);
    const isLeftOut = ({ goals }) => goals.includes("DRIVING: takeover");
    for (const path of plan.paths) if (!isLeftOut(path)) plan.play(path);
    expect(plan.coverage()).toMatchObject({
      verdict: "failed",
      uncovered: ["DRIVING: takeover", "DRIVING: switch"],
    });
  });

  it("fails a path on which the real actor does not do as the model", () => {
    const plan = planFor(CHARTS.safety[0]);
    const [trip] = plan.paths[0].steps;
    expect(stateOf(trip.after)).toBe("TRIPPED");
    expect(() => plan.play({ steps: [{ ...trip, after: trip.before }] })).toThrow();
  });

  it("tries each guard of a host's skill as true, as false and as unknown", () => {
    const [scenario] = CHARTS["task of a host's skill"];
    const evidence = planFor(scenario).paths.map(({ steps }) => steps.at(-1).event.facts ?? {});
    for (const guard of scenario.cell.extension.guards) {
      const tried = new Set(evidence.filter((facts) => guard in facts).map((facts) => facts[guard]));
      expect(tried, guard).toEqual(new Set([true, false, "unknown"]));
    }
  });
});
