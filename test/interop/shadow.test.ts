import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { createRuntime, createWorkerRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";
import { reins, scratch } from "../cli/reins.ts";
import { SERVERS } from "../wires/servers.ts";

const holding = (q) => Array.from({ length: 30 }, () => [...q]);
const run = (...more) => reins("run", "follow", "--duration", "3", ...more);
const alone = JSON.parse((await run("--json")).stdout);

async function serve(answer, wire = "openpi") {
  const server = await SERVERS[wire]({ answer });
  onTestFinished(server.close);
  return server;
}

it.each([
  ["sends garbage", () => Buffer.from("\xc1garbage"), "POLICY_ERROR"],
  ["sends NaN", (q) => holding(q.map(() => Number.NaN)), "NON_FINITE"],
  ["throws", () => new Error("CUDA out of memory"), "POLICY_ERROR"],
  ["hangs", () => new Promise(() => {}), "POLICY_TIMEOUT"],
  ["is absent", null, "POLICY_LOST"],
])("a shadow server that %s leaves the commands as they were", async (_, answer, code) => {
  const server = await serve(answer);
  if (!answer) await server.close();
  const { code: exit, stdout } = await run("--shadow", server.url, "--json");
  const { commandHash, clock, shadow } = JSON.parse(stdout);
  expect([exit, clock, commandHash]).toEqual([0, "virtual", alone.commandHash]);
  expect({ ...shadow.failures, ...shadow.cards[0].candidate.rejections }).toHaveProperty(code);
});

it("prints the comparison of two servers in real time, and the run still replays", async () => {
  const approved = await serve(holding);
  const candidate = await serve((q) => holding(q.with(0, q[0] + 0.1)), "lerobot");
  const out = join(scratch, "both");
  const { code, stdout } = await run("--policy", approved.url, "--shadow", candidate.url, "--out", out);
  expect(code).toBe(0);
  expect(stdout).toMatch(/candidate +approved[\s\S]*apart, median \/ most +0\.1000/);
  const { shadow } = JSON.parse(readFileSync(join(out, "summary.json"), "utf8"));
  expect(shadow.cards[0].distance.p50).toBeCloseTo(0.1, 3);
  expect((await reins("replay", out)).code).toBe(0);
});

it("refuses a LeRobot shadow on the approved policy's server, before it connects", async () => {
  const server = await serve(holding, "lerobot");
  const { code, stderr } = await run("--policy", server.url, "--shadow", server.url);
  expect([code, server.seen]).toEqual([2, []]);
  expect(stderr).toContain("start a second one");
});

it("sees a receive-only robot and its cameras, and nothing is written", async () => {
  const cell = await loadCell("follow", { overrides: { robot: { rateHz: 100 }, cameras: { front: {} } } });
  const q = cell.robot.home.with(0, 0.4);
  const [seen, written] = [[], []];
  const robot = { read: (atMs) => ({ q, atMs }), write: (position) => written.push(position) };
  const shadow = (observation) => seen.push(observation) && holding(observation.q);
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell), shadow });
  let count = 0;
  runtime.states$.subscribe(() =>
    runtime.pushFrame("front", {
      data: Uint8Array.of(count++, 7, 7),
      width: 1,
      height: 1,
      atMs: performance.now(),
    }),
  );
  const summary = await runtime.run({ durationS: 3 });
  expect(written).toEqual([]);
  expect(seen.length).toBeGreaterThan(1);
  expect(seen.length).toBeLessThanOrEqual(13);
  expect(seen[0].q).toEqual(q);
  expect(seen[1].images.front.data[0]).not.toBe(seen[0].images.front.data[0]);
  expect(summary.shadow.cards[0].candidate.verdicts.accepted).toBe(seen.length);
});

it("gives the candidate its own copy of each frame", async () => {
  const cell = await loadCell("follow", { overrides: { cameras: { front: { noiseless: true } } } });
  const pixels = [];
  const policy = async ({ q, images }) => {
    await new Promise((resolve) => setTimeout(resolve, 30));
    return pixels.push(images.front.data[0]) && holding(q);
  };
  const shadow = ({ q, images }) => images.front.data.fill(0) && holding(q);
  const runtime = await createWorkerRuntime({ cell, policy, shadow });
  const push = () =>
    runtime.pushFrame("front", {
      data: Uint8Array.of(9, 9, 9),
      width: 1,
      height: 1,
      atMs: performance.now(),
    });
  const timer = setInterval(push, 50);
  const summary = await runtime.run({ durationS: 2 }).finally(() => clearInterval(timer));
  expect(summary.shadow.cards[0].candidate.proposals).toBeGreaterThan(0);
  expect(new Set(pixels)).toEqual(new Set([9]));
});

it("judges offered poses and Cartesian steps of a candidate that is not allowlisted", async () => {
  const cell = await loadCell("insert", { overrides: { policy: { allow: [{ checkpoint: "stand-in" }] } } });
  const next = {
    simulated: true,
    connect: async () => ({ checkpoint: "next" }),
    infer: standIn(cell, { seed: 5 }).infer,
  };
  const play = async (shadow) =>
    (await createRuntime({ cell, robot: await simulate(cell), policy: standIn(cell), shadow })).run();
  const { shadow, ...summary } = await play(next);
  expect(summary).toEqual(await play(undefined));
  expect(shadow).toMatchObject({ allowlisted: false, problem: null });
  expect(shadow.cards.map(({ card, candidate }) => [card, candidate.rejections])).toEqual([
    ["grasp", {}],
    ["approach", {}],
  ]);
});
