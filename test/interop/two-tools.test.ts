import { expect, test } from "vitest";
import { createAuditor, createRuntime, openRecord } from "../../dist/src/index.js";
import { cellOf, TWO_ARMS } from "../contract/rig.ts";
import { scratchFolder } from "../stories/play.ts";

const RIGHT_LIFT = 8;
const both = { otherTools: ["right_tip"] };

/** Swings the right arm down, and gives what the audit finds in the run by the terms of `strict`. */
async function breachOf(overrides, strict, by) {
  const [cell, record] = [await cellOf(TWO_ARMS, overrides), `${await scratchFolder()}/run`];
  let q = cell.robot.home;
  const robot = { simulated: true, read: (atMs) => ({ q, atMs }), write: (sent) => (q = sent) };
  const infer = (seen) =>
    Array.from({ length: 12 }, (_, at) => seen.q.with(RIGHT_LIFT, seen.q[RIGHT_LIFT] + 0.02 * at));
  const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer }, record });
  runtime.commands$.subscribe(({ cycle }) => {
    if (by === "person" && cycle === 0) runtime.human.takeOver();
    if (by === "person" && cycle === 30)
      runtime.human.jog({ joints: q.map((_, at) => +(at === RIGHT_LIFT)), forMs: 1000 });
  });
  const holders = new Set();
  runtime.commands$.subscribe(({ holder }) => holders.add(holder));
  await runtime.run({ durationS: 1, attended: true });
  expect(holders.has("human")).toBe(by === "person");
  const run = await openRecord(record);
  const auditor = await createAuditor({ ...run.header, cell: await cellOf(TWO_ARMS, strict) });
  for await (const batch of run.messages())
    for (const { topic, packet } of batch) auditor.write(topic, packet);
  return auditor.finish({ complete: true, problem: null, summary: run.summary }).promises.P4.first?.message;
}

const workspace = { minM: [-1, -1, 0.38], maxM: [1, 1, 2] };
test.each([
  ["speed", "policy", { robot: { toolSpeedMps: 0.1 } }, /right_tip moves at/],
  ["speed", "person", { robot: { toolSpeedMps: 0.1 } }, /right_tip moves at/],
  ["workspace", "person", { world: { workspace } }, /right_tip is .* from the workspace/],
])("the %s binds a second arm's tool under a %s", async (_, by, terms, breach) => {
  const strict = { ...terms, robot: { ...terms.robot, ...both } };
  expect(await breachOf(terms, strict, by)).toMatch(breach);
  expect(await breachOf(strict, strict, by)).toBeUndefined();
});

test("another tool that the model lacks is refused", async () => {
  await expect(cellOf(TWO_ARMS, { robot: { otherTools: ["right_tap"] } })).rejects.toThrow(
    /otherTools.*right_tip/s,
  );
});
