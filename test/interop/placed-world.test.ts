import { expect, test } from "vitest";
import { createRuntime, loadCell } from "../../dist/src/index.js";
import { auditInMemory, brokenIn, edit, newFolder, packetsOf, read } from "../audit/doctor.ts";

const HERE = [0, 0, 0];
const THERE = [3, -2, 2.2];

/** A thing that is given in the base's frame, in the map. */
function inMap([x, y, yaw], [ahead, left, up], roll = 0) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return { atM: [x + cos * ahead - sin * left, y + sin * ahead + cos * left, up], rpyRad: [roll, 0, yaw] };
}

/** The same wall, frame and carton around the base, wherever that stands. The wall is to its left. */
async function parkedAt(pose, cards, overrides = {}) {
  const wall = { shape: "box", sizeM: [1, 0.02, 1], ...inMap(pose, [0.4, 0.16, 0.5]) };
  const { world, skills } = await loadCell("deliver");
  const without = (things) => Object.fromEntries(Object.keys(things).map((name) => [name, null]));
  return loadCell("deliver", {
    overrides: {
      mission: null,
      simulation: null,
      world: {
        obstacles: { ...without(world.obstacles), wall },
        frames: { shelf: inMap(pose, [0.4, -0.05, 0.35], Math.PI) },
      },
      skills: { ...without(skills), parked: { version: "1.0.0", part: "carton", cards } },
      ...overrides,
    },
  });
}

/** An arm that is where it was sent, on a base that is where `poseAt` says. */
function idealRobot(cell, poseAt) {
  let q = [...cell.robot.home];
  const { atM, rpyRad } = inMap(poseAt(0), [0.38, 0.02, 0.32]);
  const pose = { position: atM, quaternion: [Math.cos(rpyRad[2] / 2), 0, 0, Math.sin(rpyRad[2] / 2)] };
  return {
    simulated: true,
    read: (atMs) => ({ q, atMs, sightings: [{ part: "carton", pose, atMs }] }),
    write(sent) {
      q = Array.from(sent);
    },
    base: {
      simulated: true,
      read: (atMs) => ({ pose: poseAt(atMs), velocity: [0, 0, 0], atMs }),
      write() {},
    },
  };
}

async function play(cell, poseAt, infer = () => []) {
  const policy = { simulated: true, infer };
  const record = newFolder();
  const runtime = await createRuntime({ cell, robot: idealRobot(cell, poseAt), policy, record });
  await runtime.run({ durationS: 8 });
  await runtime.close();
  return read(record);
}

const lastSent = (run) => packetsOf(run, "command").at(-1).sent;
const codesIn = (run) => packetsOf(run, "reason").map(({ code }) => code);
const closeTo = (numbers) => numbers.map((value) => expect.closeTo(value, 3));

const REACH = [
  { name: "part", holder: "task", moves: [{ to: "carton" }] },
  { name: "frame", holder: "task", holding: "carton", moves: [{ to: "shelf" }] },
  { name: "judge", holder: "nobody", goal: { frame: "shelf" }, until: ["poseInTolerance"], timeoutS: 1 },
];

test("a skill does the same wherever the base and its world stand", async () => {
  const here = await play(await parkedAt(HERE, REACH), () => HERE);
  const there = await play(await parkedAt(THERE, REACH), () => THERE);
  expect([here.summary.outcome, there.summary.outcome]).toEqual(["succeeded", "succeeded"]);
  expect(lastSent(there)).toEqual(closeTo(lastSent(here)));
  const tools = packetsOf(there, "state").map(({ tool }) => tool);
  expect(tools).toContainEqual(closeTo([0.33, 0.02, 0.08]));
  expect(tools.at(-1)).toEqual(closeTo([0.35, -0.05, 0.1]));
  expect(brokenIn(await auditInMemory(there))).toEqual([]);

  // From a base that stood nearer the wall, the same commands would have hit it.
  const nearer = [...inMap(THERE, [0, 0.14, 0]).atM.slice(0, 2), THERE[2], 0, 0, 0];
  const doctored = await auditInMemory(edit(there, "state", () => true, { base: nearer }));
  expect(doctored.promises.P4.first?.message).toContain("from wall");
});

test("a policy sees the world from the arm, and is kept from a wall in the map", async () => {
  const observation = { vectors: { state: ["shelf.position", "carton.position"] } };
  const out = { name: "out", holder: "task", moves: [{ to: "shelf" }] };
  const cell = await parkedAt(THERE, [out, { name: "swing" }], { observation });
  const states = [];
  const swingLeft = ({ q, state }) => {
    states.push(state);
    return Array.from({ length: 20 }, (_, step) => q.with(0, q[0] + 0.015 * (step + 1)));
  };
  const run = await play(cell, () => THERE, swingLeft);
  expect(states[0]).toEqual(closeTo([0.35, -0.05, 0.1, 0.33, 0.02, 0.07]));
  expect(codesIn(run)).toContain("COLLISION");
  expect(Math.max(...packetsOf(run, "state").map(({ tool }) => tool[1]))).toBeLessThan(0.15);
  expect(brokenIn(await auditInMemory(run))).toEqual([]);
});

test.each([
  ["pushed", [3.005, -2, 2.2]],
  ["turned", [3, -2, 2.22]],
])("a base that is %s under the arm's lease stops the arm on that tick", async (_, moved) => {
  const run = await play(await parkedAt(THERE, REACH), (atMs) => (atMs < 500 ? THERE : moved));
  const commands = packetsOf(run, "command");
  expect(codesIn(run)).toContain("BASE_SLIPPED");
  expect(commands.findLast(({ t }) => t < 500).stopping).toBe(false);
  expect(commands.filter(({ t, stopping }) => t >= 500 && !stopping)).toEqual([]);
});
