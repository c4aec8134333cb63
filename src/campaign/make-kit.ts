import { resolve } from "node:path";
import type { Cell } from "../../actors/cell/cell.ts";
import { chartsOf } from "../../actors/core.ts";
import { skillToRun } from "../../actors/episodes/cards.ts";
import { applyOverrides } from "../cell/data.ts";
import { isFile } from "../cell/find-cell.ts";
import { hasEnd } from "../cell/has-end.ts";
import { loadCell } from "../cell/load-cell.ts";
import { InputError } from "../errors.ts";
import { parseFault, statesOf } from "../faults/spec.ts";
import { readScene } from "../sim/scene.ts";
import { runStory } from "../story/run-story.ts";
import type { CheckedOptions } from "./options.ts";
import { hashScene } from "./pack.ts";
import { type Course, type Kit, loadedFor, REINS_VERSION, type Variant } from "./plan.ts";
import { plainStory } from "./story-of.ts";

const MAX_VARIANTS = 256;
const ENDLESS_DURATION_S = 4;
const NO_DEADLINE_DURATION_S = 60;
const LONGEST_STORY_S = 600;

export type Params = Variant["params"];

function combinations({ params, cells, runs }: CheckedOptions): Params[] {
  const count = Object.values(params).reduce((product, { length }) => product * length, cells.length);
  if (count > MAX_VARIANTS)
    throw new InputError(
      `The cells and parameters make ${count} combinations. Give at most ${MAX_VARIANTS}.`,
    );
  if (count > runs)
    throw new InputError(`The cells and parameters make ${count} combinations. Give at least as many runs.`);
  return Object.entries(params).reduce<Params[]>(
    (sets, [path, values]) => sets.flatMap((set) => values.map((value) => ({ ...set, [path]: value }))),
    [{}],
  );
}

/** A null must survive the merge, since it deletes a key of the cell. */
function withParam(data: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const map = applyOverrides(data, {}) as Record<string, unknown>;
  return { ...map, [key]: withParam(map[key], rest, value) };
}

function checkPlayable(cell: Cell, label: string, skill: string, faults: readonly string[]): void {
  if (!Object.hasOwn(cell.skills, skill))
    throw new InputError(
      `${label}: there is no skill "${skill}". Try ${Object.keys(cell.skills).join(", ")}.`,
    );
  const charts = chartsOf(cell, skillToRun(cell, skill));
  for (const fault of faults) parseFault(fault, charts);
}

/** Overrides with a value at each dotted path. */
export function withParams(overrides: Variant["overrides"], params: Params): Variant["overrides"] {
  return Object.entries(params).reduce<unknown>(
    (data, [path, value]) => withParam(data, path.split("."), value),
    overrides,
  ) as Variant["overrides"];
}

/** Loads a cell with these parameters into the kit. */
export async function addVariant(
  kit: Omit<Kit, "plan">,
  label: string,
  params: Params,
  options: Pick<CheckedOptions, "overrides" | "skill" | "faults" | "durationS">,
): Promise<Variant> {
  const overrides = withParams(options.overrides, params);
  const cell = await loadCell(label, { overrides });
  const { skill = Object.keys(cell.skills)[0] } = options;
  checkPlayable(cell, label, skill, options.faults);
  const scene = await readScene(cell);
  const sceneHash = hashScene(scene);
  // A campaign starts no bring-up, whose arguments and environment may hold secrets.
  kit.cells[cell.hash] = { ...cell, bringup: undefined };
  kit.scenes[sceneHash] = scene;
  const ends = hasEnd(cell, skill);
  // A second past the deadline lets the skill miss it, and say so.
  const naturalS = ends ? (cell.skills[skill].deadlineS ?? NO_DEADLINE_DURATION_S) + 1 : ENDLESS_DURATION_S;
  const durationS = options.durationS ?? Math.min(naturalS, LONGEST_STORY_S);
  const source = (await isFile(label)) ? resolve(label) : label;
  const hashes = { cellHash: cell.hash, sceneHash };
  return { label, source, params, overrides, ...hashes, skill, hasEnd: ends, durationS, course: null };
}

/** Plays the variant once with no fault. */
async function rehearse(kit: Kit, variant: Variant): Promise<Course> {
  const entered = new Set<string>();
  const { summary } = await runStory(plainStory(variant, "rehearsal", 0), {
    loaded: loadedFor(kit, variant),
    watch: ({ transitions$ }) =>
      transitions$.subscribe(({ machine, toPath }) => {
        if (machine === "task" || machine === "contact")
          for (const state of toPath.split(".")) entered.add(state);
      }),
  });
  const lengthS = Math.min(Math.ceil(summary.figures.timeMs / 1000), variant.durationS);
  return { lengthS, states: [...entered] };
}

/** The variants of a cell share one rehearsal, so that they meet the same faults. */
async function withCourse(kit: Kit, variants: readonly Variant[]): Promise<Variant[]> {
  const { lengthS, states } = await rehearse(kit, variants[0]);
  const known = variants.map(({ cellHash, skill }) =>
    statesOf(chartsOf(kit.cells[cellHash], skillToRun(kit.cells[cellHash], skill))),
  );
  const course = { lengthS, states: states.filter((state) => known.every((own) => own.includes(state))) };
  return variants.map((variant) => ({ ...variant, course }));
}

/** @throws InputError if a cell, a parameter or a fault is wrong, before any run is played. */
export async function makeKit(options: CheckedOptions): Promise<Kit> {
  const { runs, seed, faults, randomFaults = faults.length > 0 ? 0 : 3 } = options;
  const variants: Variant[] = [];
  const plan = { version: 1 as const, reins: REINS_VERSION, runs, seed, faults, randomFaults, variants };
  const kit: Kit = { plan, cells: {}, scenes: {} };
  const sets = combinations(options);
  for (const label of options.cells) {
    const own: Variant[] = [];
    for (const params of sets) own.push(await addVariant(kit, label, params, options));
    variants.push(...(randomFaults > 0 ? await withCourse(kit, own) : own));
  }
  return kit;
}
