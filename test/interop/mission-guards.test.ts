import { lstatSync, mkdtempSync, readdirSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import {
  createRuntime,
  describeExplanation,
  explainRun,
  loadCell,
  simulate,
  standIn,
} from "../../src/index.ts";
import { mobileCell, mobileRobot } from "../base/rig.ts";
import { ARM, key, newCell, promotionOf, server, sign, tupleFor } from "../trial/desk.ts";

const GO = { name: "go", drive: { to: "pick" } };
const CLOSE = { name: "close", holder: "task", moves: [{ gripper: "closed" }] };

/** `prepare` gets the robot first, and may give a function to call after each command. */
async function run(cards, prepare = () => {}, options = {}) {
  const simulation = { arrivalError: { distanceM: 0, yawRad: 0 } };
  const overrides = { simulation, ...(cards && { skills: { deliver: { cards } } }) };
  const cell = await loadCell("deliver", { overrides });
  const robot = await simulate(cell);
  const onCommand = prepare(robot);
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell), ...options });
  const commands = [];
  runtime.commands$.subscribe((command) => {
    commands.push(command);
    onCommand?.(command, runtime);
  });
  return { ...(await runtime.run()), commands };
}

function alter(driver, change) {
  const read = driver.read.bind(driver);
  driver.read = (nowMs) => change(read(nowMs));
}

it("lets no jog change a command of a mission, under either lease or none", async () => {
  const jogs = [
    { base: [0.2, 0, 0.5] },
    { joints: [0.3, 0, 0, 0, 0, 0, 0] },
    { tool: [0, 0, 0.05, 0, 0, 0] },
  ];
  const jogging =
    () =>
    (command, { human }) =>
      human.jog(jogs[command.cycle % jogs.length]);
  const [alone, jogged] = [await run([GO, CLOSE]), await run([GO, CLOSE], jogging)];
  expect(new Set(jogged.commands.map(({ resource }) => resource))).toEqual(new Set([null, "base", "arm"]));
  expect(jogged).toMatchObject({ outcome: "succeeded", commandHash: alone.commandHash });
}, 60_000);

it("stops a drive whose load is seen to leave its envelope, and none whose sightings are only late", async () => {
  let drivenTicks = 0;
  const summary = await run(null, (robot) => {
    const late = [];
    alter(robot, (reading) => {
      if (drivenTicks === 0) return reading;
      const sagM = drivenTicks > 250 ? 0.1 : 0;
      const sagged = ({ position: [x, y, z], quaternion }) => ({ position: [x, y, z - sagM], quaternion });
      late.push(reading.sightings?.map((seen) => ({ ...seen, pose: seen.pose && sagged(seen.pose) })));
      return { ...reading, sightings: late.length > 15 ? late.shift() : undefined };
    });
    return ({ card, resource }) => {
      if (card === "to-place" && resource === "base") drivenTicks++;
    };
  });
  expect(summary.outcome).toBe("recover_required");
  expect(summary.cause).toMatchObject({ code: "NOT_STOWED", message: expect.stringContaining("envelope") });
  expect(drivenTicks).toBeGreaterThan(250);
  expect(drivenTicks).toBeLessThan(280);
}, 60_000);

it("gives the arm no lease if the base's pose leaves the basin while its card waits for one", async () => {
  const summary = await run([GO, CLOSE], ({ base }) => {
    let backM = 0;
    alter(base, (reading) => ({ ...reading, pose: [reading.pose[0] - backM, ...reading.pose.slice(1)] }));
    return ({ card }) => {
      if (card === "close") backM = 0.12;
    };
  });
  expect(summary.outcome).toBe("recover_required");
  expect(summary.commands.some(({ resource, holder }) => resource === "arm" && holder === "task")).toBe(
    false,
  );
}, 60_000);

it("makes no new ledger in the place of a link whose ledger is out of reach", async () => {
  const folder = mkdtempSync(join(tmpdir(), "mission-"));
  const ledger = join(folder, "ledger.db");
  symlinkSync(join(folder, "unmounted", "ledger.db"), ledger);
  await expect(run([GO], undefined, { ledger })).rejects.toThrow("this link leads nowhere");
  expect(lstatSync(ledger).isSymbolicLink()).toBe(true);
  expect(readdirSync(folder)).toEqual(["ledger.db"]);
}, 60_000);

