import { describe, expect, it } from "vitest";
import { checkCell, loadCell, type Observation, standIn } from "../../src/index.ts";
import { initFrom, urdf } from "../init/robots.ts";
import { followWith } from "./cells.ts";

const follow = await loadCell("follow");
const HOME = follow.robot.home;
const rows = (count: number, row: readonly number[]) => Array.from({ length: count }, () => [...row]);
const scripted = (actions: number[][], latencyMs = 50) => ({
  simulated: true,
  infer: () => ({ actions, latencyMs }),
});
const codes = ({ remarks }: { remarks: readonly { level: string; code: string }[] }) =>
  remarks.map(({ level, code }) => `${level} ${code}`);

it("gives the owner matrix and the assumed limits as plain data, and measures nothing", async () => {
  const cell = await loadCell(followWith("robot: {rateHz: 200, joints: {elbow: {assumed: [jerk]}}}"));
  const result = await checkCell(cell);
  const { owners, assumed } = result.configured;
  expect(owners.filter((row) => row.canHoldLease).map((row) => row.owner)).toEqual([
    "task",
    "proposer",
    "contact",
    "fallback",
    "human",
  ]);
  expect(owners.find((row) => row.owner === "safety")).toMatchObject({
    rateHz: 200,
    deadlinesMs: { tick: 5 },
    onFailure: { response: "E_STOP" },
  });
  expect(assumed).toEqual([{ joint: "elbow", limit: "jerk", value: 500 }]);
  expect(result).toMatchObject({ passed: true, measured: { policy: null, motion: null } });
  expect(JSON.parse(JSON.stringify(result))).toEqual(result);
});

describe("from a home near zero", () => {
  const NEAR = [0, 0.1, 0.2, 0.05, 0.15, -0.1];
  const { lower, upper } = follow.limits;
  const tried = async (answer: (q: number[]) => number[], settings = "{}") => {
    const cell = await loadCell(followWith(`robot: {home: [${NEAR}], rateHz: 100}`, settings));
    const infer = ({ q }: Observation) => rows(50, answer([...q]));
    return checkCell(cell, { policy: { simulated: true, infer }, trials: 1 });
  };

  it.each<[string, (q: number[]) => number[], string?]>([
    ["order", (q) => [q[0], q[2], q[1], q[4], q[3], q[5]]],
    ["relative", (q) => q.map((at, joint) => NEAR[joint] - at)],
    ["±1.", (q) => q.map((at, joint) => (2 * (at - lower[joint])) / (upper[joint] - lower[joint]) - 1)],
    ["radians", (q) => q, "actions: {unit: deg}"],
    ["degrees", (q) => q.map((at) => (at * 180) / Math.PI)],
    ["absolute", (q) => q, "actions: {anchor: observed}"],
  ])("a wrong convention (%s) is the one problem, and its fix passes", async (cause, answer, settings) => {
    const { remarks } = await tried(answer, settings);
    expect(remarks).toMatchObject([{ level: "problem", message: expect.stringContaining(cause) }]);
    expect(remarks[0].advice).not.toMatch(/maxStep|touch/);
    expect((await tried(answer, remarks[0].fix ?? "")).passed).toBe(true);
  });

  it.each<[string, (q: number[]) => number[]]>([
    ["a fixed pose", () => NEAR],
    ["nonsense elsewhere", (q) => (q[0] === 0 ? q : q.map((at, joint) => Math.sin(9 * at + joint)))],
  ])("a right policy that gives %s passes", async (_, answer) => {
    const { passed, measured } = await tried(answer);
    expect(passed).toBe(true);
    expect(measured.policy?.cards[0].firstActions).toHaveLength(3);
    expect(measured.policy?.cards[0].firstActions[0][2]).toMatchObject({ state: 0.2, action: 0.2 });
  });
});

it("says each problem once, with no chunk's id", async () => {
  const result = await checkCell(follow, { policy: scripted(rows(200, [...HOME, 1]), 1200), trials: 1 });
  expect(codes(result).filter((code) => code === "problem STALE_OBSERVATION")).toHaveLength(1);
  expect(JSON.stringify(result.remarks)).not.toMatch(/\bC1\b/);
});

it("warns of links with no collision shape", async () => {
  const { cell } = await initFrom({
    "arm.urdf": urdf().replace(/<link name="fore">.*/, '<link name="fore"/>'),
  });
  expect(await checkCell(cell)).toMatchObject({
    passed: true,
    remarks: [{ level: "warning", message: expect.stringContaining("no collision shape: fore") }],
  });
});

