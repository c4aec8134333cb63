import { describe, expect, test } from "vitest";
import { createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";
import { reins } from "../cli/reins.ts";
import { wipe } from "../contact/wipe-run.ts";

const [reach, approach] = (await loadCell("wipe")).skills.wipe.cards;

/** `alter` stands between the simulator's readings and the runtime. */
async function run(name: string, overrides: object, alter = (reading, _nowMs: number) => reading) {
  const cell = await loadCell(name, { overrides });
  const robot = await simulate(cell, { seed: 1 });
  const read = robot.read.bind(robot);
  robot.read = (nowMs) => alter(read(nowMs), nowMs);
  const runtime = await createRuntime({ cell, robot, policy: standIn(cell, { seed: 1 }), seed: 1 });
  const faults: string[] = [];
  runtime.reasons$.subscribe(({ code, response }) => response && faults.push(code));
  const { outcome } = await runtime.run();
  return { outcome, faults };
}

describe("contact cards", { timeout: 120_000 }, () => {
  test.each(["admittance", "impedance"])("a task's moves are played under %s", async (controller) => {
    const down = { to: "tool", offsetM: [0, 0, -0.005], straight: true, speed: 0.1 };
    const lower = { name: "lower", holder: "task", mode: "compliant", touch: approach.touch, timeoutS: 4 };
    const cards = [reach, { ...lower, moves: [down, down], until: ["movesDone", "atRest"] }];
    const { outcome, samples, faults } = await wipe(1, {
      overrides: { contact: { controller }, skills: { wipe: { cards } } },
    });
    expect([outcome, faults]).toEqual(["succeeded", []]);
    const depthsM = samples.filter(({ card }) => card === "lower").map(({ depthM }) => depthM);
    expect(depthsM.at(-1) - depthsM[0]).toBeCloseTo(0.01, 2);
  });

  test("one insertion's seat is no evidence for the next", async () => {
    const cards = (await loadCell("insert")).skills.insert.cards.slice(0, -2);
    const first = cards.at(-1);
    const deeper = { ...first, name: "deeper", insertion: { ...first.insertion, depthM: 0.03 } };
    const { outcome, faults } = await run("insert", {
      skills: { insert: { success: [], cards: [...cards, deeper] } },
    });
    expect(outcome).not.toBe("succeeded");
    expect(faults[0]).toBe("CONTACT_JAM");
  });

  test("with a speed filter, impedance wipes on 17-bit encoders", async () => {
    const stepRad = (2 * Math.PI) / 2 ** 17;
    const result = await run(
      "wipe",
      { robot: { speedFilterMs: 2 }, contact: { controller: "impedance" } },
      (reading) => ({
        ...reading,
        q: Array.from(reading.q, (at: number) => stepRad * Math.round(at / stepRad)),
      }),
    );
    expect(result).toEqual({ outcome: "succeeded", faults: [] });
  });
});

test("a reply that a change of card overtook is not shown as a fault", { timeout: 120_000 }, async () => {
  const { stdout, stderr } = await reins("run", "wipe");
  expect(stdout + stderr).not.toMatch(/PHASE_MISMATCH|OLD_QUEUE_EPOCH/);
  expect(stderr).toMatch(/dropped C\d+, a reply to an earlier card/);
  expect(stdout).toMatch(/Reasons +none\nDropped +1 reply/);
});
