import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { applyOverrides } from "../../src/cell/data.ts";
import {
  allowTuple,
  audit,
  besideCell,
  createRuntime,
  openRecord,
  replay,
  rollBack,
} from "../../src/index.ts";
import { auditCheck } from "../../src/promote/audit-check.ts";
import { trialStage } from "../../src/promote/trial-stage.ts";
import { writePromotion } from "../../src/trial/promotion.ts";
import { collect, host, PERIOD_MS, turning } from "../embedding/host.ts";
import { card, HOME, REFUSED, resealed, stranger, trustedKeys } from "./cards.ts";
import { ARM, follow, mockArm, newCell, newFolder, promotionOf, server, sign, tupleFor } from "./desk.ts";

// The warm-up only serves timing.
vi.mock("../../src/runtime/warm-up.ts");

async function onMock({ robot = mockArm(), trial = {}, ...options } = {}) {
  const record = newFolder();
  const defaults = { cell: follow, policy: server(), trial: { card, trustedKeys, ...trial } };
  const runtime = await createRuntime({ ...defaults, robot, record, ...options });
  onTestFinished(() => runtime.close().then(() => undefined));
  let ticks = 0;
  const step = async (count) => {
    for (const end = ticks + count; ticks < end; ticks++) {
      runtime.tick(ticks * PERIOD_MS);
      await new Promise(setImmediate);
    }
  };
  return { runtime, robot, record, step, reasons: collect(runtime.reasons$) };
}

async function expectRefusal(options, reason) {
  const { runtime, robot, step, record } = await onMock(options);
  runtime.human.takeOver();
  await step(10);
  const summary = await runtime.close();
  expect(robot.write).not.toHaveBeenCalled();
  expect(summary.cause).toMatchObject({ code: "RECEIVE_ONLY", message: expect.stringMatching(reason) });
  expect(summary.trial.refusal).toMatch(reason);
  expect((await openRecord(record)).header).toMatchObject({ receiveOnly: true, trial: summary.trial });
}

it.each([
  ...REFUSED,
  ["missing its signature", { trial: { card: { ...card, signature: undefined } } }, /altered/],
  ["garbled", { trial: { card: applyOverrides(card, { terms: { cell: "\ud800" } }) } }, /altered/],
  ["claiming a trusted key", { trial: { card: { ...stranger, signedBy: card.signedBy } } }, /altered/],
  ["by a key that no config trusts", { trial: { trustedKeys: undefined } }, /not trusted/],
  ["for another driver", { identity: { ...ARM, driver: "mock 2.0" } }, /differs in driver/],
  ["for a robot with no identity", { identity: null }, /no `identity`/],
  ["tighter than the cell", { trial: { card: resealed({ envelope: { toolSpeedMps: 1 } }) } }, /tool speed/],
  ["for a silent server", { policy: { infer: turning, connect: () => Promise.reject("down") } }, /not known/],
])("sends nothing under a card that is %s", (_, { identity, ...options }, reason) =>
  expectRefusal({ ...options, robot: mockArm(identity) }, reason),
);

it("moves under a valid card, records it, and replays", async () => {
  const { runtime, robot, record, step } = await onMock();
  await step(100);
  const summary = await runtime.close();
  expect(robot.q[0]).toBeGreaterThan(HOME + 0.1);
  expect(summary).toMatchObject({ tuple: { hash: card.terms.tuple.hash, proof: "declared" } });
  expect((await openRecord(record)).header.trial).toEqual({
    refusal: null,
    card,
    robot: ARM,
    tuple: summary.tuple,
  });
  expect(await replay(record)).toMatchObject({ matches: true, commandHash: summary.commandHash });
});

it("heeds a failed promotion of the signed tuple only if it is newer than the card's", async () => {
  const cell = newCell();
  const failed = { ...promotionOf(cell, "A", { faults: "failed" }), tuple: tupleFor(cell, "A", "simulator") };
  await writePromotion(besideCell(cell, "promotion"), failed);
  await expectRefusal({ cell }, /newer promotion.*faults/);
  const { runtime } = await onMock({ trial: { promotion: { ...failed, time: "2020-01-01T00:00:00Z" } } });
  expect((await runtime.close()).trial.refusal).toBeNull();
});

