import { expect, it } from "vitest";
import { createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";
import { applyOverrides } from "../../src/cell/data.ts";
import { sealCard } from "../../src/trial/card.ts";
import { ARM, follow, key, newCell, promotionOf, sign, tupleFor } from "../trial/desk.ts";

const wipe = await loadCell("wipe");

function validationOf(cell, { without = 0 } = {}) {
  const tuple = tupleFor(cell, "stand-in", "simulator");
  const pinned = {
    reins: "",
    cellHash: cell.hash,
    sceneHash: tuple.hash,
    planHash: tuple.hash,
    set: {},
    faults: [],
    tuple,
  };
  const gates = [1, 2, 3, 4, 5, 6].map((gate) => {
    const checks = [{ name: "", passed: gate !== without, detail: "", trace: null }];
    return { gate, title: "", verdict: gate === without ? "NO-GO" : "PASS", seeds: [], checks };
  });
  return {
    version: 1,
    passed: !without,
    complete: true,
    cell: "wipe",
    pinned,
    gates,
    folder: "",
    report: "",
  };
}

it("widens a card one step at a time, and lets the tool touch only with passed gates for that tuple", async () => {
  const cell = newCell(wipe);
  const validation = validationOf(cell);
  const stepOf = async (options) => (await sign(cell, options)).card.terms.step;
  await expect(stepOf({ step: "free-space" })).rejects.toThrow(/last was none\. Give sensing\./);
  expect(await stepOf({})).toBe("sensing");
  await expect(stepOf({ step: "one-axis", validation })).rejects.toThrow(/one step at a time/);
  expect(await stepOf({ step: "free-space" })).toBe("free-space");
  await expect(stepOf({ step: "one-axis" })).rejects.toThrow(/--validation/);
  const other = validationOf(applyOverrides(cell, { contact: { force: { integralPerS: 1 } } }));
  await expect(stepOf({ step: "one-axis", validation: other })).rejects.toThrow(/differs in modeAndRate/);
  const noGo = validationOf(cell, { without: 4 });
  await expect(stepOf({ step: "one-axis", validation: noGo })).rejects.toThrow(/no PASS for gate 4\./);
  expect(await stepOf({ step: "one-axis", validation })).toBe("one-axis");
  expect(await stepOf({ step: "full", validation })).toBe("full");
  expect(await stepOf({ promotion: promotionOf(cell, "B"), validation })).toBe("full");
  await expect(stepOf({ step: "full", validation, robot: "arm-8" })).rejects.toThrow(/last was none/);
  await expect(sign(newCell(follow), { step: "sensing" })).rejects.toThrow(/makes no contact/);
});

/** The simulated arm, behind a driver that does not say so. */
async function runUnder(step) {
  const { card } = await sign(newCell(wipe));
  const world = await simulate(wipe, { seed: 0 });
  const seen = { writes: 0, peakN: 0 };
  const write = (sent) => {
    seen.writes++;
    world.write(sent);
  };
  const scripted = standIn(wipe, { seed: 0 });
  const runtime = await createRuntime({
    cell: wipe,
    robot: { identity: ARM, read: (nowMs) => world.read(nowMs), write },
    policy: {
      connect: async () => ({ checkpoint: "A" }),
      infer: (observation) => scripted.infer(observation),
    },
    trial: { card: sealCard({ ...card.terms, step }, key.privateKey), trustedKeys: [key.pem] },
  });
  let ended = false;
  runtime.states$.subscribe(({ trueWrench }) => {
    seen.peakN = Math.max(seen.peakN, Math.abs(trueWrench?.[2] ?? 0));
  });
  runtime.transitions$.subscribe(({ to }) => {
    ended ||= to === "SUCCEEDED" || to === "CONTROLLER_STOP";
  });
  for (let nowMs = 0, endMs = step && step !== "sensing" ? 30_000 : 50; nowMs < endMs; nowMs++) {
    runtime.tick(nowMs);
    if (ended) endMs = Math.min(endMs, nowMs + 300);
    if (nowMs % 10 === 0) await new Promise(setImmediate);
  }
  const summary = await runtime.close();
  world.close();
  return { ...summary, ...seen };
}

it.each([
  ["sensing", /sensing only/],
  [undefined, /names no step/],
])("sends nothing under the step %s", async (step, refusal) => {
  expect(await runUnder(step)).toMatchObject({
    writes: 0,
    trial: { refusal: expect.stringMatching(refusal) },
  });
});

it("stops before the touch in free space, and at the first stroke on one axis", async () => {
  const [free, axis, full] = [
    await runUnder("free-space"),
    await runUnder("one-axis"),
    await runUnder("full"),
  ];
  expect(free.cause).toMatchObject({ code: "TRIAL_STEP", card: "press" });
  expect(free.peakN).toBeLessThan(1);
  expect(axis.cause).toMatchObject({ code: "TRIAL_STEP", card: "wipe-up" });
  expect(axis.peakN).toBeGreaterThan(9);
  expect([full.outcome, full.cause]).toEqual(["succeeded", null]);
});
