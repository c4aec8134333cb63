import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { describeExplanation, explainRun, runStory } from "../../dist/src/index.js";
import { scratch } from "../cli/reins.ts";

const ORDER = [
  "clock",
  "frame and unit",
  "sensor health",
  "owner and mode",
  "saturation",
  "delay and filter",
  "model and contact",
  "gain",
];

async function explained(run) {
  const record = mkdtempSync(join(scratch, "run"));
  const story = { version: 1, name: "run", description: "A run.", cell: "wipe", durationS: 30 };
  await runStory({ ...story, expect: { outcome: "held" }, ...run }, { record });
  return explainRun(record);
}

const TOO_EAGER = { contact: { force: { integralPerS: 300, linear: { maxCorrectionN: 15 } } } };

it.each([
  ["clock", { faults: ["frozen-stamp@CONTACT_CONFIRMED"] }],
  ["frame and unit", { faults: ["wrong-frame@CONTACT"] }],
  ["sensor health", { faults: ["frozen-wrench@CONTACT_CONFIRMED"] }],
  ["sensor health", { faults: ["wrench-saturation@CONTACT"] }],
  ["owner and mode", { faults: ["controller-crash@CONTACT_CONFIRMED"] }],
  ["saturation", { faults: ["saturation@CONTACT_CONFIRMED"] }],
  ["delay and filter", { faults: ["wrench-delay@CONTACT_CONFIRMED"] }],
  ["delay and filter", { faults: ["hidden-delay=120@PRE_CONTACT"] }],
  ["model and contact", { cell: "insert", overrides: { simulation: { holeBlockedShare: 1 } } }],
  ["gain", { overrides: TOO_EAGER }],
])("blames %s, and clears the layers before it (%#)", async (layer, run) => {
  const explanation = await explained(run);
  const text = describeExplanation(explanation);
  expect(text).toContain(`First layer at fault: ${layer}`);
  expect(explanation.diagnosis.cleared.map((cleared) => cleared.layer)).toEqual(
    ORDER.slice(0, ORDER.indexOf(layer)),
  );
});

it("blames no layer for a stop button, nor for a fault that was injected and never came", async () => {
  const { cause, diagnosis } = await explained({ faults: ["estop@CONTACT_CONFIRMED", "wrong-frame@29"] });
  expect([cause.code, diagnosis]).toEqual(["EXTERNAL_STOP", null]);
});

it("blames a drifting zero on the sensor's health, and counts the blocked retreat as a consequence", async () => {
  const { cause, diagnosis, followed, notes } = await explained({ faults: ["wrench-drift=5@CONTACT"] });
  expect([cause.code, diagnosis.layer]).toEqual(["WRONG_NORMAL", "sensor health"]);
  expect(Number(diagnosis.evidence.match(/([\d.]+) N or more off/)[1])).toBeGreaterThan(5);
  expect(cause.advice).not.toContain("frame");
  expect(followed.map(({ code }) => code)).toContain("RETREAT_BLOCKED");
  expect(notes.map(({ code }) => code)).not.toContain("RETREAT_BLOCKED");
});

it.each(["wrong-frame@wipe-up", "wrong-normal@wipe-up"])("quotes the turn of %s", async (fault) => {
  const { diagnosis } = await explained({ faults: [fault] });
  expect(diagnosis.layer).toBe("frame and unit");
  expect(Number(diagnosis.evidence.match(/([\d.]+)° off/)[1])).toBeGreaterThan(45);
});

it("says that the damping rose in a run that succeeded", async () => {
  const text = describeExplanation(await explained({ faults: ["hidden-delay@CONTACT"] }));
  expect(text).toMatch(/The run succeeded.*DAMPING on card press/s);
});
