import { describe, expect, it } from "vitest";
import { createActor, createMachine, transition } from "xstate";
import { skillToRun } from "../../actors/episodes/cards.ts";
import { nodesOf, transitionsOf } from "../../machines/structure.ts";
import { drawCharts } from "../../src/charts/draw.ts";
import { everyChart } from "../../src/charts/export.ts";
import { exportCharts } from "../../src/index.ts";
import { chartModels } from "../../src/testing/chart-models.ts";
import { explore } from "../../src/testing/explore.ts";
import { readyCell } from "./cells.ts";

/** Runs an exported file with the original's guards and actions. */
function rebuilt(code, { implementations }) {
  const [, literal] = code.match(
    /^import \{ createMachine \} from "xstate";\s+export const machine = createMachine\((.*)\);\n$/s,
  );
  return createMachine(JSON.parse(literal), implementations);
}

const shapeOf = (logic) =>
  nodesOf(logic.root).map((node) => ({
    ...{ id: node.id, type: node.type, tags: node.tags, description: node.description },
    ...{ entry: node.entry, exit: node.exit, initial: node.initial.target.map(({ id }) => id) },
    transitions: transitionsOf(node).map(({ eventType, target, guard, actions, reenter }) => ({
      ...{ eventType, guard, actions, reenter },
      target: target?.map(({ id }) => id),
    })),
  }));

describe.each(["insert", "follow", "wipe", "deliver"])("the charts of %s", async (name) => {
  const cell = await readyCell(name, {});

  it("rebuild from their export to the same states, transitions and start", () => {
    for (const skill of Object.keys(cell.skills)) {
      const exported = exportCharts(cell, skill);
      expect(Object.keys(exported)).toHaveLength(12);
      for (const [chart, { logic, input }] of Object.entries(everyChart(cell, skill))) {
        const copy = rebuilt(exported[chart].code, logic);
        expect(shapeOf(copy)).toEqual(shapeOf(logic));
        expect(JSON.parse(JSON.stringify(createActor(copy).getSnapshot()))).toEqual(
          JSON.parse(JSON.stringify(createActor(logic, { input }).getSnapshot())),
        );
      }
    }
  });

  it("describe themselves and each state, with episodes too", () => {
    const nodes = Object.values(everyChart(cell)).flatMap(({ logic }) => nodesOf(logic.root));
    const drawn = name === "deliver" ? [] : drawCharts(cell, skillToRun(cell, undefined, 2)).task.states;
    expect([...nodes, ...drawn].filter(({ description }) => !/^[A-Z].{8,200}\.$/.test(description))).toEqual(
      [],
    );
  });
});

it("rebuilt charts take the same steps, with the same signals", async () => {
  const cell = await readyCell("insert", { recovery: { maxRecoveries: 1, maxReplans: 0 } });
  const exported = exportCharts(cell);
  const gist = ([{ value, context }, actions]) =>
    JSON.stringify([value, context, actions.map(({ params }) => params)]);
  for (const [chart, model] of Object.entries(chartModels(cell))) {
    const copy = rebuilt(exported[chart].code, model.logic);
    const byBranch = new Map(explore(model).steps.map((step) => [step.taken.join(), step]));
    for (const { before, event } of byBranch.values()) {
      const same = copy.resolveState(
        JSON.parse(JSON.stringify({ value: before.value, context: before.context })),
      );
      expect(gist(transition(copy, same, event))).toBe(gist(transition(model.logic, before, event)));
    }
  }
});
