import { describe, expect, test } from "vitest";
import { insertWith } from "../stories/insert-seed.ts";

const LIMIT_N = 40;
const SLOW = { timeout: 300_000 };
const LONG = { ...SLOW, tags: "long" };

async function sweep(count, controller, simulation = {}) {
  const runs = [];
  for (let seed = 0; seed < count; seed++)
    runs.push(await insertWith(seed, { contact: { controller }, simulation }));
  return runs;
}

const unseated = (runs) => runs.filter(({ claimed, inserted }) => !claimed || !inserted);
const stiff = await sweep(10, "guarded");

test("stiff position control seats the peg too, so it is a fair baseline", () => {
  expect(unseated(stiff)).toEqual([]);
});

describe.each([
  ["admittance", 0.75],
  ["impedance", 0.5],
])("under %s", (controller, share) => {
  const withFaults = (...faults) => insertWith(0, { contact: { controller } }, faults);

  test(`each seed is seated with at most ${share} of the stiff arm's force`, SLOW, async () => {
    const runs = await sweep(stiff.length, controller);
    expect(unseated(runs)).toEqual([]);
    expect(runs.filter(({ seed, peakN }) => peakN > Math.min(LIMIT_N, share * stiff[seed].peakN))).toEqual(
      [],
    );
  });

  test("a blocked or missing hole is never seated, and the peg comes out", LONG, async () => {
    const runs = await sweep(4, controller, { holeBlockedShare: 0.6, holeMissingShare: 0.4 });
    expect(new Set(runs.map(({ hole }) => hole))).toEqual(new Set(["blocked", "missing"]));
    for (const { hole, visited, ...run } of runs) {
      const cause = hole === "blocked" ? "CONTACT_JAM" : "SEARCH_EXHAUSTED";
      expect(run).toMatchObject({ claimed: false, inserted: false, depthM: 0, cause });
      expect(visited).not.toContain("SEATED");
      expect(run.reasons).not.toHaveProperty("RETREAT_BLOCKED");
    }
  });

  test("the search finds a hole that is up to 11 mm off", LONG, async () => {
    const runs = await sweep(4, controller, { holeErrorM: 0.011 });
    expect(unseated(runs)).toEqual([]);
    expect(runs.filter(({ visited }) => !visited.includes("SEARCH"))).toEqual([]);
  });

  test("a peg that wedges in a steeply tilted hole is freed and seated", LONG, async () => {
    const [run] = await sweep(1, controller, { holeErrorM: 0.001, holeErrorRad: 0.14 });
    expect(unseated([run])).toEqual([]);
    expect(run.visited).toContain("UNWEDGE");
  });

  test.each([
    ["with a wrench", []],
    ["without one", ["stale-wrench@ALIGN"]],
  ])("a retreat from a stuck peg, %s, stops pulling", SLOW, async (_, faults) => {
    const { reasons, peakN, lastN } = await withFaults("object-stuck@ALIGN", ...faults);
    expect(reasons).toHaveProperty("RETREAT_BLOCKED");
    expect(peakN).toBeLessThan(LIMIT_N);
    expect(lastN).toBeLessThan(4);
  });

  test("a retreat is slow without a wrench, and at full speed without the contact owner", SLOW, async () => {
    expect((await withFaults("stale-wrench@INSERT")).retreatMps).toBeLessThan(0.012);
    expect((await withFaults("controller-crash@INSERT")).retreatMps).toBeGreaterThan(0.02);
  });
});
