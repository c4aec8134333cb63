import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { createRuntime, loadCell, policyAt, replay, simulate } from "../../dist/src/index.js";
import { asking, overTheTable } from "../../dist/stories/references.js";
import { cellWith, never, PUSHING, playFreely, still, TWIST } from "../contract/demand-rig.ts";
import { refusals, rows } from "../contract/rig.ts";
import { scratchFolder } from "../stories/play.ts";
import { SERVERS, WIRES } from "../wires/servers.ts";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const between = (packets, fromMs, toMs = Infinity) => packets.filter(({ t }) => t >= fromMs && t < toMs);
const forceOf = ({ demand }) => demand?.[2] ?? 0;

function toolAt({ model }, q) {
  const kinematics = new Kinematics(model);
  kinematics.update(q);
  return [...kinematics.toolPosition];
}

describe.each(["admittance", "impedance"])("on the table under %s", (controller) => {
  /** The policy takes the card `press` at about 1.4 s. `answer` also gets the number of the request. */
  async function press(answer, durationS, record = undefined) {
    const observation = { vectors: { state: ["wrench.fz"] } };
    const cell = await loadCell("insert", {
      overrides: { ...overTheTable(), contact: { controller }, observation },
    });
    const run = { observations: [], commands: [], states: [] };
    const infer = (seen) => {
      const reply =
        seen.card === "press" ? answer(seen, run.observations.push(seen) - 1) : asking(() => [0, 1]);
      return Array.isArray(reply) ? { actions: reply, latencyMs: 60 } : reply;
    };
    const robot = await simulate(cell, { seed: 1 });
    const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer }, record });
    runtime.commands$.subscribe((command) => run.commands.push(command));
    runtime.states$.subscribe((state) => run.states.push(state));
    const summary = await runtime.run({ durationS });
    const pushN = (fromMs) => mean(between(run.states, fromMs).map(({ trueWrench }) => -trueWrench[2]));
    return { ...run, summary, pushN };
  }

  test("a policy that asks for 8 N gets it and sees it, and the run replays", async () => {
    const record = join(await scratchFolder(), "run");
    const { summary, pushN, observations } = await press(() => asking(() => [8, 1]), 3.2, record);
    expect(summary.cause).toBeNull();
    expect(Math.abs(pushN(2000) - 8)).toBeLessThan(0.8);
    expect(Math.abs(mean(between(observations, 1800).map(({ state }) => state[0])) - 8)).toBeLessThan(0.8);
    expect(await replay(record)).toMatchObject({ matches: true, commandHash: summary.commandHash });
  });

  test("a reference 4 mm inside the table presses in proportion to the stiffness", async () => {
    const down = (share) => (_, request) =>
      asking(() => [0, share]).map((action, at) => action.with(2, request === 0 && at < 8 ? -0.01 : 0));
    for (const share of [1, 0.4]) {
      const { summary, pushN } = await press(down(share), 3);
      expect(summary.cause).toBeNull();
      // The spring of 1500 N/m, over the 4 mm less the 0.1 mm to the table.
      expect(Math.abs(pushN(2400) / (share * 1500 * 0.0039) - 1)).toBeLessThan(0.15);
    }
  });

  test("a force too small for a touch is not taken for the sensor's drift", async () => {
    const { summary, pushN } = await press(() => asking(() => [0.6, 1]), 4);
    expect(summary.cause).toBeNull();
    expect(pushN(3500)).toBeLessThan(1);
  });

  test("the force goes once the queue is dry", async () => {
    const { pushN, states } = await press((_, request) => (request ? never : asking(() => [8, 1])), 3);
    expect(Math.max(...between(states, 2000, 2300).map(({ trueWrench }) => -trueWrench[2]))).toBeGreaterThan(
      7,
    );
    expect(pushN(2800)).toBeLessThan(0.5);
  });
});

test("under hybrid control a policy's force adds to the card's, within what the cell leaves", async () => {
  const { contact } = await loadCell("wipe");
  const press = {
    frame: "tool",
    direction: [0, 0, 1],
    forceN: 6,
    rampMs: 200,
    toleranceN: 1,
    settledAfterMs: 100,
  };
  const cellAsking = (wrench) => {
    const table = overTheTable();
    const cards = table.skills.story.cards;
    Object.assign(cards.at(-1), { mode: "hybrid", press, actions: { ...cards.at(-1).actions, wrench } });
    return loadCell("insert", {
      overrides: { ...table, contact: { force: contact.force, hybrid: contact.hybrid } },
    });
  };
  const wrench = { axes: ["fz"], frame: "tool" };
  await expect(cellAsking({ ...wrench, maxForceN: 20 })).rejects.toThrow('leaves the card "press" 19');
  const cell = await cellAsking(wrench);
  const infer = () => ({ actions: asking(() => [4, 1]), latencyMs: 60 });
  const runtime = await createRuntime({
    cell,
    robot: await simulate(cell, { seed: 1 }),
    policy: { simulated: true, infer },
  });
  const states = [];
  runtime.states$.subscribe((state) => states.push(state));
  expect((await runtime.run({ durationS: 3.5 })).cause).toBeNull();
  expect(Math.abs(mean(between(states, 2500).map(({ trueWrench }) => -trueWrench[2])) - 10)).toBeLessThan(1);
});

