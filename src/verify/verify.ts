import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import { chartsOf } from "../../actors/core.ts";
import { skillToRun } from "../../actors/episodes/cards.ts";
import { type ChartChanges, wiringOf } from "../../machines/root.ts";
import { factsOf, type TaskPlan } from "../../machines/task.ts";
import { InputError } from "../errors.ts";
import { checkCellAndSkill, checkKeys } from "../runtime/options.ts";
import type { Story } from "../story/story.ts";
import { asStory } from "./as-story.ts";
import { describeStep, wayOut } from "./environment.ts";
import { Product } from "./product.ts";
import { type Breach, PROMISE_NAMES, PROMISES, type PromiseName } from "./promises.ts";
import { type Fault, Search } from "./search.ts";

const MAX_STATES = 5_000_000;
/** Evidence is tried in all 3^n ways. */
const MAX_FACTS = 11;
/** Two keeps a budget that is whole, one partly spent, and one spent. */
const MAX_BUDGET = 2;

export interface VerifyOptions {
  /** By default the cell's first. */
  readonly skill?: string;
  /** Past this many, the result is `incomplete`. Default 5,000,000. */
  readonly maxStates?: number;
  /** To explore in the place of the cell's own. */
  readonly charts?: ChartChanges;
}

export interface Counterexample extends Breach {
  /** A shortest way to the breach, in words. */
  readonly steps: string[];
  /** The same for `runStory`. It names the cell by its name: for a cell file, put the path in `cell`. */
  readonly story: Story;
}

export interface VerifyResult {
  readonly result: "passed" | "failed" | "incomplete";
  readonly states: number;
  /** Steps of the world that changed the state. */
  readonly transitions: number;
  readonly abstraction: string[];
  /** The search ends at the first breach or bound, which leaves the other properties `unknown`. */
  readonly properties: { name: PromiseName; statement: string; result: "passed" | "failed" | "unknown" }[];
  readonly counterexample: Counterexample | null;
}

const ABSTRACTION = [
  "There is no time and no motion: whenever the charts are quiet, any event or timeout of an owner may come next.",
  "Stops, watchdogs and a person's requests come at any time. One reason code stands for all with its response.",
  "Each guard of a card, a host's too, is true, false or unknown, in every combination.",
  "An acknowledgement may be lost, late, doubled, or wrong in its id, its epoch or its mode.",
  "In a mission the two executors may disagree in each of those ways, and the ledger answers late, twice or never.",
  "Epochs count from the newest, and sibling states that do nothing of their own count as one.",
  `The budgets of recoveries and replans are at most ${MAX_BUDGET}.`,
  "A recovery may use a reset and a resume, but no new fault. None is owed after an abort or an owner's fatal crash.",
  "Left out: the owners' numerics, the gate, episodes, and the end of the run.",
];

function checkFacts(plan: TaskPlan): void {
  for (const card of [null, ...plan.cards]) {
    const { length } = factsOf(plan, card);
    if (length <= MAX_FACTS) continue;
    throw new InputError(
      `${card ? `Card "${card.name}"` : "The skill's start"} depends on ${length} guards, and verify takes at most ${MAX_FACTS}. Join some of them in one guard of your own.`,
    );
  }
}

function propertiesOf(found: Fault | "passed" | "incomplete"): VerifyResult["properties"] {
  const failed = typeof found === "string" ? null : found.promise;
  const others = found === "passed" ? found : "unknown";
  return PROMISE_NAMES.map((name) => ({
    name,
    statement: PROMISES[name],
    result: name === failed ? "failed" : others,
  }));
}

/**
 * Explores every order of events through the charts and the routing table that a runtime would run.
 * @throws InputError for an unknown skill or option, or a card with too many guards.
 */
export async function verify(cell: Cell, options: VerifyOptions = {}): Promise<VerifyResult> {
  const { maxStates = MAX_STATES } = options;
  checkKeys(options, ["skill", "maxStates", "charts"]);
  checkCellAndSkill(cell, options.skill);
  if (!z.int().positive().safeParse(maxStates).success)
    throw new InputError(`\`maxStates\` is ${maxStates}. Give a whole number above 0.`);
  const skill = skillToRun(cell, options.skill);
  checkFacts(skill);
  const recovery = {
    maxRecoveries: Math.min(cell.recovery.maxRecoveries, MAX_BUDGET),
    maxReplans: Math.min(cell.recovery.maxReplans, MAX_BUDGET),
  };
  const charts = chartsOf({ ...cell, recovery: { ...cell.recovery, ...recovery } }, skill);
  const search = new Search(skill, new Product(skill, wiringOf(charts, options.charts)));
  const found = await search.run(maxStates);
  const counterexampleOf = (fault: Fault): Counterexample => {
    const steps = [...fault.steps, ...(fault.promise === "recovery" ? wayOut(skill) : [])];
    const stage = { cell: cell.name, skill: skill.name, overrides: { recovery } };
    const story = structuredClone(asStory({ ...fault, steps }, stage, cell.robot.rateHz));
    return { ...fault, steps: fault.steps.map(describeStep), story };
  };
  return {
    result: typeof found === "string" ? found : "failed",
    states: search.states,
    transitions: search.transitions,
    abstraction: [...ABSTRACTION],
    properties: propertiesOf(found),
    counterexample: typeof found === "string" ? null : counterexampleOf(found),
  };
}
