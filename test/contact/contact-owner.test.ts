import { afterEach, describe, expect, test } from "vitest";
import type { Vec3 } from "../../actors/geometry/model.ts";
import { shifted } from "../../actors/geometry/pose.ts";
import { loadCell } from "../../src/cell/load-cell.ts";
import { simulate } from "../../src/sim/simulate.ts";
import { Driver } from "../sim/driver.ts";
import { Rig } from "./rig.ts";

const rigs: Rig[] = [];

/** The peg in the gripper, 4 mm above the true hole or `missM` from there. */
async function aboveHole(missM: Vec3 = [0, 0, 0], overrides: object = {}): Promise<Rig> {
  const cell = await loadCell("insert", {
    overrides: { simulation: { holeErrorM: 0, holeErrorRad: 0 }, ...overrides },
  });
  const rig = new Rig(new Driver(cell, await simulate(cell, { seed: 1 })));
  rigs.push(rig);
  rig.driver.fetchPeg(missM);
  return rig;
}

/** Adds to the measured force, in the tool's frame. */
function addForce(rig: Rig, forceN: Vec3): void {
  rig.tamper = ({ wrench, wrenchT }) => ({
    wrench: wrench.map((value, i) => value + (forceN[i] ?? 0)),
    wrenchT,
  });
}

const codesOf = (rig: Rig): string[] => rig.faults.map(({ code }) => code);

afterEach(() => {
  for (const { driver } of rigs.splice(0)) driver.sim.close();
});

describe("an insertion", () => {
  test.each<Vec3>([
    [0, 0, 0],
    [-0.0032, 0, 0],
    [0, 0.0032, 0],
    [0.0023, -0.0023, 0],
  ])("seats the peg gently from %f, %f m off the hole", async (...missM) => {
    const rig = await aboveHole(missM);
    rig.beginInsertion();
    rig.runToEnd();
    expect(rig.facts.seated).toBe(true);
    expect(rig.driver.sim.truth()?.inserted).toBe(true);
    expect(rig.peakForceN).toBeLessThan(20);
    rig.handOver("verify", "task", "position");
    expect(rig.state).toBe("IDLE");
  });

  test("that is blocked is a jam, though its force is that of a seat", async () => {
    const simulation = { holeErrorM: 0, holeErrorRad: 0, holeBlockedShare: 1 };
    const rig = await aboveHole([0, 0, 0], { simulation });
    rig.beginInsertion();
    rig.runToEnd();
    expect(rig.faults).toMatchObject([{ code: "CONTACT_JAM", value: expect.closeTo(0.0175, 2) }]);
    expect(rig.peakForceN).toBeGreaterThan(6);
    expect(rig.peakForceN).toBeLessThan(20);
    expect(rig.visited).not.toContain("SEATED");
  });

  test("is not seated while the grip is unknown", async () => {
    const rig = await aboveHole();
    rig.beginInsertion();
    rig.attestGrip("unknown");
    rig.runToEnd();
    expect(rig.driver.sim.truth()?.inserted).toBe(true);
    expect(rig.faults).toMatchObject([
      { code: "CONTACT_JAM", message: expect.stringContaining("not gripped") },
    ]);
  });

  test("is not seated with nothing to press on, and goes a bounded way", async () => {
    const rig = await aboveHole([0.08, 0, 0]);
    rig.beginInsertion();
    rig.runToEnd();
    expect(rig.faults).toMatchObject([{ code: "CONTACT_JAM", value: expect.closeTo(0.021 + 12 / 1500, 2) }]);
  });
});

