import type { Cell } from "../../actors/cell/cell.ts";
import { chartsOf } from "../../actors/core.ts";
import { skillToRun } from "../../actors/episodes/cards.ts";
import type { ChartName } from "../../machines/routing.ts";
import type { ChartModel } from "./model.ts";
import { authorityModel } from "./models/authority.ts";
import {
  contactModel,
  energyModel,
  feasibilityModel,
  humanModel,
  safetyModel,
} from "./models/contextless.ts";
import { fallbackModel } from "./models/fallback.ts";
import { proposerModel } from "./models/proposer.ts";
import { taskModel } from "./models/task.ts";

/** The very charts that a runtime spawns for this cell and skill, each with its abstraction. */
export function chartModels(
  cell: Cell,
  skillName?: string,
  episodes?: number,
): Record<ChartName, ChartModel> {
  const skill = skillToRun(cell, skillName, episodes);
  const charts = chartsOf(cell, skill);
  return {
    task: { ...charts.task, ...taskModel(skill) },
    proposer: { ...charts.proposer, ...proposerModel },
    feasibility: { ...charts.feasibility, ...feasibilityModel },
    contact: { ...charts.contact, ...contactModel },
    fallback: { ...charts.fallback, ...fallbackModel },
    safety: { ...charts.safety, ...safetyModel },
    human: { ...charts.human, ...humanModel },
    authority: { ...charts.authority, ...authorityModel },
    energy: { ...charts.energy, ...energyModel },
  };
}