async function signedBase() {
  const cell = newCell(await mobileCell());
  const robot = mobileRobot(cell);
  Object.assign(robot.base, { simulated: false, identity: ARM });
  const promotion = { ...promotionOf(cell), tuple: tupleFor(cell, "A", `simulator+${ARM.driver}`) };
  const { card } = await sign(cell, { promotion, robot: `simulator+${ARM.id}`, calibration: "none+c1" });
  const trial = { card, trustedKeys: [key.pem] };
  const runtime = await createRuntime({ cell, robot, policy: server(), trial });
  expect(runtime.trial.refusal).toBeNull();
  return { robot, card, runtime };
}

it("writes nothing to a base whose trial card expires before the first tick", async () => {
  const { robot, card, runtime } = await signedBase();
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.parse(card.terms.expires));
  onTestFinished(() => now.mockRestore());
  for (let tick = 0; tick < 10; tick++) runtime.tick(10 * tick);
  expect((await runtime.close()).cause.code).toBe("TRIAL_EXPIRED");
  expect(robot.base.written).toEqual([]);
}, 60_000);

/** The base's pose is off by `offM(ticks)` from the tick in which the arm's offer is acknowledged. */
function jumpAtGrant(offM) {
  return run([GO, CLOSE], ({ base }) => {
    let ticks = 0;
    alter(base, (reading) => ({
      ...reading,
      pose: reading.pose.with(0, reading.pose[0] - (ticks && offM(ticks))),
    }));
    return ({ card, offer }) => {
      if (ticks > 0 || (card === "close" && offer)) ticks++;
    };
  });
}

it.each([
  ["out of the basin", () => 0.12, "BASIN_MISSED"],
  ["to and fro", (ticks) => 0.01 * (ticks % 2) + 0.01, "NOT_AT_REST"],
])(
  "grants the arm nothing when the pose jumps %s at the grant",
  async (_, offM, code) => {
    const { cause, commands } = await jumpAtGrant(offM);
    expect(commands.some(({ resource, holder }) => resource === "arm" && holder === "task")).toBe(false);
    expect(cause.code).toBe(code);
  },
  60_000,
);

it("goes on after a new verdict when the pose jumps within the basin at the grant", async () => {
  const { outcome, commands } = await jumpAtGrant(() => 0.01);
  expect(outcome).toBe("succeeded");
  expect(commands.filter(({ card, offer }) => card === "close" && offer).length).toBeGreaterThan(1);
}, 60_000);

it("cancels a navigator that drives on past its timeout, and explains who can recover", async () => {
  const record = join(mkdtempSync(join(tmpdir(), "mission-")), "run");
  let report = null;
  const start = (_, given) => {
    report = given;
  };
  const navigator = { start, tick: () => report.propose([0.1, 0, 0]), cancel: vi.fn() };
  const { cause, commands } = await run([{ ...GO, timeoutS: 0.5 }], undefined, { navigator, record });
  expect(cause.message).toContain("the navigator was not done within 0.5 s, and gave no feedback");
  expect(navigator.cancel).toHaveBeenCalledOnce();
  expect(commands.findLast(({ t }) => t < cause.t).base).toEqual([0.1, 0, 0]);
  expect(commands.filter(({ t, base }) => t > cause.t + 170 && base[0] !== 0)).toEqual([]);
  const [, explained] = describeExplanation(await explainRun(record)).split("\n\n");
  expect(explained).toMatch(/Recovery needs: a person\n.*reins recover/);
  expect(explained.match(/\bgo\b(?= *[:\n])/g)).toHaveLength(1);
}, 60_000);

it("names the method that a navigator lacks", async () => {
  await expect(run([GO], undefined, { navigator: { start() {} } })).rejects.toThrow(
    "has no method `cancel`.",
  );
}, 60_000);

it("moves a hardware base under a signed card", async () => {
  const { robot, runtime } = await signedBase();
  runtime.tick(0);
  runtime.human.takeOver();
  for (let tick = 1; tick < 120; tick++) {
    if (tick < 70) runtime.human.jog({ base: [0.1, 0, 0], forMs: 100 });
    runtime.tick(10 * tick);
  }
  await runtime.close();
  expect(robot.base.pose[0]).toBeGreaterThan(0.01);
  expect(robot.base.written.at(-1)).toEqual([0, 0, 0]);
}, 60_000);