it("shows what an audit left unchecked, and passes no record without ticks", async () => {
  const [ticked, empty] = [await onMock(), await onMock()];
  await ticked.step(5);
  await Promise.all([ticked.runtime.close(), empty.runtime.close()]);
  expect((await auditCheck("", ticked.record)).detail).toContain("Not checked: The trial card's signature");
  expect(await audit(empty.record)).toMatchObject({ passed: false, ticks: 0 });
});

it("refuses injected faults on hardware", async () => {
  await expect(onMock({ faults: ["delay=300"] })).rejects.toThrow(/never injected into hardware/);
});

it("does not start an arm that is found outside the envelope", async () => {
  const robot = mockArm(ARM, follow.robot.home.with(0, follow.limits.upper[0] + 0.15));
  const { runtime, step } = await onMock({ robot });
  await step(1010);
  expect((await runtime.close()).cause.message).toMatch(/waist is at .* outside the trial card's/);
  expect(robot.write).not.toHaveBeenCalled();
});

describe("a card that expires", () => {
  function expire() {
    const now = vi.spyOn(Date, "now").mockReturnValue(Date.parse(card.terms.expires));
    onTestFinished(() => now.mockRestore());
  }

  it("stops the run for good, and that replays", async () => {
    const { runtime, robot, record, step } = await onMock();
    await step(50);
    expire();
    await step(30);
    const stoppedAt = robot.q;
    for (const request of ["reset", "resume", "takeOver"]) {
      runtime.human[request]();
      await step(20);
      runtime.human.jog({ joints: [1, 0, 0, 0, 0, 0] });
      await step(20);
    }
    expect(stoppedAt[0]).toBeGreaterThan(HOME);
    expect(robot.q).toEqual(stoppedAt);
    expect(await runtime.close()).toMatchObject({ outcome: "failed", cause: { code: "TRIAL_EXPIRED" } });
    expect((await replay(record)).matches).toBe(true);
  });

  it("before the first tick lets nothing be written", async () => {
    const { robot, step } = await onMock();
    expire();
    await step(10);
    expect(robot.write).not.toHaveBeenCalled();
  });
});

it.each([
  ["comes back with", () => Promise.reject(new Error("gone"))],
  ["answers as", (observation) => ({ actions: turning(observation), checkpoint: "B" })],
])("holds when the server %s another checkpoint", async (_, infer) => {
  const policy = server();
  const { runtime, robot, step, reasons, record } = await onMock({ policy });
  Object.assign(policy, { checkpoint: "B", infer });
  await step(30);
  policy.infer = turning;
  await step(60);
  expect(robot.q).toEqual(follow.robot.home);
  expect(reasons.find(({ code }) => code === "NOT_ALLOWLISTED").message).toMatch(/differs in checkpoint/);
  await runtime.close();
  expect((await replay(record)).matches).toBe(true);
});

describe("a bench card", async () => {
  const bench = (await sign(newCell(), { bench: true })).card;
  const cell = applyOverrides(follow, {
    chunks: { blendWeight: 0.5 },
    skills: { follow: { prompt: "new" } },
  });
  const under = (promotion, changed = cell) => ({
    cell: changed,
    policy: server("B"),
    trial: { card: bench, promotion },
  });
  const faster = applyOverrides(cell, { robot: { toolSpeedMps: 3 } });

  it("lets checkpoint, prompt and tuning vary with a fresh promotion", async () => {
    const { robot, step, runtime } = await onMock(under(promotionOf(cell, "B")));
    await step(60);
    expect(robot.q[0]).toBeGreaterThan(HOME + 0.05);
    expect(() => runtime.human.nextPrompt("another")).toThrow(/not part of this run's tuple/);
  });

  it.each([
    [under({ ...promotionOf(cell, "B"), robot: { ...ARM, id: "arm-8" } }), /made with robot "arm-8"/],
    [under({ ...promotionOf(cell, "B"), robot: { ...ARM, calibration: "c2" } }), /calibration "c2"/],
    [
      { trial: { card: bench, promotion: promotionOf(follow, "A", { trial: "failed" }) } },
      /newer.*stages: trial/,
    ],
    [under(undefined), /no promotion/],
    [under(promotionOf(cell, "C")), /another tuple: it differs in checkpoint/],
    [under(promotionOf(cell, "B", { shadow: "untested" })), /untested: shadow/],
    [under(promotionOf(cell, "B", { charts: "failed" })), /failed stages: charts/],
    [under({ ...promotionOf(cell, "B"), time: "2020-01-01T00:00:00Z" }), /not within the last 24 hours/],
    [under(promotionOf(faster, "B"), faster), /differs in limits/],
    [{ ...under(), trial: { promotion: promotionOf(cell, "B") } }, /differs in checkpoint, prompt, tuning/],
  ])("refuses anything less (%#)", expectRefusal);
});

describe("a manifest", () => {
  it("admits only a listed tuple in simulation too, and names what differs", async () => {
    const manifest = join(newFolder(), "manifest.json");
    await allowTuple(manifest, tupleFor(follow, "A", "simulator"));
    const run = async (cell, policy) => {
      const { runtime, step } = await host({ cell, manifest, policy: { ...policy, simulated: true } });
      await step(30);
      return runtime.close();
    };
    const proven = { infer: turning, connect: async () => ({ checkpoint: "A", verified: true }) };
    const listed = await run(follow, proven);
    expect(listed.tuple.proof).toBe("verified");
    expect(listed.reasons).not.toHaveProperty("NOT_ALLOWLISTED");
    const { cause } = await run(applyOverrides(follow, { chunks: { merge: "blend" } }), server("B"));
    expect(cause.code).toBe("NOT_ALLOWLISTED");
    expect(cause.message).toMatch(/differs in checkpoint, replacementRule/);
  });

  async function signedTwice() {
    const cell = newCell();
    await sign(cell);
    return { cell, ...(await sign(cell, { promotion: promotionOf(cell, "B") })) };
  }

  it("after a rollback, lets the earlier card drive and not the later", async () => {
    const { cell, card: later, cardFile } = await signedTwice();
    expect(await rollBack(cell)).toMatchObject({ selected: { checkpoint: "A" }, restore: [] });
    await expectRefusal({ cell, policy: server("B"), trial: { card: later } }, /is not allowed/);
    const { runtime } = await onMock({ cell, trial: { card: cardFile } });
    expect((await runtime.close()).trial.refusal).toBeNull();
    await expect(rollBack(cell)).rejects.toThrow(/no earlier tuple/);
  });

  it("signs a tuple that was rolled back from only after a warning, which stays on its card", async () => {
    const { cell } = await signedTwice();
    await rollBack(cell);
    await sign(cell, { promotion: promotionOf(cell, "C") });
    const again = { promotion: promotionOf(cell, "B") };
    await expect(sign(cell, again)).rejects.toThrow(/rolled back from this tuple.*--despite-rollback/);
    const { card } = await sign(cell, { ...again, confirmRolledBack: () => true });
    expect(Date.parse(card.terms.rolledBackAt)).toBeLessThanOrEqual(Date.now());
  });

  it("keeps a tuple that was rolled back from out of a bench card", async () => {
    const { cell } = await signedTwice();
    await rollBack(cell);
    const { card } = await sign(cell, { bench: true });
    const promotion = { ...promotionOf(cell, "B"), robot: { id: ARM.id, calibration: ARM.calibration } };
    await expectRefusal({ cell, policy: server("B"), trial: { card, promotion } }, /rolled back from tuple/);
  });

  it("lets a person roll back in a run: a hold, then only the previous checkpoint", async () => {
    const { cell, cardFile } = await signedTwice();
    const policy = server("B");
    const { runtime, robot, step, record } = await onMock({ cell, policy, trial: { card: cardFile } });
    await step(40);
    runtime.human.rollBack();
    await step(40);
    const heldAt = robot.q;
    expect(heldAt[0]).toBeGreaterThan(HOME);
    runtime.human.resume();
    await step(60);
    expect(robot.q).toEqual(heldAt);
    policy.checkpoint = "A";
    await step(60);
    runtime.human.resume();
    await step(80);
    expect(robot.q[0]).toBeGreaterThan(heldAt[0] + 0.05);
    expect((await runtime.close()).tuple.checkpoint).toBe("A");
    expect(await trialStage({ options: { trial: record }, tuple: tupleFor(cell, "B") })).toMatchObject([
      { status: "failed", detail: expect.stringContaining("rolled back") },
    ]);
    expect((await replay(record)).matches).toBe(true);
  });
});