describe("a touch", () => {
  test("is not confirmed by one spike", async () => {
    const rig = await aboveHole();
    rig.beginInsertion();
    rig.run(50);
    addForce(rig, [0, 0, -30]);
    rig.run(1);
    addForce(rig, [0, 0, 0]);
    rig.run(60);
    expect(rig.visited).toEqual(["IDLE", "APPROACH", "CONTACT_CANDIDATE", "APPROACH"]);
  });

  test("that is confirmed under the proposer outlives the handoff", async () => {
    const rig = await aboveHole();
    rig.handOver("approach", "proposer", "admittance");
    addForce(rig, [0, 0, -4]);
    rig.run(60);
    rig.beginInsertion();
    expect(rig.state).toBe("CONTACT_CONFIRMED");
    expect(rig.facts.touchConfirmed).toBe(true);
  });

  test("is not tared away by a hold in contact", async () => {
    const rig = await aboveHole([0.01, 0, 0]);
    rig.beginInsertion();
    rig.run(2000, () => rig.state === "SEARCH");
    rig.handOver("verify", "fallback", "position");
    rig.run(200);
    expect(rig.facts.touchConfirmed).toBe(false);
    rig.handOver("approach", "proposer", "admittance");
    rig.run(5);
    expect(rig.state).toBe("CONTACT_CANDIDATE");
  });
});

describe("the admittance", () => {
  test.each([
    { forceN: 6, yieldM: 0.004 },
    { forceN: 35, yieldM: 0.015 },
  ])("yields $yieldM m to $forceN N, and comes back", async ({ forceN, yieldM }) => {
    const rig = await aboveHole([0, 0, 0], { contact: { monitor: { maxSaturatedMs: 5000 } } });
    const startM = rig.tool.toolPosition[0];
    rig.handOver("approach", "proposer", "admittance");
    addForce(rig, [forceN, 0, 0]);
    rig.run(2500);
    expect(rig.tool.toolPosition[0] - startM).toBeCloseTo(yieldM, 3);
    addForce(rig, [0, 0, 0]);
    rig.run(2500);
    expect(rig.tool.toolPosition[0] - startM).toBeCloseTo(0, 3);
  });

  test("is tared again in free space", async () => {
    const rig = await aboveHole();
    addForce(rig, [8, 0, 0]);
    rig.driver.moveTool(shifted(rig.driver.mouth, [0, 0, 0.004]), 300);
    rig.handOver("approach", "proposer", "admittance");
    rig.run(200);
    expect(rig.visited).toEqual(["IDLE", "APPROACH"]);
  });
});

describe("an anomaly", () => {
  const frozen = [0, 0, 5, 0, 0, 0];
  test.each<[string, string, Rig["tamper"]]>([
    ["old", "WRENCH_DELAY", ({ wrench, wrenchT }) => ({ wrench, wrenchT: wrenchT - 100 })],
    ["frozen", "FROZEN_STAMP", ({ wrenchT }) => ({ wrench: frozen, wrenchT })],
    ["missing", "STALE_WRENCH", () => ({ wrench: null, wrenchT: 0 })],
  ])("is raised once for a wrench that is %s, and the arm stops", async (_, code, tamper) => {
    const rig = await aboveHole();
    rig.beginInsertion();
    rig.run(100);
    rig.tamper = tamper;
    rig.run(200);
    expect(rig.faults).toMatchObject([{ code, bound: 20 }]);
    expect(rig.facts).toMatchObject({
      wrenchIsFresh: false,
      contactEnvelopeValid: "unknown",
      seated: "unknown",
    });
    expect(rig.sent.atRest).toBe(true);
  });

  test("is raised for a sensor of the wrong sign, before the force is high", async () => {
    const rig = await aboveHole([0.01, 0, 0]);
    rig.tamper = ({ wrench, wrenchT }) => ({ wrench: wrench.map((value) => -value), wrenchT });
    rig.driver.wait(300);
    rig.beginInsertion();
    rig.runToEnd();
    expect(codesOf(rig)).toEqual(["WRONG_NORMAL"]);
    expect(rig.peakForceN).toBeLessThan(40);
  });

  test("is raised at the skill's force limit, where that is the lower", async () => {
    const rig = await aboveHole([0.01, 0, 0], { skills: { insert: { maxForceN: 5 } } });
    rig.beginInsertion();
    rig.runToEnd();
    expect(rig.faults).toMatchObject([{ code: "FORCE_LIMIT", bound: 5 }]);
    expect(rig.facts.contactEnvelopeValid).toBe(false);
  });
});
