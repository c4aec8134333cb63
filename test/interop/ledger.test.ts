import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { runCrashes } from "../../dist/bench/crash/campaign.js";
import {
  createRuntime,
  loadCell,
  openLedger,
  recover,
  replay,
  robotAt,
  serveRobot,
  simulate,
  standIn,
} from "../../dist/src/index.js";

const CLI = join(import.meta.dirname, "../../dist/src/cli/main.js");
const cell = await loadCell("deliver");
const newFolder = () => mkdtempSync(join(tmpdir(), "ledger-"));
const newFile = () => join(newFolder(), "ledger.db");
const reins = (...args) =>
  spawnSync(process.execPath, [CLI, ...args], { cwd: newFolder(), encoding: "utf8" });

/** One world for several runs, whose time goes on between them. */
async function lastingWorld() {
  const simulator = await simulate(cell);
  const world = { simulator, writes: 0, leased: new Set() };
  let [startMs, lastMs] = [0, -10];
  const back = (stamped) => stamped && { ...stamped, atMs: stamped.atMs - startMs };
  const writerOf = (driver) => (command, nowMs) => {
    world.writes++;
    driver.write(command, startMs + nowMs);
  };
  const robot = {
    simulated: true,
    base: {
      simulated: true,
      read: (nowMs) => back(simulator.base.read(startMs + nowMs)),
      write: writerOf(simulator.base),
    },
    read(nowMs) {
      lastMs = startMs + nowMs;
      const reading = simulator.read(lastMs);
      return {
        ...back(reading),
        sightings: reading.sightings?.map(back),
        inspection: back(reading.inspection),
      };
    },
    write: writerOf(simulator),
  };
  world.run = async (options, stopAt) => {
    startMs = lastMs + 10;
    world.writes = 0;
    world.leased.clear();
    const runtime = await createRuntime({ cell, robot, policy: standIn(cell), ...options });
    const abort = new AbortController();
    runtime.commands$.subscribe(({ holder, card }) => {
      if (holder === "task") world.leased.add(card);
      if (holder === "task" && card === stopAt) abort.abort();
    });
    return runtime.run({ signal: abort.signal });
  };
  return world;
}

describe("a mission's ledger", () => {
  it("has each step's intent, acceptance and result, and changes no command", async () => {
    const record = join(newFolder(), "run");
    const world = await lastingWorld();
    const summary = await world.run({ record });
    const { mission } = await recover(record);
    expect(mission.status).toBe("succeeded");
    expect(mission.steps.map(({ card }) => card)).toEqual([...world.leased]);
    expect(mission.steps.every(({ accepted, result }) => accepted && result === "done")).toBe(true);
    const bare = await (await lastingWorld()).run({});
    expect([bare.ledger, bare.commandHash]).toEqual([null, summary.commandHash]);
  });

  it.each([
    ["fails", () => Promise.reject(new Error("no room")), /no room/],
    ["hangs", () => new Promise(() => undefined), /no answer within/],
  ])("lets no command go whose write %s", async (_, write, message) => {
    const real = await openLedger(newFile());
    const append = (entries) =>
      entries.some(({ card }) => card === "grasp") ? write() : real.append(entries);
    const world = await lastingWorld();
    const { outcome, cause } = await world.run({ ledger: { ...real, append } });
    expect([outcome, cause.code]).toEqual(["failed", "LEDGER_FAILED"]);
    expect(cause.message).toMatch(message);
    expect(world.leased).toContain("to-pick");
    expect(world.leased).not.toContain("grasp");
  });

  it("bars an unfinished mission until a person has stated the truth, and then does only what is left", async () => {
    const ledger = newFile();
    const world = await lastingWorld();
    await world.run({ ledger }, "to-place");
    const bytes = readFileSync(ledger);
    const barred = await world.run({ ledger });
    expect([barred.outcome, barred.cause.code, world.writes]).toEqual([
      "recover_required",
      "MISSION_INTERRUPTED",
      0,
    ]);
    expect(barred.cause.message).toMatch(/drive to place/);
    await expect(recover(ledger, { decision: "resume" })).rejects.toThrow(/nobody has said/);
    await expect(recover(ledger, { decision: "abandon" })).rejects.toThrow(/nobody has said/);
    await expect(recover(ledger, { object: "source", decision: "resume" })).rejects.toThrow(
      /only with it "held"/,
    );
    expect(readFileSync(ledger).equals(bytes)).toBe(true);
  });

  it("moves nothing on a statement that perception contradicts, and resumes on a true one with a new key", async () => {
    const [ledger, record] = [newFile(), join(newFolder(), "run")];
    const world = await lastingWorld();
    await world.run({ ledger }, "grasp");
    await recover(ledger, { object: "held", decision: "resume" });
    const doubted = await world.run({ ledger });
    expect([doubted.outcome, doubted.cause.code]).toEqual(["recover_required", "STATEMENT_DOUBTED"]);
    expect(world.leased.size).toBe(0);
    expect((await world.run({ ledger })).cause.code).toBe("MISSION_INTERRUPTED");
    await recover(ledger, { object: "source", decision: "resume" });
    const resumed = await world.run({ ledger, record });
    expect([resumed.outcome, world.simulator.truth().delivered]).toEqual(["succeeded", true]);
    expect(world.leased).not.toContain("to-pick");
    const grasps = resumed.ledger.mission.steps.filter(({ card }) => card === "grasp");
    expect(new Set(grasps.map(({ key }) => key)).size).toBe(2);
    expect((await replay(record)).matches).toBe(true);
  });

  it("is kept where a restart finds it, for a robot in another process", async () => {
    const state = newFolder();
    vi.stubEnv("XDG_STATE_HOME", state);
    const served = await serveRobot(await simulate(cell), { cell, port: 0 });
    try {
      const runtime = await createRuntime({
        cell,
        robot: await robotAt(served.url, cell),
        policy: standIn(cell),
      });
      await runtime.run({ durationS: 1 });
      const { file, mission } = await recover("deliver");
      expect([file, mission.status]).toEqual([join(state, "reins", "deliver.ledger.db"), "recover_required"]);
    } finally {
      vi.unstubAllEnvs();
      await served.close();
    }
  });
});

