import { type AnyStateMachine, createMachine, spawnChild } from "xstate";
import { authorityChart } from "./authority.ts";
import { contactChart } from "./contact.ts";
import { energyChart } from "./energy.ts";
import { fallbackChart, type RecoveryBounds } from "./fallback.ts";
import { feasibilityChart } from "./feasibility.ts";
import { humanChart } from "./human.ts";
import { proposerChart } from "./proposer.ts";
import { type ChartName, ROUTES, type Routes } from "./routing.ts";
import { safetyChart } from "./safety.ts";
import { type TaskPlan, taskChart } from "./task.ts";

/** A chart with its input, which is all that is needed to spawn it or to explore it. */
export interface ChartSpec {
  readonly logic: AnyStateMachine;
  readonly input?: unknown;
}
export type ChartSet = Readonly<Record<ChartName, ChartSpec>>;

/** Charts, or a routing table, to try in the place of a cell's own. */
export type ChartChanges = Partial<ChartSet> & { readonly routes?: Routes };

export interface Wiring {
  readonly charts: ChartSet;
  readonly routes: Routes;
}

export function wiringOf(own: ChartSet, { routes = ROUTES, ...changed }: ChartChanges = {}): Wiring {
  return { charts: { ...own, ...changed }, routes };
}

export function chartsFor(plan: TaskPlan, bounds: RecoveryBounds): ChartSet {
  return {
    task: { logic: taskChart(plan) },
    proposer: { logic: proposerChart },
    feasibility: { logic: feasibilityChart },
    contact: { logic: contactChart },
    fallback: { logic: fallbackChart, input: bounds },
    safety: { logic: safetyChart },
    human: { logic: humanChart },
    authority: { logic: authorityChart },
    energy: { logic: energyChart },
  };
}

export function rootChart(charts: ChartSet): AnyStateMachine {
  const actions = Object.fromEntries(
    Object.entries(charts).map(([id, { logic, input }]) => [
      `spawn ${id}`,
      spawnChild(logic, { id, input: input as never }),
    ]),
  );
  return createMachine(
    {
      id: "reins",
      description:
        "Spawns the seven owners and the authority and energy charts, once, and outlives any that throws.",
      entry: Object.keys(actions),
      on: Object.fromEntries(Object.keys(charts).map((id) => [`xstate.error.actor.${id}`, {}])),
    },
    { actions },
  );
}
