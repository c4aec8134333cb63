import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createRuntime, InputError, loadCell, runStory, simulate, standIn } from "../../dist/src/index.js";

const cell = await loadCell("follow");
const robot = { simulated: true, read: (atMs) => ({ q: cell.robot.home, atMs }), write: () => undefined };
const good = { cell, robot, policy: standIn(cell) };

async function runCard(card) {
  const world = {
    obstacles: { zone: { shape: "sphere", radiusM: 0.05, atM: [0.3, 0.3, 0.2], keepOut: true } },
  };
  const frames = { inside: { atM: [0.3, 0.3, 0.2], rpyRad: [Math.PI, 0, 0] } };
  const skills = { only: { version: "1.0.0", cards: [{ name: "only", ...card }] } };
  const own = await loadCell("follow", { overrides: { world: { ...world, frames }, skills } });
  return (await createRuntime({ cell: own, robot: await simulate(own), policy: standIn(own) })).run();
}

it.each([
  [{ policy: undefined }, /`policy` is no policy/],
  [{ cell: "follow" }, /loadCell/],
  [{ robot: Promise.resolve(robot) }, /await simulate/],
  [{ recrod: "runs" }, /Try record/],
])("names the mistake in %j", async (mistake, message) => {
  await expect(createRuntime({ ...good, ...mistake })).rejects.toThrow(message);
});

it("refuses a misspelt time limit instead of running for ever", async () => {
  const runtime = await createRuntime(good);
  await expect(runtime.run({ duration: 1 })).rejects.toThrow(/Try durationS/);
  await runtime.close();
});

it("refuses a story that forbids a state which does not exist", async () => {
  const story = { version: 1, name: "typo", description: "-", cell: "follow", durationS: 1 };
  const played = runStory({ ...story, expect: { outcome: "running", never: ["ESTOP"] } });
  await expect(played).rejects.toThrow(InputError);
});

it("says why a driver gave no state, even in a short run", async () => {
  const read = () => {
    throw new Error("bus off");
  };
  const { cause } = await (await createRuntime({ ...good, robot: { ...robot, read } })).run({
    durationS: 0.1,
  });
  expect(cause).toMatchObject({ code: "ROBOT_NOT_READY", message: expect.stringContaining("bus off") });
});

it("lists the faults that never came into play", async () => {
  const runtime = await createRuntime({ ...good, faults: ["stale-wrench", "estop@5", "delay=10"] });
  expect((await runtime.run({ durationS: 0.1 })).idleFaults).toEqual(["stale-wrench@0", "estop@5"]);
});

it("ends an unattended run whose card waits for a person", async () => {
  expect(await runCard({ holder: "nobody", until: ["approved"] })).toMatchObject({
    outcome: "held",
    cause: { code: "NO_PROGRESS" },
  });
});

it("gives the obstacle, and not the card, as the cause of a move that cannot be planned", async () => {
  const { cause } = await runCard({ holder: "task", moves: [{ to: "inside" }] });
  expect(cause).toMatchObject({ code: "KEEP_OUT", bound: 0.01, response: "SAFE_HOLD" });
});

it("has types that a strict host compiles without skipLibCheck", () => {
  const root = join(import.meta.dirname, "../..");
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext", "--types", "node"];
  const tsc = join(root, "node_modules/typescript/bin/tsc");
  const { stdout, status } = spawnSync(process.execPath, [tsc, ...flags, "dist/src/index.d.ts"], {
    cwd: root,
  });
  expect([String(stdout), status]).toEqual(["", 0]);
});
