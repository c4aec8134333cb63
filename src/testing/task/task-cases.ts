import { resolveSkill, type Skill } from "../../../actors/cell/resolve-skill.ts";
import { InputError } from "../../errors.ts";
import { standIn } from "../../policy/stand-in.ts";
import { checkKeys, checkOptions } from "../../runtime/options.ts";
import { closest } from "../../suggest.ts";
import { type Case, caseOf, checkCell, checkFactory, demand } from "../case.ts";
import { chartModels } from "../chart-models.ts";
import { declaredStates } from "../declared.ts";
import { explore } from "../explore.ts";
import type { Move } from "../moves.ts";
import type { TaskCaseOptions } from "./options.ts";
import { Stage } from "./stage.ts";
import { Tally, type TaskCoverage } from "./task-coverage.ts";
import { TaskPaths } from "./task-paths.ts";
import { UPSETS, upsetCard } from "./upsets.ts";
import { TooLate, Unplayable, walk, windDown } from "./walk.ts";

export interface TaskSuite {
  /** The last checks the coverage of those before it, so run them in order. */
  readonly cases: readonly Case[];
  /** Of the cases run so far. */
  coverage(): TaskCoverage;
}

interface Script {
  readonly goals: readonly string[];
  act(stage: Stage): Promise<void>;
}

function checkTaskOptions(options: TaskCaseOptions): void {
  const { cell, skill } = options;
  checkKeys(options, ["cell", "skill", "robot", "policy", "states", "except", "maxStates", "withinS"]);
  checkCell(cell);
  checkOptions({ cell, skill, policy: standIn(cell) }, []);
  for (const key of ["robot", "policy"] as const)
    if (options[key] !== undefined) checkFactory(key, options[key]);
  for (const key of ["maxStates", "withinS"] as const) {
    const value = options[key] ?? 1;
    if (!(Number.isFinite(value) && value > 0))
      throw new InputError(`\`${key}\` is ${value}. Give a finite number above 0.`);
  }
}

/** A misspelt state would otherwise be an assertion that never fails. */
function checkNames(key: string, given: readonly string[], known: readonly string[]): void {
  const unknown = given.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new InputError(
    `\`${key}\`: there is no "${unknown}". Try ${closest(unknown, known) ?? known.join(", ")}.`,
  );
}

function scriptsFor(paths: TaskPaths, skill: Skill): Script[] {
  const ways = paths.ways();
  const upsets = skill.cards.flatMap((card) => {
    const way = ways.get(`${card.state}.${card.name}`);
    if (!way) return [];
    return UPSETS.filter(({ canMeet }) => canMeet?.(card) ?? true).map((upset) => ({
      goals: [`${card.state}.${card.name}: goes on after ${upset.name}`],
      act: (stage: Stage) => walk(stage, way).then(() => upsetCard(stage, card, upset)),
    }));
  });
  return [
    ...paths.all().map(({ goals, steps }) => ({ goals, act: (stage: Stage) => walk(stage, steps) })),
    ...upsets,
  ];
}

function caseFor({ goals, act }: Script, options: TaskCaseOptions, skill: Skill, tally: Tally): Case {
  const name = goals.join(", ");
  const isExcepted = options.except?.includes(name);
  for (const goal of goals) (isExcepted ? tally.unplayed : tally.owed).add(goal);
  const play = (hurried: boolean): Promise<Move[]> =>
    Stage.play(options, skill, (stage) => act(Object.assign(stage, { hurried })).then(() => windDown(stage)));
  const run = async (): Promise<void> => {
    try {
      const moves = await play(false).catch((error) =>
        error instanceof TooLate ? play(true) : Promise.reject(error),
      );
      for (const goal of [...goals, ...moves.flatMap(({ taken }) => taken)]) tally.taken.add(goal);
    } catch (error) {
      if (error instanceof Unplayable) for (const goal of goals) tally.unplayed.add(goal);
      throw error;
    }
  };
  return caseOf(name, run, isExcepted ? "It is listed in `except`." : undefined);
}

function coverageCase(tally: Tally, except: readonly string[]): Case {
  return caseOf(`covers every transition${except.length > 0 ? " but those excepted" : ""}`, async () => {
    const { verdict, uncovered, unplayable, bounded } = tally.coverage();
    const problems = [
      ...(bounded ? ["The exploration stopped at `maxStates`. Raise it."] : []),
      ...uncovered.map((name) => `Uncovered: ${name}`),
      ...unplayable.filter((name) => !except.includes(name)).map((name) => `Unplayable: ${name}`),
    ];
    demand(problems.length === 0, [`Coverage: ${verdict}.`, ...problems].join("\n"));
  });
}

/** Paths through a skill's chart, each to be played on a new runtime with the host's robot and policy. */
export function taskCases(options: TaskCaseOptions): TaskSuite {
  checkTaskOptions(options);
  const { cell, states = {}, except = [], maxStates } = options;
  const skill = resolveSkill(cell, options.skill);
  if (skill.isMission)
    throw new InputError(
      `Skill "${skill.name}" is a mission, whose paths \`taskCases\` cannot lead a robot along. Use \`verify\` and \`runCampaign\`.`,
    );
  const model = chartModels(cell, skill.name).task;
  const stateNames = declaredStates(model.logic).flatMap((path) => path.split("."));
  checkNames("states", Object.keys(states), [...new Set(stateNames)]);
  const exploration = explore(model, { maxStates });
  const scripts = scriptsFor(new TaskPaths(exploration, cell.extension?.guards ?? [], except), skill);
  checkNames("except", except, [...exploration.declared, ...scripts.flatMap(({ goals }) => goals)]);
  const tally = new Tally(exploration.declared, exploration.uncovered, exploration.verdict === "incomplete");
  const cases = scripts.map((script) => caseFor(script, options, skill, tally));
  return { cases: [...cases, coverageCase(tally, except)], coverage: () => tally.coverage() };
}