describe("the command line", () => {
  it("shows an interrupted mission, and begins a new one once that is abandoned", async () => {
    const ledger = newFile();
    await (await lastingWorld()).run({ ledger }, "to-pick");
    const barred = reins("run", "deliver", "--ledger", ledger);
    expect([barred.status, barred.stdout]).toEqual([
      1,
      expect.stringMatching(/RECOVER_REQUIRED.*drive to pick/s),
    ]);
    const abandoned = reins("recover", ledger, "--object", "source", "--abandon", "--json");
    expect([abandoned.status, JSON.parse(abandoned.stdout).mission.status]).toEqual([0, "abandoned"]);
    expect((await (await lastingWorld()).run({ ledger })).outcome).toBe("succeeded");
  });

  it("refuses a second coordinator before it makes a record", async () => {
    const [held, out] = [await openLedger(newFile()), join(newFolder(), "run")];
    const bytes = readFileSync(held.file);
    const { status, stderr } = reins("run", "deliver", "--ledger", held.file, "--out", out);
    await held.close();
    expect([status, stderr]).toEqual([2, expect.stringMatching(/another coordinator/)]);
    expect([readFileSync(held.file).equals(bytes), existsSync(out)]).toEqual([true, false]);
  });

  it("refuses a full disk, and leaves the ledger as it was", async ({ skip }) => {
    if (spawnSync("unshare", ["-rm", "true"]).status !== 0) skip("A small disk needs a mount namespace.");
    const ledger = newFile();
    await (await openLedger(ledger)).close();
    const script = `mount -t tmpfs -o size=64k none "$1" && cp "$2" "$1/l.db" && { cat /dev/zero > "$1/fill"; }
      "$3" "$4" run deliver --ledger "$1/l.db"; echo "exit $?"; cmp "$2" "$1/l.db" && echo same`;
    const args = ["-rm", "sh", "-c", script, "sh", newFolder(), ledger, process.execPath, CLI];
    const { stdout, stderr } = spawnSync("unshare", args, { cwd: newFolder(), encoding: "utf8" });
    expect([stdout, stderr]).toEqual(["exit 2\nsame\n", expect.stringMatching(/l\.db: the disk is full/)]);
  });
});

it("has no effect twice when its coordinator is killed and its mission resumed", async () => {
  const result = await runCrashes({ points: 4, seed: 1, lanes: 1 });
  expect(result.violations).toEqual([]);
  expect(result.killedAt).toHaveLength(4);
  expect(result.restartsInRecovery).toBeGreaterThan(0);
}, 180_000);
