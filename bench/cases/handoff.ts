import { isBaseMoving } from "../../actors/base/rest.ts";
import { createRuntime, loadCell, type StatePacket, simulate, standIn } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { atMost, newFolder } from "../measure.ts";

const cell = await loadCell("cells/deliver.yaml");
const TURN_TICKS = 120;
const TURNS = 9;

/** The arm's rest is the same speed as the core asks for, over one tick and not over its window. */
function isMoving(state: StatePacket, before: StatePacket): boolean {
  const stepRad = (cell.robot.stillTolerance * (state.t - before.t)) / 40;
  if (state.base && cell.base && isBaseMoving(state.base, cell.base)) return true;
  return state.q.some((at, joint) => Math.abs(at - before.q[joint]) > stepRad);
}

// A person jogs base and arm in turn, so each handoff is asked for at speed.
const record = newFolder();
const runtime = await createRuntime({
  cell,
  robot: await simulate(cell, { seed: 1 }),
  policy: standIn(cell),
  record,
});
const addedTicks = { arm: [] as number[], base: [] as number[] };
let before: StatePacket | null = null;
let freeFromCycle = 0;
let held: string | null = null;
runtime.states$.subscribe((state) => {
  if (before && isMoving(state, before)) freeFromCycle = state.cycle + 1;
  before = state;
});
runtime.transitions$.subscribe(({ toPath, cycle }) => {
  if (toPath === "NONE.releasing") freeFromCycle = Math.max(freeFromCycle, cycle);
});
runtime.commands$.subscribe(({ resource, cycle }) => {
  if (resource && held && resource !== held) addedTicks[resource].push(cycle - freeFromCycle);
  held = resource ?? held;
});
runtime.human.takeOver();
for (let tick = 0; tick < TURNS * TURN_TICKS; tick++) {
  const turn = Math.floor(tick / TURN_TICKS);
  const way = turn % 4 < 2 ? 1 : -1;
  runtime.human.jog(
    turn % 2
      ? { base: [-0.3 * way, 0, 0.3] }
      : { joints: cell.robot.home.map((_, joint) => (joint === 0 ? 0.02 * way : 0)) },
  );
  runtime.tick();
}
await runtime.close();
await judge(record);

const results = (["arm", "base"] as const).map((to) => {
  const ticks = addedTicks[to];
  const worst = ticks.length > 0 ? Math.max(...ticks) : Number.NaN;
  return atMost(
    `handoff to the ${to}: ticks beyond the time to stop`,
    worst,
    4,
    `each handoff: ${ticks.join(", ")}`,
  );
});
console.log(JSON.stringify(results));
