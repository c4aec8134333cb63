import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { transition } from "xstate";
import { ROUTES } from "../../machines/routing.ts";
import { nodesOf } from "../../machines/structure.ts";
import { chartModels } from "../../src/testing/chart-models.ts";
import { transitionNames } from "../../src/testing/declared.ts";
import { explore } from "../../src/testing/explore.ts";
import { readyCell, sortingCell } from "./cells.ts";

const models = chartModels(await readyCell("insert", { recovery: { maxRecoveries: 1, maxReplans: 0 } }));
const charts = Object.entries({ ...models, "host's task": chartModels(await sortingCell()).task });
const nameOf = (reference) => (typeof reference === "object" ? reference.type : reference);
const missionChart = chartModels(await readyCell("deliver")).task.logic;

function actionsUsedBy(logic) {
  const ofTransitions = [...transitionNames(logic).keys()].flatMap(({ actions }) => actions);
  return [...ofTransitions, ...nodesOf(logic.root).flatMap(({ entry, exit }) => [...entry, ...exit])].map(
    nameOf,
  );
}

describe.each(charts)("the %s chart", (_, model) => {
  const { logic } = model;
  const nodes = nodesOf(logic.root);
  const transitions = [...transitionNames(logic).keys()];

  it("has no timer and invokes nothing", () => {
    expect(nodes.flatMap(({ after, invoke }) => [...after, ...invoke])).toEqual([]);
  });

  it("names each guard and action, so that its JSON shows them all", () => {
    const json = JSON.stringify(logic.config);
    const { guards, actions } = logic.implementations;
    for (const { guard } of transitions.filter(({ guard }) => guard !== undefined)) {
      expect(Object.keys(guards)).toContain(nameOf(guard));
      expect(json).toContain(JSON.stringify(nameOf(guard)));
    }
    expect(Object.keys(actions)).toEqual(expect.arrayContaining(actionsUsedBy(logic)));
    // One builder makes every task chart, and some of its actions serve missions alone.
    const kin = logic.id === "task" ? [logic, missionChart] : [logic];
    expect(new Set(kin.flatMap(actionsUsedBy))).toEqual(new Set(Object.keys(actions)));
  });

  it("gives the same state for the same event again, and leaves the old state as it was", () => {
    for (const { before, event, after } of explore(model).steps.filter(({ taken }) => taken.length > 0)) {
      const old = JSON.stringify(before.context);
      const [again] = transition(logic, before, event);
      expect(JSON.stringify([again.value, again.context, old])).toBe(
        JSON.stringify([after.value, after.context, JSON.stringify(before.context)]),
      );
    }
  });
});

it("routes a signal only to charts that have a transition for it", () => {
  const routes = Object.entries(ROUTES).flatMap(([signal, hearers]) =>
    hearers.map((chart) => [signal, chart]),
  );
  expect(routes.filter(([signal, chart]) => !models[chart].logic.events.includes(signal))).toEqual([]);
});

const SOURCES = {
  "machines/up-to-actors.ts": ['export { Bus } from "../actors/bus.ts";', "noRestrictedImports"],
  "machines/up-to-src.ts": ['export { replay } from "../src/replay.ts";', "noRestrictedImports"],
  "machines/streams.ts": ['export { Subject } from "rxjs";', "noRestrictedImports"],
  "machines/clock.ts": ["export const now = Date.now();", "noRestrictedGlobals"],
  "actors/task/up-to-src.ts": ['export { replay } from "../../src/replay.ts";', "noRestrictedImports"],
  "actors/files.ts": ['export { readFile } from "node:fs";', "noNodejsModules"],
  "actors/clock.ts": ["export const now = performance.now();", "noRestrictedGlobals"],
  "actors/down.ts": ['export { ROUTES } from "../machines/routing.ts";', null],
  "src/down.ts": ['export { Bus } from "../actors/bus.ts";', null],
};

it("lints imports that point from machines to actors to src, and clocks and I/O in the core", () => {
  const folder = mkdtempSync(join(realpathSync(tmpdir()), "reins-lint-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync("biome.json", join(folder, "biome.json"));
  for (const [file, [text]] of Object.entries(SOURCES)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), `${text}\n`);
  }
  const flags = ["lint", "--vcs-enabled=false", "--reporter=github", ...Object.keys(SOURCES)];
  const { stdout } = spawnSync(resolve("node_modules/.bin/biome"), flags, { cwd: folder, encoding: "utf8" });
  const errors = [...stdout.matchAll(/::error title=lint\/\w+\/(\w+),file=([^,]+)/g)];
  const broken = Object.entries(SOURCES).flatMap(([file, [, rule]]) => (rule ? [[file, rule]] : []));
  expect(errors.map(([, rule, file]) => [relative(folder, resolve(folder, file)), rule]).sort()).toEqual(
    broken.sort(),
  );
});
