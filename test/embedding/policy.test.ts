import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { loadCell } from "../../src/index.ts";
import { cell, collect, host, overrides, PERIOD_MS, turning } from "./host.ts";

const broken = ({ q }) => [q.with(0, Number.NaN)];

/** The host's own loop, on its own clock, which never waits for the policy. */
async function runFor(durationMs, policy) {
  const { runtime, robot } = await host({ policy });
  const [commands, reasons] = [collect(runtime.commands$), collect(runtime.reasons$)];
  for (let t = 0; t <= durationMs; t += PERIOD_MS) {
    runtime.tick(123_456 + t);
    await nextTurn();
  }
  return { runtime, robot, commands, codes: reasons.map(({ code }) => code) };
}

describe("a bare async function as the policy, in a host's own loop", () => {
  it("drives the arm, with one command for each tick, timed from the first", async () => {
    const { robot, commands, codes } = await runFor(2000, async (observation) => turning(observation));
    expect(commands.map(({ t }) => t)).toEqual(Array.from({ length: 201 }, (_, tick) => tick * PERIOD_MS));
    expect(robot.q[0]).toBeGreaterThan(0.33);
    expect(robot.q[0]).toBeLessThanOrEqual(0.4);
    expect(codes).toEqual([]);
  });

  it("may work on its observation in place", async () => {
    const { robot, codes } = await runFor(500, async (observation) => {
      const actions = turning(observation);
      observation.q.fill(Number.NaN);
      return actions;
    });
    expect([robot.q[0] > 0.05, codes]).toEqual([true, []]);
  });

  const rowsOf = (value) => async () => Array.from({ length: 10 }, () => Array(6).fill(value));
  it.each([
    ["throws", "POLICY_ERROR", () => JSON.parse("")],
    ["rejects with no error", "POLICY_ERROR", () => Promise.reject(null)],
    ["rejects with what cannot be printed", "POLICY_ERROR", () => Promise.reject(Object.create(null))],
    ["never resolves", "POLICY_TIMEOUT", () => new Promise(() => undefined)],
    ["returns null", "POLICY_ERROR", async () => null],
    ["returns nothing", "POLICY_ERROR", async () => undefined],
    ["returns a string", "POLICY_ERROR", async () => "error"],
    ["returns an object", "POLICY_ERROR", async () => ({ result: [] })],
    ["returns no actions", "WRONG_SHAPE", async () => []],
    ["returns one flat action", "WRONG_SHAPE", async ({ q }) => q],
    ["returns strings for rows", "WRONG_SHAPE", async () => ["000000", "000000"]],
    ["returns rows with a hole", "WRONG_SHAPE", async ({ q }) => Object.assign([q], { 2: q })],
    ["returns rows of null", "NON_FINITE", rowsOf(null)],
    ["returns rows of numerals", "NON_FINITE", rowsOf("0")],
  ])("moves nothing, and ends in a hold for a person, if it %s", async (_, code, policy) => {
    const { runtime, commands, codes } = await runFor(code === "POLICY_TIMEOUT" ? 15_000 : 3000, policy);
    expect(codes[0]).toBe(code);
    expect(new Set(commands.map(({ sent }) => String(sent)))).toEqual(new Set([String(cell.robot.home)]));
    expect(runtime.actors.fallback.getSnapshot().value).toEqual({ SAFE_HOLD: "awaitingPerson" });
    expect(commands.at(-1).holder).toBe("fallback");
  });
});

it("aborts the call in flight when the runtime closes", async () => {
  const signals = [];
  const { runtime } = await runFor(100, (_, signal) => new Promise(() => signals.push(signal)));
  expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
  await runtime.close();
  expect(signals[0].aborted).toBe(true);
});

it("on the virtual clock, an interrupt does not wait for a call that hangs", async () => {
  const [interrupt, signals] = [new AbortController(), []];
  const infer = (_, signal) => {
    signals.push(signal);
    interrupt.abort();
    return new Promise(() => undefined);
  };
  const patient = await loadCell("follow", {
    overrides: { ...overrides, policy: { replyTimeoutMs: 60_000 } },
  });
  const { runtime } = await host({ cell: patient, policy: { simulated: true, infer } });
  const { clock, reasons } = await runtime.run({ signal: interrupt.signal });
  expect([clock, reasons.POLICY_ERROR]).toEqual(["virtual", undefined]);
  expect(signals.map(({ reason }) => reason.name)).toEqual(["AbortError"]);
});

it.each([
  [/after a chunk was refused for NON_FINITE/, [turning, broken]],
  [/A chunk lasts 100 ms/, [turning, broken, (observation) => turning(observation).slice(0, 3)]],
])("a dry queue is put down to its cause: %s", async (wording, replies) => {
  let calls = 0;
  const infer = async (observation) => {
    const reply = replies[calls++];
    return reply
      ? { actions: reply(observation), latencyMs: 0 }
      : { actions: turning(observation), latencyMs: 5000 };
  };
  const { runtime, step } = await host({ policy: { simulated: true, infer } });
  const reasons = collect(runtime.reasons$);
  await step(200);
  expect(reasons.find(({ code }) => code === "QUEUE_DRY")?.message).toMatch(wording);
});
