import { describe, expect, it } from "vitest";
import { createRuntime, loadCell } from "../../dist/src/index.js";

const cell = await loadCell("follow");
const turn = ({ q }) => Array.from({ length: 50 }, (_, action) => q.with(0, q[0] + 0.02 * (action + 1)));
const simulated = (infer, more = {}) => ({ simulated: true, infer, ...more });

/** Does as it is told, and keeps every position that it took. */
function idealRobot({ onWrite = (_nowMs): unknown => undefined, reading = {} } = {}) {
  const taken = [cell.robot.home];
  return {
    taken,
    simulated: true,
    read: (atMs) => ({ q: taken.at(-1), atMs, ...reading }),
    write(position, nowMs) {
      const result = onWrite(nowMs);
      taken.push(position);
      return result;
    },
  };
}

const largestStep = (taken) => Math.max(...taken.slice(1).map((q, at) => Math.abs(q[0] - taken[at][0])));

describe("the driver never sees a jump", () => {
  it.each([
    ["after refusing for a while", ["controller-reject=0.3@1"]],
    ["after a refusal that the core never heard of", ["ack-loss=0.45@1", "controller-reject=0.002@1.001"]],
  ])("%s", async (_, faults) => {
    const robot = idealRobot();
    const runtime = await createRuntime({ cell, robot, policy: simulated(turn), faults });
    const summary = await runtime.run({ durationS: 3 });
    expect(summary).toMatchObject({ outcome: "failed", reasons: { CONTROLLER_REJECTED: 1 } });
    expect(largestStep(robot.taken)).toBeLessThanOrEqual(0.002);
  });

  it("when a host in real time ticks ten times too often", async () => {
    const robot = idealRobot();
    const runtime = await createRuntime({ cell, robot, policy: turn });
    for (let call = 0; call < 5000; call++) runtime.tick(call / 10);
    expect(robot.taken.length).toBeGreaterThanOrEqual(500);
    expect(robot.taken.length).toBeLessThan(515);
    await runtime.close();
  });
});

it("a write that rejects is a refusal", async () => {
  const robot = idealRobot({
    onWrite: (nowMs) => (nowMs === 100 ? Promise.reject(new Error("bus off")) : 0),
  });
  const { cause } = await (await createRuntime({ cell, robot, policy: simulated(turn) })).run({
    durationS: 2,
  });
  expect(cause).toMatchObject({ code: "CONTROLLER_REJECTED", message: expect.stringContaining("bus off") });
});

it("a malformed reading does not hide the stop input", async () => {
  const robot = idealRobot({ reading: { stop: true, sightings: { part: "peg" } } });
  const runtime = await createRuntime({ cell, robot, policy: simulated(turn) });
  expect((await runtime.run({ durationS: 1 })).outcome).toBe("estop");
});

it("a subscriber that rewrites its packets changes no command", async () => {
  const hashWith = async (listener) => {
    const runtime = await createRuntime({ cell, robot: idealRobot(), policy: simulated(turn) });
    runtime.states$.subscribe(listener);
    return (await runtime.run({ durationS: 1.5 })).commandHash;
  };
  expect(await hashWith(({ q }) => q.fill(57))).toBe(await hashWith(() => undefined));
});

it("a server may count its chunks from zero, and from zero again after a restart", async () => {
  let count = 0;
  const infer = (observation) => ({ actions: turn(observation), chunkId: `n${count}`, sequence: count++ });
  const connect = async () => {
    count = 0;
  };
  const policy = simulated(infer, { connect });
  const runtime = await createRuntime({ cell, robot: idealRobot(), policy, faults: ["disconnect=0.1@1"] });
  const { outcome, reasons } = await runtime.run({ durationS: 3.5 });
  expect([outcome, Object.keys(reasons)]).toEqual(["running", ["POLICY_LOST"]]);
});

it("one very late simulated reply does not delay those after the next handshake", async () => {
  let count = 0;
  const policy = simulated((observation) => ({
    actions: turn(observation),
    latencyMs: count++ ? 50 : 60_000,
  }));
  const summary = await (await createRuntime({ cell, robot: idealRobot(), policy })).run({ durationS: 4 });
  expect(summary).toMatchObject({ outcome: "running", reasons: { POLICY_TIMEOUT: 1 } });
});

it("a blend carries no action past its age limit", async () => {
  const blending = await loadCell("follow", { overrides: { chunks: { merge: "blend", blendWeight: 0.5 } } });
  let stay = null;
  const policy = simulated((observation) => {
    if (observation.t < 100) return { actions: turn(observation), maxActionAgeMs: 700 };
    stay ??= observation.q;
    return Array.from({ length: 50 }, () => stay);
  });
  const robot = idealRobot();
  await (await createRuntime({ cell: blending, robot, policy })).run({ durationS: 1.4 });
  expect(Math.max(...robot.taken.slice(700).map(([waist]) => waist))).toBeLessThan(stay[0] + 0.002);
});

it("single steps from the observed state, 200 ms late, come at over two a second", async () => {
  const policy = simulated(({ q }) => ({ actions: [q.with(0, q[0] + 0.02)], latencyMs: 200 }));
  const robot = idealRobot();
  await (await createRuntime({ cell, robot, policy })).run({ durationS: 5 });
  expect(robot.taken.at(-1)[0]).toBeGreaterThan(5 * 2 * 0.02);
});

it("a chunk that comes too late is recorded before its verdict, and counts against the timing budget", async () => {
  const policy = simulated((observation) => ({ actions: turn(observation), latencyMs: 1200 }));
  const runtime = await createRuntime({ cell, robot: idealRobot(), policy });
  const order: string[] = [];
  runtime.inputs$.subscribe(({ input }) => input.type === "chunk" && order.push("arrival"));
  runtime.chunks$.subscribe(() => order.push("verdict"));
  const { figures } = await runtime.run({ durationS: 1.5 });
  expect(order).toEqual(["arrival", "verdict"]);
  expect(figures.cards.find(({ card }) => card === "follow").budget.passed).toBe(false);
});
