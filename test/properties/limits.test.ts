import fc from "fast-check";
import { expect, it } from "vitest";
import { readyCell, switchCell } from "../charts/cells.ts";
import { World } from "../charts/world.ts";
import { check, motions, perform, scripts } from "./happenings.ts";

const switched = await switchCell();
const crashesIn = (world) => world.reasons.filter(({ message }) => message.includes(" threw: "));

it.each([
  [15, 25],
  [30, 25],
  [100, 20],
  [333, 8],
  [1000, 4],
])("keeps every limit at %d Hz, whatever the chunks, jogs, stops and late ticks", async (rateHz, runs) => {
  const cell = await readyCell("follow", { robot: { rateHz } });
  let travelRad = 0;
  check(runs, motions, scripts, (motion, script) => {
    const world = perform(new World(cell), [[{ kind: "motion", motion }, 400], ...script]);
    expect(crashesIn(world)).toEqual([]);
    travelRad += Math.max(...world.commands.map(({ sent }) => Math.abs(sent[0])));
  });
  expect(travelRad / runs).toBeGreaterThan(0.1);
});

it("keeps every limit through changes of card and mode, with forces on the tool", () => {
  check(30, scripts, (script) => {
    expect(crashesIn(perform(new World(switched), script))).toEqual([]);
  });
});

it("stops from any state on the next tick, and neither clearing the stop nor a reset starts any motion", () => {
  const harmless = fc.array(fc.constantFrom("reset", "hold", "approve"), { maxLength: 4 });
  const sameTick = fc.constantFrom("resume", "takeover", "handback", "reset");
  const stoppedIn = new Set();
  check(50, scripts, sameTick, fc.nat({ max: 300 }), harmless, (script, rival, forMs, afterwards) => {
    const world = perform(new World(switched), script);
    stoppedIn.add(JSON.stringify(world.core.snapshotOf("fallback").value));
    const first = world.commands.length;
    world.stopInput = true;
    world.person(rival);
    world.tick();
    world.run(forMs);
    world.calm();
    for (const action of afterwards) {
      world.tick();
      world.person(action);
    }
    world.until(() => world.robot.atRest, "rest", 400);
    const rest = world.robot.q;
    world.run(300);
    expect(
      world.commands.slice(first).filter(({ holder, stopping }) => holder !== "NONE" || !stopping),
    ).toEqual([]);
    expect([world.robot.q, world.is("fallback", "E_STOP")]).toEqual([rest, true]);
  });
  expect(stoppedIn.size).toBeGreaterThan(5);
});
