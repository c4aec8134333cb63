import { describe, expect, it } from "vitest";
import { loadCell } from "../../src/index.ts";
import { host, overrides } from "./host.ts";

async function runWith(farEnough, until = "farEnough") {
  const skill = { version: "1.0.0", cards: [{ name: "turn", until: [until], timeoutS: 1.5 }] };
  const extension = { name: "turner", version: "1.0.0", guards: { farEnough }, skills: { turn: skill } };
  const cell = await loadCell("follow", { extension, overrides });
  const { runtime, robot } = await host({ cell, extension });
  return { robot, ...(await runtime.run()) };
}

describe("a host's skill with its own guard", () => {
  it("succeeds once the guard is true, and stops the arm there", async () => {
    const { outcome, skill, robot } = await runWith(({ state }) => state.q[0] > 0.1);
    expect([outcome, skill, robot.atRest]).toEqual(["succeeded", "turn", true]);
    expect(robot.q[0]).toBeGreaterThan(0.1);
    expect(robot.q[0]).toBeLessThan(0.11);
  });

  it.each(["farEnough", "not farEnough"])("does not take a throw as evidence of `%s`", async (until) => {
    const { outcome, cause, reasons } = await runWith(() => JSON.parse(""), until);
    expect([outcome, cause.code, reasons.GUARD_ERROR]).toEqual(["held", "CARD_FAILED", 1]);
    expect(cause.message).toContain("farEnough is unknown");
  });

  it.each([
    ["a promise of true", async () => true],
    ["a promise that rejects", async () => JSON.parse("")],
    ["a number", () => 1],
    [
      "a throw of what cannot be printed",
      () => {
        throw Object.create(null);
      },
    ],
  ])("counts %s as unknown", async (_, guard) => {
    const { outcome, cause } = await runWith(guard);
    expect([outcome, cause.code]).toEqual(["held", "CARD_FAILED"]);
  });
});

it("ends a jog at the hand-back, even while the skill's precondition keeps the task from taking over", async () => {
  const skill = { version: "1.0.0", preconditions: ["doorShut"], cards: [{ name: "turn" }] };
  const extension = {
    name: "door",
    version: "1.0.0",
    guards: { doorShut: () => false },
    skills: { turn: skill },
  };
  const { runtime, robot, step } = await host({
    cell: await loadCell("follow", { extension, overrides }),
    extension,
  });
  runtime.human.takeOver();
  await step(10);
  runtime.human.jog({ joints: [0.3, 0, 0, 0, 0, 0], forMs: 1000 });
  await step(10);
  expect(robot.atRest).toBe(false);
  runtime.human.handBack();
  await step(15);
  expect(robot.atRest).toBe(true);
});
