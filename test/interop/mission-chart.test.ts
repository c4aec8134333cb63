import { expect, it } from "vitest";
import { chartModels } from "../../src/testing/chart-models.ts";
import { readyCell } from "../charts/cells.ts";
import { planFor } from "../charts/play.ts";
import { missionTask } from "../charts/scenarios/mission.ts";

const cell = await readyCell("deliver");
const plan = planFor({ ...missionTask, cell, model: chartModels(cell).task });

for (const path of plan.paths)
  it(`the real actor takes ${path.goals.join(", ")}`, () => void plan.play(path));

it("takes every transition of a mission's chart", () => {
  const { verdict, uncovered } = plan.coverage();
  expect({ verdict, uncovered }).toEqual({ verdict: "passed", uncovered: [] });
});
