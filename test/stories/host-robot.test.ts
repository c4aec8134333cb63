import { describe, expect, test } from "vitest";
import { createRuntime, loadCell } from "../../dist/src/index.js";
import { limitBreaches } from "./promises.ts";

/** It goes where it is told at once, and like a Franka it refuses a command that breaks a limit. */
function strictArm({ limits, robot }) {
  const written = [robot.home, robot.home, robot.home];
  return {
    simulated: true,
    written,
    read: (nowMs) => ({ q: written.at(-1), atMs: nowMs }),
    write(position) {
      for (const [joint, name] of limits.joints.entries()) {
        const [a, b, c, d] = [...written.slice(-3), position].map((q) => q[joint]);
        const rates = {
          velocity: (d - c) * 1e3,
          acceleration: (d - 2 * c + b) * 1e6,
          jerk: (d - 3 * c + 3 * b - a) * 1e9,
        };
        for (const [rate, value] of Object.entries(rates)) {
          if (Math.abs(value) > limits[rate][joint] * (1 + 1e-7))
            throw new Error(`${name}: ${rate} discontinuity`);
        }
      }
      written.push(position);
    },
  };
}

async function cellWith(joint, overrides = {}) {
  const names = (await loadCell("follow")).limits.joints;
  const joints = Object.fromEntries(names.map((name) => [name, joint]));
  return loadCell("follow", { overrides: { robot: { joints }, ...overrides } });
}

/** A chunk that turns the waist from where it was seen. */
const turning = (q: number[], offsetAt: (action: number) => number) =>
  Array.from({ length: 50 }, (_, action) => q.with(0, q[0] + offsetAt(action + 1)));

describe("a robot that refuses abrupt commands", async () => {
  const cell = await cellWith({ velocity: 2, acceleration: 10, jerk: 5000 });

  test("would trip on a raw step of 0.05 rad", () => {
    expect(() => strictArm(cell).write(cell.robot.home.with(0, 0.05))).toThrow("discontinuity");
  });

  test("never trips, at the start, at seams, at handovers or in stops", async () => {
    const robot = strictArm(cell);
    const infer = ({ q }) => ({
      actions: turning(q, (at) => 0.05 * Math.abs(((at + 10) % 20) - 10)),
      latencyMs: 120,
    });
    const runtime = await createRuntime({
      cell,
      robot,
      policy: { simulated: true, infer },
      faults: ["estop@4.5"],
    });
    const { human } = runtime;
    const script = {
      2000: human.takeOver,
      2400: () => human.jog({ joints: [-2, 0, 0, 0, 0, 0], forMs: 500 }),
      2700: human.handBack,
      3500: human.hold,
      3550: human.resume,
    };
    const holders = new Set();
    runtime.commands$.subscribe(({ t, holder }) => {
      holders.add(holder);
      script[t]?.();
    });
    const summary = await runtime.run({ durationS: 5, attended: true });
    expect(summary.reasons.CONTROLLER_REJECTED).toBeUndefined();
    expect(summary.outcome).toBe("estop");
    expect([...holders]).toEqual(expect.arrayContaining(["proposer", "human"]));
    expect(robot.written).toHaveLength(summary.figures.ticks + 3);
    expect(Math.max(...robot.written.map(([waist]) => waist))).toBeGreaterThan(0.4);
    expect([...limitBreaches(cell, robot.written)]).toEqual([]);
  });
});

describe("an abort at 0.5 rad/s, with braking of 1 rad/s²", async () => {
  const overrides = {
    chunks: { onLoss: "purge" },
    recovery: { maxRecoveries: 0 },
    policy: { replyTimeoutMs: 200 },
  };
  const cell = await cellWith({ velocity: 2, acceleration: 1, jerk: 100 }, overrides);
  const throwing = (value) => () => Promise.reject(value);

  test.each([
    { by: "the policy's error", second: throwing(new Error("empty plan")), cause: "POLICY_ERROR" },
    { by: "a thrown value that is no error", second: throwing(undefined), cause: "POLICY_ERROR" },
    { by: "a thrown string", second: throwing("empty plan"), cause: "POLICY_ERROR" },
    { by: "a thrown value that has no text", second: throwing(Object.create(null)), cause: "POLICY_ERROR" },
    { by: "a holder that throws", faults: ["proposer-crash@1"], cause: "PROPOSER_FAILED" },
    { by: "a timeout", faults: ["drop=1@0.5"], cause: "POLICY_TIMEOUT" },
    { by: "an owner that throws", faults: ["feasibility-crash@1"], cause: "FEASIBILITY_FAILED" },
    { by: "cancellation", cancelAtMs: 1000, cause: "INTERRUPTED" },
  ])("by $by brakes at once, to an explicit rest", async ({ second, faults, cancelAtMs, cause }) => {
    const robot = strictArm(cell);
    const cruise = ({ q }) => turning(q, (at) => (0.5 * at) / 30);
    const infer = (observation) => (observation.t > 100 && second ? second() : cruise(observation));
    const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer }, faults });
    const abort = new AbortController();
    runtime.commands$.subscribe(({ t }) => t === cancelAtMs && abort.abort());
    const summary = await runtime.run({ durationS: 5, signal: abort.signal });
    const waist = robot.written.slice(3).map(([position]) => position);
    const speedAt = (ms: number) => 1000 * (waist[ms] - waist[ms - 1]);
    const { code, t } = summary.cause;
    expect(code).toBe(cause);
    expect(speedAt(t - 1)).toBeCloseTo(0.5, 2);
    expect(speedAt(t + 1) - speedAt(t)).toBeLessThan(-0.00005);
    expect(new Set(waist.slice(Math.min(t + 550, waist.length - 3))).size).toBe(1);
  });
});