describe("a demanded wrench", () => {
  const once =
    (actions, fields = {}) =>
    (_, request) =>
      request ? never : { actions, latencyMs: 20, ...fields };
  const steepest = (commands) =>
    Math.max(...commands.slice(1).map((one, at) => 250 * Math.abs(forceOf(one) - forceOf(commands[at]))));

  test("rises at the contract's rate, says so, and falls at the cell's once its chunk has expired", async () => {
    const answer = once(
      rows(40, () => still(6)),
      { maxActionAgeMs: 400 },
    );
    const { commands } = await playFreely(await cellWith(), answer, 0.7);
    expect(between(commands, 60, 120).map(({ binding }) => binding)).toContain("WRENCH_RATE");
    expect(steepest(between(commands, 0, 300))).toBeCloseTo(40, 6);
    expect(between(commands, 250, 400).map(forceOf)).toContain(6);
    expect(steepest(commands)).toBeCloseTo(60, 6);
    const { observedAt } = commands.find(({ demand }) => demand);
    expect(between(commands, observedAt + 400 + 100 + 8).filter(({ demand }) => demand)).toEqual([]);
  });

  test("is let go before the lease, when a lost policy's queue drains", async () => {
    const answer = (_, request) => {
      if (request > 0) throw new Error("gone");
      return rows(10, () => still(6));
    };
    const { commands } = await playFreely(await cellWith(), answer, 1);
    expect(Math.max(...commands.map(forceOf))).toBe(6);
    expect(commands.at(-1).holder).not.toBe("proposer");
    expect(steepest(commands)).toBeLessThan(60.001);
  });

  test("does not reach the next lease", async () => {
    const card = { mode: "admittance", actions: PUSHING };
    const cards = [
      { ...card, name: "push", timeoutS: 0.4, otherwise: "rest" },
      { name: "rest", holder: "task", mode: "admittance", until: ["approved"] },
    ];
    const cell = await cellWith({}, { skills: { insert: null, push: { version: "1.0.0", cards } } });
    const { commands } = await playFreely(cell, once(rows(40, () => still(6))), 1);
    const after = commands.filter(({ holder }) => holder === "task");
    expect(commands.findLast(({ holder }) => holder === "proposer").demand[2]).toBe(6);
    expect(after.filter(({ demand }) => demand)).toEqual([]);
    // A law that still had the wrench would move the free tool by 4 mm.
    expect(toolAt(cell, after.at(-1).sent)[2]).toBeCloseTo(toolAt(cell, after[0].sent)[2], 3);
  });

  test.each([
    ["trimmed", {}],
    ["blended", { chunks: { merge: "blend" } }],
    ["slowed", { toolSpeedMps: 0.03 }],
  ])("stays in step with a pose that is %s", async (how, card) => {
    const actions = { ...PUSHING, anchor: "absolute", wrench: { axes: ["fz"], frame: "base" } };
    const cell = await cellWith({ actions, ...card });
    const [x, y, z] = toolAt(cell, cell.robot.home);
    // The force is a function of the place. Every second chunk runs 3 mm ahead, so a blend has something to average.
    const forceAt = (atX) => 40 * (atX - x);
    const answer = ({ tool }, request) => ({
      latencyMs: 150,
      actions: rows(16, (at) => {
        const atX = tool.position[0] + 0.0025 * (at + 1) + 0.003 * (request % 2);
        return [atX, y, z, forceAt(atX), 1];
      }),
    });
    const run = await playFreely(cell, answer, 2);
    expect(refusals(run)).toEqual([]);
    if (how === "slowed") expect(run.chunks[0].binding).toBe("TOOL_SPEED_LIMIT");
    else expect(run.chunks.map(({ verdict }) => verdict)).toContain(how);
    const played = between(run.commands, 400).filter(({ chunkId }) => chunkId);
    expect(forceOf(played.at(-1))).toBeGreaterThan(1.5);
    const misses = played.map((one) => Math.abs(forceOf(one) - forceAt(toolAt(cell, one.projected)[0])));
    // A third of one action's change.
    expect(Math.max(...misses)).toBeLessThan(0.033);
  });

  test("plays with steps from the measured state too", async () => {
    const cell = await cellWith({ actions: { ...PUSHING, anchor: "measured" } });
    const { commands } = await playFreely(cell, once(rows(6, (at) => still(0.2 * at))), 0.3);
    const startMs = commands.find(({ demand }) => demand).t;
    expect(forceOf(commands.find(({ t }) => t >= startMs + 175))).toBeCloseTo(0.6, 1);
  });
});

test("a twist goes on from the reference, so a steady load does not add up from chunk to chunk", async () => {
  const cell = await cellWith({ actions: TWIST });
  const answer = () => rows(8, () => [0.02, 0, 0]);
  const run = await playFreely(cell, answer, 3, (atMs) => [0, 0, atMs > 100 ? -6 : 0, 0, 0, 0]);
  expect(run.chunks.length).toBeGreaterThan(5);
  const [from, to] = [run.commands[0], run.commands.at(-1)].map(({ sent }) => toolAt(cell, sent));
  expect(to[0] - from[0]).toBeCloseTo(0.059, 2);
  expect(to[2] - from[2]).toBeCloseTo(6 / 1500, 3);
});

test.each(WIRES)("%s carries the wrench out and the demand back", async (wire) => {
  const observation = { vectors: { state: ["tool.position", "wrench.fz", "wrench.tx", "_"] } };
  const cell = await cellWith({}, { observation });
  const states = [];
  const answer = (state) => {
    states.push(state);
    return rows(20, () => still(3, 0.5));
  };
  const server = await SERVERS[wire]({ answer });
  onTestFinished(() => server.close());
  const runtime = await createRuntime({
    cell,
    robot: await simulate(cell),
    policy: policyAt(server.url, cell),
  });
  let last = null;
  runtime.commands$.subscribe(({ demand }) => {
    last = demand ?? last;
  });
  await runtime.run({ durationS: 1 });
  expect(states[0]).toHaveLength(6);
  expect([last[2], last[8]]).toEqual([3, 0.5]);
});