describe("trial inferences", () => {
  it("keep the first call apart, and come from an arm that never moves", async () => {
    const seen: Observation[] = [];
    const infer = (observation: Observation) => ({
      actions: rows(50, HOME).map((row, at) => row.with(0, 0.002 * at)),
      latencyMs: seen.push(observation) === 1 ? 1500 : 100,
    });
    const result = await checkCell(follow, { policy: { simulated: true, infer }, trials: 2 });
    expect(seen.slice(0, 3).map(({ q }) => q)).toEqual([HOME, HOME, HOME]);
    expect(result.measured.policy?.cards[0]).toMatchObject({
      firstCallMs: 1500,
      latencyMs: { max: 100 },
      verdicts: { accepted: 2 },
      chunk: { count: 50, width: 6 },
      seam: { neededMs: 330, unbroken: true },
    });
    expect([result.passed, codes(result)]).toEqual([true, ["warning STALE_OBSERVATION"]]);
  });

  it("warn of stop and go, with the numbers", async () => {
    const result = await checkCell(follow, { policy: scripted(rows(9, HOME), 100), trials: 1 });
    expect(codes(result)).toEqual(["warning QUEUE_DRY"]);
    expect(result.remarks[0].message).toMatch(/300 ms.*2 × 100 \+ 130 = 330 ms/);
  });

  it("fail a budget with no margin, though each chunk is admitted", async () => {
    const policy = scripted(rows(50, HOME), 110);
    const needed = (await checkCell(follow, { policy, trials: 1 })).measured.policy?.cards[0].budget.neededMs;
    const tight = await checkCell(await loadCell(followWith(`chunks: {maxObservationAgeMs: ${needed}}`)), {
      policy,
      trials: 1,
    });
    expect(tight.measured.policy?.cards[0]).toMatchObject({
      budget: { marginMs: 0 },
      verdicts: { accepted: 1 },
    });
    expect(tight.passed).toBe(false);
  });

  it.each([
    [
      "degrees",
      "{}",
      scripted(
        rows(
          20,
          HOME.map((rad) => (rad * 180) / Math.PI),
        ),
      ),
    ],
    ["relative", "{}", scripted(rows(20, [0, 0, 0, 0, 0, 0]))],
    ["order", "{}", scripted(rows(20, HOME.with(3, HOME[4]).with(4, HOME[3])))],
    ["padding", "{}", scripted(rows(20, [...HOME, ...new Array(26).fill(0)]))],
    ["a gripper", "{}", scripted(rows(20, [...HOME, 1]))],
    ["ms old", "{}", scripted(rows(200, HOME), 1200)],
    ["not allowed", "policy: {allow: [{checkpoint: other}]}", scripted(rows(20, HOME))],
  ])("name the cause (%s), and the lines that they give fix it", async (cause, settings, policy) => {
    const before = await checkCell(await loadCell(followWith(settings)), { policy, trials: 1 });
    expect([before.passed, before.remarks[0].message]).toEqual([false, expect.stringContaining(cause)]);
    const after = await checkCell(await loadCell(followWith(settings, before.remarks[0].fix)), {
      policy,
      trials: 1,
    });
    expect(after.remarks).toEqual([]);
  });

  it("are judged by feasibility too", async () => {
    const dive = rows(50, HOME).map((row, at) => row.with(1, HOME[1] + 0.035 * at));
    const result = await checkCell(follow, { policy: scripted(dive), trials: 1 });
    expect(result.measured.policy?.cards[0].verdicts).toEqual({ rejected: 1 });
    expect(codes(result).join()).toMatch(/problem (COLLISION|WORKSPACE_LIMIT)/);
  });

  it("cover each card that uses the policy", async () => {
    const cell = await loadCell("insert");
    const inner = standIn(cell);
    const infer = (observation: Observation, signal: AbortSignal) =>
      observation.wants === "poses" ? [[0.3, 0, 0.1, 0, 1, 0, 0]] : inner.infer(observation, signal);
    const result = await checkCell(cell, { policy: { simulated: true, infer }, trials: 1 });
    expect(result.measured.policy?.cards.map(({ card, verdicts }) => [card, verdicts])).toEqual([
      ["grasp", { accepted: 1 }],
      ["approach", { accepted: 1 }],
    ]);
  });

  it("need a frame for each camera, and pass it on", async () => {
    const cell = await loadCell(followWith("cameras: {wrist: {key: image}}"));
    const seen: number[][] = [];
    const policy = ({ images }: Observation) => (seen.push([...images.image.data]) ? rows(50, HOME) : []);
    await expect(checkCell(cell, { policy })).rejects.toThrow(/--frame wrist=FILE/);
    const frames = { wrist: { data: Uint8Array.of(1, 2, 3), width: 1, height: 1, atMs: 0 } };
    expect((await checkCell(cell, { policy, frames, trials: 1 })).passed).toBe(true);
    expect(seen).toEqual(rows(4, [1, 2, 3]));
  });

  it("end at the first silence", async () => {
    let calls = 0;
    const policy = () => new Promise<never>(() => calls++);
    const result = await checkCell(await loadCell(followWith("policy: {replyTimeoutMs: 20}")), { policy });
    expect([result.passed, calls, result.remarks[0].message]).toEqual([
      false,
      1,
      expect.stringContaining("no answer"),
    ]);
  });
});
