import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { watch } from "../contact/watch-run.ts";
import { scratchFolder } from "../record/packets.ts";

// Gravity and drift mistaken for contact: a 1 kg tool, on an arm that hangs nearly upside down.
const GRAVITY = [1.7, 0, 9.66];
const DECLARED = { gravityMps2: GRAVITY, payload: { massKg: 1, atM: [0, 0, -0.061] } };
const WAIT = { name: "wait", holder: "task", mode: "admittance", until: ["approved"] };

function hangingArm() {
  const folder = scratchFolder();
  cpSync("cells", folder, { recursive: true });
  const tool = join(folder, "models/gripper/tool.xml");
  writeFileSync(tool, readFileSync(tool, "utf8").replace('mass="0.4"', 'mass="0.92"'));
  return join(folder, "insert.yaml");
}

async function untouched({ robot = DECLARED, cards = [WAIT], wrench = {}, biasN = 1, ...options }) {
  const overrides = {
    robot,
    contact: { wrench },
    world: { parts: null },
    simulation: { scene: "models/gripper/robot.xml", hole: null, wrench: { biasN } },
    skills: { insert: null, rest: { version: "1.0.0", deadlineS: 100, cards } },
  };
  const run = await watch(hangingArm(), { overrides, attended: true, ...options });
  const [{ tool: start }] = run.states;
  const movedM = run.states.reduce(
    (most, { tool }) => Math.max(most, Math.hypot(...tool.map((at, axis) => at - start[axis]))),
    0,
  );
  return { ...run, movedM };
}

it("15 N of drift over 60 s moves the arm by under 1 mm", async () => {
  const run = await untouched({ faults: ["wrench-drift=0.25"], wrench: { maxBiasN: 20 }, durationS: 60 });
  expect(run.cause).toBeUndefined();
  expect(run.contacts.at(-1).t).toBeGreaterThan(59_900);
  expect(run.movedM).toBeLessThan(0.001);
}, 60_000);

it("drift past maxBiasN is a fault, and still no motion", async () => {
  const run = await untouched({ faults: ["wrench-drift=2"], durationS: 7 });
  expect(run.cause.code).toBe("WRENCH_DRIFT");
  expect(run.movedM).toBeLessThan(0.001);
});

it("a wrong load keeps contact control from beginning", async () => {
  const run = await untouched({ robot: { ...DECLARED, payload: { massKg: 2.5 } }, durationS: 1 });
  expect(run.cause.code).toBe("FORCE_AT_REST");
  expect(run.movedM).toBeLessThan(0.001);
});

it("so does a sensor that is declared with the wrong sign", async () => {
  const run = await untouched({ wrench: { sensor: { sign: -1 } }, durationS: 1 });
  expect(run.cause.code).toBe("WRONG_NORMAL");
  expect(run.movedM).toBeLessThan(0.001);
});

it.each([
  ["declared", DECLARED],
  ["from the model", { gravityMps2: GRAVITY }],
])("a weight that is %s leaves under 0.5 N to tare, after a tilt of 1 rad", async (_, robot) => {
  const tilt = {
    name: "tilt",
    holder: "task",
    moves: [{ joints: [-0.3, 0.1, 0.1, 0, 0.37, -0.3, 0.022], speed: 0.2 }],
  };
  const run = await untouched({
    robot,
    cards: [tilt, WAIT],
    biasN: 0,
    wrench: { maxBiasN: 0.5 },
    durationS: 4,
  });
  expect(run.cause).toBeUndefined();
  expect(run.states.at(-1).q[4]).toBeCloseTo(0.37, 2);
});
