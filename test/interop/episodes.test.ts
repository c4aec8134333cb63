import { execFile } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { createRuntime, loadCell, openRecord, replay, simulate, standIn } from "../../dist/src/index.js";
import { collect } from "../embedding/host.ts";
import { scratchFolder } from "../stories/play.ts";

it("inserts in each episode from a new place, and records and replays the verdicts", async () => {
  const [insert, record] = [await loadCell("insert"), join(await scratchFolder(), "run")];
  const options = { cell: insert, robot: await simulate(insert), policy: standIn(insert), record };
  const runtime = await createRuntime({ ...options, episodes: 2 });
  const requests = collect(runtime.requests$);
  const { outcome, episodes } = await runtime.run();
  expect(outcome).toBe("succeeded");
  expect(episodes.successRate).toBe(1);
  expect(episodes.list).toMatchObject(Array(2).fill({ decidedBy: "skill", truth: { inserted: true } }));
  const [first, second] = requests
    .filter(({ wants }) => wants === "poses")
    .map(({ parts }) => parts.peg.position);
  expect(second[1]).toBeLessThan(0);
  expect(Math.hypot(first[0] - second[0], first[1] - second[1])).toBeGreaterThan(0.002);
  const recorded = [];
  for await (const batch of (await openRecord(record)).messages(["episode"])) recorded.push(...batch);
  expect(recorded.map(({ packet }) => packet.verdict)).toEqual(["success", "success"]);
  expect((await replay(record)).matches).toBe(true);
});

it("holds no more after 10,000 episodes than after 1,000", { timeout: 300_000, tags: "long" }, async () => {
  const file = fileURLToPath(new URL("../episodes/many.mjs", import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, ["--expose-gc", file]);
  const { samples, requests, run, listed } = JSON.parse(stdout);
  const [first, early, late] = samples;
  expect([run, listed]).toEqual([10_000, 1000]);
  expect(requests).toBeGreaterThanOrEqual(run);
  expect(late.heapMb - early.heapMb).toBeLessThan(5);
  expect(first).toMatchObject({ spawned: 10, children: 9 });
  expect(Math.min(first.subscriptions, first.actorListeners)).toBeGreaterThan(0);
  expect(late).toEqual({ ...first, heapMb: late.heapMb });
});
