import { afterEach, describe, expect, test } from "vitest";
import { shifted } from "../../actors/geometry/pose.ts";
import { loadCell } from "../../src/cell/load-cell.ts";
import { loadMujoco } from "../../src/model/mujoco.ts";
import { type SimulateOptions, simulate } from "../../src/sim/simulate.ts";
import { Driver } from "./driver.ts";

const drivers: Driver[] = [];

async function drive(name: string, overrides: object = {}, options: SimulateOptions = {}): Promise<Driver> {
  const cell = await loadCell(name, { overrides });
  drivers.push(new Driver(cell, await simulate(cell, options)));
  return drivers[drivers.length - 1];
}

afterEach(() => {
  for (const { sim } of drivers.splice(0)) sim.close();
});

describe("the arm", () => {
  test.each([1000, 50])("holds its home and follows a command at %i Hz", async (rateHz) => {
    const driver = await drive("follow", { robot: { rateHz } });
    const { home } = driver.cell.robot;
    driver.wait(200);
    for (const [joint, q] of home.entries()) expect(driver.read().q[joint]).toBeCloseTo(q, 6);
    driver.write(home.map((q) => q + 0.01));
    driver.wait(160);
    for (const [joint, q] of home.entries()) expect(driver.read().q[joint]).toBeCloseTo(q + 0.01, 4);
  });

  test("lags by 10 to 30 ms", async () => {
    const driver = await drive("follow");
    for (let tick = 0; tick < 300; tick++) driver.write(driver.q.map((q) => q + 0.001));
    for (const [joint, q] of driver.q.entries()) {
      const lagMs = (q - driver.read().q[joint]) / 0.001;
      expect(lagMs).toBeGreaterThan(10);
      expect(lagMs).toBeLessThan(30);
    }
  });

  test.each([false, true])("is stopped by an obstacle unless it is a keep-out (%s)", async (keepOut) => {
    const post = { shape: "box", sizeM: [0.2, 0.05, 0.6], atM: [0.25, 0.15, 0.3], keepOut };
    const driver = await drive("follow", { world: { obstacles: { post } } });
    driver.moveJoints(driver.q.with(0, 0.8), 600);
    driver.wait(100);
    expect(driver.read().q[0] > 0.75).toBe(keepOut);
  });

  test.each([1000, 50])("is pushed off its command, then let go, at %i Hz", async (rateHz) => {
    const driver = await drive("follow", { robot: { rateHz } });
    driver.sim.push();
    driver.wait(500);
    expect(Math.abs(driver.read().q[0])).toBeGreaterThan(0.3);
    driver.wait(1000);
    expect(driver.read().q[0]).toBeCloseTo(0, 3);
  });

  test("refuses a command that is not finite, and goes on", async () => {
    const driver = await drive("follow");
    expect(() => driver.sim.write(driver.q.with(2, Number.NaN))).toThrow("elbow: the command is NaN");
    driver.wait(300);
    expect(driver.read().q[2]).toBeCloseTo(driver.q[2], 6);
  });

  test("reports a warning from MuJoCo as an error", async () => {
    const driver = await drive("follow");
    driver.write(driver.q.with(0, 1e30));
    expect(() => driver.wait(300)).toThrow("The simulation failed");
  });
});

describe("the insert scene", () => {
  test("is the same for one seed, and differs for another", async () => {
    const seen: string[] = [];
    for (const seed of [1, 1, 2]) {
      const driver = await drive("insert", {}, { seed });
      driver.wait(100);
      seen.push(JSON.stringify([driver.read(), driver.peg]));
    }
    expect(seen[1]).toBe(seen[0]);
    expect(seen[2]).not.toBe(seen[0]);
  });

  test("puts the carried peg's weight in the true wrench, and the tool's only in the measured one", async () => {
    const driver = await drive("insert");
    driver.wait(10);
    expect(driver.read().trueWrench?.[2]).toBeCloseTo(0, 3);
    expect(driver.read().wrench?.[2]).toBeGreaterThan(2);
    expect(driver.read().wrenchAtMs).toBe(driver.nowMs - 2);
    driver.fetchPeg();
    expect(driver.read().trueWrench?.[2]).toBeCloseTo(0.02 * 0.02 * 0.07 * 2700 * 9.81, 1);
  });

  test("holds the peg by friction alone", async () => {
    const driver = await drive("insert");
    driver.moveTool(shifted(driver.grasp(), [0, 0, 0.05]), 300);
    driver.wait(100);
    expect(driver.peg?.position[2]).toBeCloseTo(0.085, 2);
    driver.grip("open");
    driver.wait(200);
    expect(driver.peg?.position[2]).toBeLessThan(0.04);
  });

  test("leaves a stuck peg on the table", async () => {
    const driver = await drive("insert");
    const grasped = driver.grasp();
    driver.sim.stick();
    driver.moveTool(shifted(grasped, [0, 0, 0.05]), 500);
    expect(driver.peg?.position[2]).toBeCloseTo(0.035, 2);
  });

  test("counts a peg as inserted only at full depth", async () => {
    const driver = await drive("insert", { simulation: { holeErrorM: 0, holeErrorRad: 0 } });
    driver.fetchPeg();
    driver.moveTool(shifted(driver.mouth, [0, 0, -0.015]), 400);
    driver.wait(100);
    expect(driver.sim.truth()?.depthM).toBeCloseTo(0.015, 3);
    expect(driver.sim.truth()?.inserted).toBe(false);
    driver.moveTool(shifted(driver.mouth, [0, 0, -0.0205]), 300);
    driver.wait(100);
    expect(driver.sim.truth()?.inserted).toBe(true);
  });

  test("does not count a peg that was rammed home", async () => {
    const driver = await drive("insert", { simulation: { holeErrorM: 0, holeErrorRad: 0 } });
    driver.fetchPeg();
    driver.moveTool(shifted(driver.mouth, [0, 0, -0.1]), 20);
    driver.wait(300);
    expect(driver.sim.truth()?.depthM).toBeGreaterThan(0.0195);
    expect(driver.sim.truth()?.maxPenetrationM).toBeGreaterThan(0.0005);
    expect(driver.sim.truth()?.inserted).toBe(false);
  });
});

describe("a simulator", () => {
  test("survives the growth of the heap that it shares", async () => {
    const driver = await drive("follow");
    const { DoubleBuffer } = await loadMujoco();
    const probe = new DoubleBuffer(1);
    const before = probe.GetView();
    const ballast: { delete(): void }[] = [probe];
    while (before.length > 0) ballast.push(new DoubleBuffer(2 ** 21));
    for (const buffer of ballast) buffer.delete();
    driver.moveJoints(driver.q.with(0, 0.1), 200);
    driver.wait(150);
    expect(driver.read().q[0]).toBeCloseTo(0.1, 3);
  });

  test("times its steps only when asked, and is of no use once closed", async () => {
    const [timed, plain] = [await drive("follow", {}, { timeSteps: true }), await drive("follow")];
    for (const driver of [timed, plain]) driver.wait(10);
    expect(timed.sim.bareStepMs()).toBeGreaterThan(0);
    expect(plain.sim.bareStepMs()).toBe(0);
    expect(plain.sim.truth()).toBeNull();
    plain.sim.close();
    expect(() => plain.read()).toThrow("closed");
  });
});
