import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createRuntime, loadCell, replay, simulate, standIn } from "../../dist/src/index.js";
import { mobileCell, mobileRobot, watched } from "../base/rig.ts";

const LINK_FAULTS = ["", "base-"].flatMap((who) =>
  ["ack", "heartbeat"].flatMap((what) =>
    ["loss", "delay", "duplicate", "reorder"].map((how) => `${who}${what}-${how}`),
  ),
);
const fault = fc
  .tuple(
    fc.constantFrom(...LINK_FAULTS, "cancel"),
    fc.integer({ min: 1, max: 30 }),
    fc.integer({ min: 0, max: 300 }),
  )
  .map(([kind, size, tick]) => {
    const value = kind === "cancel" ? "" : `=${kind.endsWith("delay") ? 10 * size : size / 100}`;
    return `${kind}${value}@${tick / 100}`;
  });

it("never moves base and arm in one tick, nor either before both acknowledge, whatever befalls the links", async () => {
  const cell = await mobileCell();
  let handoffs = 0;
  const turnsAreKept = async (faults, turnTicks) => {
    const robot = mobileRobot(cell);
    const { runtime, play, states, commands, inputs } = await watched(cell, robot, { faults });
    const { human } = runtime;
    await play(400, (tick) => {
      if (tick % 50 === 0) human.reset();
      if (tick % 50 === 1) human.takeOver();
      const turn = Math.floor(tick / turnTicks);
      human.jog(
        turn % 2 ? { joints: [turn % 4 === 1 ? 0.3 : -0.3, 0, 0, 0, 0, 0] } : { base: [0.3, 0, 0.5] },
      );
    });
    await runtime.close();
    const isOn = (velocity) => velocity.some((rate) => rate !== 0);
    const written = robot.base.written;
    const clashes = commands.filter((command, tick) => {
      const [before, state, after] = [states[tick - 1], states[tick], states[tick + 1] ?? states[tick]];
      const differ = (a, b) => a.some((at, joint) => at !== b[joint]);
      const armMoves =
        tick > 0 &&
        (differ(command.sent, commands[tick - 1].sent) ||
          differ(state.q, before.q) ||
          differ(after.q, state.q));
      const rolls = Math.abs(state.base[3]) > 0.003 || Math.abs(state.base[5]) > 0.005;
      return (
        armMoves &&
        (rolls || isOn(command.base) || isOn(written[tick - commands.length + written.length] ?? []))
      );
    });
    expect(clashes).toEqual([]);
    const firsts = commands.filter(({ lease }, tick) => lease && lease !== commands[tick - 1].lease);
    for (const { lease, epoch, mode, seq } of firsts) {
      const acks = inputs.filter(
        ({ input: { report }, seq: at }) =>
          at < seq && report?.lease === lease && report.epoch === epoch && report.mode === mode,
      );
      expect(new Set(acks.map(({ input }) => input.resource ?? "arm")).size).toBe(2);
    }
    handoffs += firsts.filter(
      ({ resource }, index) => index > 0 && resource !== firsts[index - 1].resource,
    ).length;
    expect(written.at(-1) ?? [0, 0, 0]).toEqual([0, 0, 0]);
    expect(Math.abs(robot.base.velocity[0])).toBeLessThan(0.003);
  };
  const property = fc.asyncProperty(
    fc.array(fault, { maxLength: 4 }),
    fc.integer({ min: 5, max: 90 }),
    turnsAreKept,
  );
  await fc.assert(property, { seed: 7, numRuns: 60, endOnFailure: true });
  expect(handoffs).toBeGreaterThan(60);
}, 60_000);

describe("a mission's drive", async () => {
  const deliver = await loadCell("cells/deliver.yaml");
  const navigation = { ...deliver.mission.navigation, speedMps: 0.5 };
  const cell = {
    ...deliver,
    base: { ...deliver.base, speedMps: 0.5, accelerationMps2: 1 },
    mission: { ...deliver.mission, navigation },
  };

  /** Backs away at 0.5 m/s, until `trouble.act` is set. */
  async function cruising(onCell = cell) {
    const trouble = { act: null, bendRad: 0 };
    let live = null;
    const navigator = {
      start(_, report) {
        live = report;
      },
      tick: () => (trouble.act ? trouble.act(live) : live.propose([-0.5, 0, 0])),
      cancel() {},
    };
    const robot = await simulate(onCell, { seed: 1 });
    const read = robot.read.bind(robot);
    robot.read = (nowMs) => {
      const reading = read(nowMs);
      return {
        ...reading,
        q: Array.from(reading.q, (at, joint) => at + (joint === 0 ? trouble.bendRad : 0)),
      };
    };
    const run = await watched(onCell, robot, { navigator });
    await run.play(70);
    return { ...run, trouble };
  }

  const throwing =
    (error) =>
    ({ trouble }) => {
      trouble.act = () => {
        throw error;
      };
    };
  it.each([
    ["an empty plan", throwing(new Error("an empty plan")), /an empty plan/],
    ["a thrown string", throwing("odd"), /odd/],
    ["a cancel", ({ runtime }) => runtime.human.abort(), /HOLD_REQUESTED/],
    ["an arm measured out of stow", ({ trouble }) => Object.assign(trouble, { bendRad: 0.04 }), /STOW/],
  ])("brakes within a tick of %s, to an explicit zero by 0.55 s", async (_, cause, said) => {
    const run = await cruising();
    const from = run.commands.length;
    expect(run.commands.at(-1).base).toEqual([-0.5, 0, 0]);
    cause(run);
    await run.play(55);
    expect(run.commands[from + 1].base[0]).toBeGreaterThan(-0.5);
    expect(run.commands.at(-1).base).toEqual([0, 0, 0]);
    expect(JSON.stringify([run.reasons, run.inputs])).toMatch(said);
    await run.runtime.close();
  });
});

it("replays a drive, and hashes it", async () => {
  const cell = await mobileCell();
  const record = mkdtempSync(join(tmpdir(), "drive-"));
  const hashOf = async (vx, options = {}) => {
    const runtime = await createRuntime({
      cell,
      robot: mobileRobot(cell),
      policy: standIn(cell),
      ...options,
    });
    runtime.human.takeOver();
    for (let tick = 0; tick < 40; tick++) {
      runtime.human.jog({ base: [vx, 0, 0] });
      runtime.tick();
    }
    return (await runtime.close()).commandHash;
  };
  const hash = await hashOf(0.1, { record });
  expect(await replay(record)).toMatchObject({ commandHash: hash, firstDifference: null });
  expect(await hashOf(0.05)).not.toBe(hash);
});

it("writes nothing to a hardware base without a card, even under a simulated arm", async () => {
  const cell = await mobileCell();
  const robot = mobileRobot(cell);
  robot.base.simulated = false;
  const { runtime } = await watched(cell, robot);
  runtime.human.takeOver();
  for (let tick = 0; tick < 20; tick++) runtime.tick(10 * tick);
  expect(runtime.trial.refusal).toMatch(/no trial card/);
  expect(robot.base.written).toEqual([]);
});
