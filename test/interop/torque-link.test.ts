import { expect, test } from "vitest";
import { createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";

test.each([
  ["insert", 5032, "heartbeat-delay=35@VERIFY"],
  ["insert", 5089, "heartbeat-delay=191@6.09"],
  ["insert", 5126, "heartbeat-duplicate=0.652@CONTACT_CANDIDATE"],
  ["insert", 5149, "heartbeat-duplicate=0.399@4.266"],
  ["insert", 1, "heartbeat-reorder@INSERT"],
  ["insert", 1, "heartbeat-loss=0.05@INSERT"],
  ["wipe", 5107, "heartbeat-delay=180@lift"],
  ["wipe", 5012, "heartbeat-delay=9@wipe-down"],
  ["wipe", 5130, "heartbeat-duplicate=0.698@5.65"],
  ["wipe", 1, "heartbeat-reorder@wipe-up"],
])("a torque arm stays under the force limit: %s, seed %i, %s", async (name, seed, fault) => {
  const cell = await loadCell(name, { overrides: { contact: { controller: "impedance" } } });
  const [robot, policy] = [await simulate(cell, { seed }), standIn(cell, { seed })];
  const runtime = await createRuntime({ cell, robot, policy, seed, faults: [fault] });
  let peakN = 0;
  runtime.states$.subscribe(({ trueWrench }) => {
    peakN = Math.max(peakN, Math.hypot(...trueWrench.slice(0, 3)));
  });
  const { idleFaults, reasons } = await runtime.run();
  expect(idleFaults).toEqual([]);
  expect(peakN).toBeLessThan(cell.contact.maxForceN);
  expect(reasons).not.toHaveProperty("RUNAWAY");
});
