import { execFileSync } from "node:child_process";
import { cpSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { Random } from "../../dist/actors/random.js";
import { checkCell, createRuntime, loadCell, type Observation } from "../../dist/src/index.js";
import { easeThrough } from "../../dist/src/policy/scripted-path.js";
import { followWith } from "../check/cells.ts";
import { reins, scratch } from "../cli/reins.ts";

const PYTHON = join(import.meta.dirname, "../../.venv/bin/python");
const WALL = "world: {obstacles: {wall: {shape: box, sizeM: [1, 0.02, 1], atM: [0, 0.25, 0.5]}}}";
const DEGREES = "actions: {unit: deg}";
const { limits, robot } = await loadCell("follow");
const [LAG_FRAMES, SAG, ENCODER_STEP] = [3, 0.05, (2 * Math.PI) / 4096];
const [v3, v2] = [join(scratch, "v3"), join(scratch, "v2")];

/** The flange rests past the model's range, and the waist swings faster than the cell allows. */
const REST = robot.home.with(5, limits.upper[5] + 0.06);
const AWAY = [1.5, 0, 0, 0.3, 0.7, limits.upper[5] - 0.5];
const script = easeThrough(REST, [
  { q: REST, inS: 0.5 },
  { q: AWAY, inS: 0.8 },
  { q: REST, inS: 2.5 },
]);

beforeAll(() => {
  const random = new Random(1, "encoders");
  const stored = (q: readonly number[]) =>
    q.map((rad) => (Math.round(rad / ENCODER_STEP + random.normal(1)) * 360) / 4096).reverse();
  const episodes = Array.from({ length: 3 }, () =>
    Array.from({ length: 140 }, (_, frame) => {
      const late = script(Math.max(0, frame - LAG_FRAMES) / 30);
      return { action: stored(script(frame / 30)), "observation.state": stored(late.with(1, late[1] + SAG)) };
    }),
  );
  execFileSync(PYTHON, [join(import.meta.dirname, "check-dataset.py"), scratch], {
    input: JSON.stringify({ names: limits.joints.map((joint) => `${joint}.pos`).reverse(), episodes }),
    env: { ...process.env, HF_HUB_OFFLINE: "1", HF_HOME: join(scratch, "hub") },
    stdio: "pipe",
  });
}, 120_000);

const motionOf = async (motion: string, ...pieces: (string | null)[]) => {
  const report = (await checkCell(await loadCell(followWith(...pieces)), { motion })).measured.motion;
  return report as NonNullable<typeof report>;
};

/** What the real runtime says binds, when a policy plays the script. */
async function bindingInRun(file: string) {
  const cell = await loadCell(file);
  let q: readonly number[] = REST;
  const arm = {
    simulated: true,
    read: (atMs: number) => ({ q, atMs }),
    write: (sent: readonly number[]) => {
      q = sent;
    },
  };
  const infer = ({ t }: Observation) =>
    Array.from({ length: 50 }, (_, at) => script(t / 1000 + (at + 1) / 30));
  const runtime = await createRuntime({ cell, robot: arm, policy: { simulated: true, infer } });
  const codes: string[] = [];
  runtime.chunks$.subscribe(({ binding, reasons }) => codes.push(...reasons, ...(binding ? [binding] : [])));
  await runtime.run({ durationS: 4 });
  return codes;
}

it("finds what binds in LeRobot's dataset, with its lag and sag, and takes no noise for jerk", async () => {
  const { binds, servos, episodes, samples } = await motionOf(v3, DEGREES);
  const found = binds.map(({ code, subject }) => `${code} ${subject}`);
  expect([episodes, samples]).toEqual([3, 420]);
  expect(found).toEqual(
    expect.arrayContaining([
      "VELOCITY_LIMIT waist",
      "ACCELERATION_LIMIT waist",
      "POSITION_LIMIT flange_roll",
    ]),
  );
  // The elbow moves 0.1 rad. Its raw differences would show a jerk of several hundred.
  const gentle = await motionOf(v3, DEGREES, "robot: {joints: {elbow: {acceleration: 4, jerk: 100}}}");
  expect(gentle.binds.filter(({ subject }) => subject === "elbow")).toEqual([]);
  expect(Math.abs((servos[0].lagMs ?? 0) - 100)).toBeLessThan(5);
  expect(servos[1].sag).toBeCloseTo(SAG, 2);
});

it("proposes settings and a rest pose under which neither the check nor a run meets a limit", async () => {
  const { proposedYaml, stillBinds } = await motionOf(v3, DEGREES);
  const cell = await loadCell(followWith(DEGREES, proposedYaml));
  expect(cell.robot.rest?.[5]).toBeGreaterThanOrEqual(REST[5]);
  expect(stillBinds).toEqual([]);
  expect(await motionOf(v3, DEGREES, proposedYaml)).toMatchObject({ binds: [], proposedYaml: null });
  expect(await bindingInRun(followWith())).not.toEqual([]);
  expect(await bindingInRun(followWith(proposedYaml))).toEqual([]);
});

it("widens the workspace and the step, and leaves a collision to a person", async () => {
  const narrow = "{world: {workspace: {maxM: [0.7, 0.1, 0.85]}}, actions: {maxStep: 0.1}}";
  const found = await motionOf(v3, DEGREES, narrow);
  expect(found.binds.map(({ code }) => code)).toEqual(
    expect.arrayContaining(["WORKSPACE_LIMIT", "DISCONTINUOUS"]),
  );
  expect((await motionOf(v3, DEGREES, narrow, found.proposedYaml)).binds).toEqual([]);
  const wall = await motionOf(v3, DEGREES, WALL);
  expect(new Set(wall.stillBinds.map(({ code }) => code))).toEqual(new Set(["COLLISION"]));
  const { remarks } = await checkCell(await loadCell(followWith(DEGREES, WALL)), { motion: v3 });
  expect(remarks).toContainEqual(expect.objectContaining({ level: "problem", code: "COLLISION" }));
});

it("reads the layout of version 2 alike", async () => {
  expect({ ...(await motionOf(v2, DEGREES)), source: v3 }).toEqual(await motionOf(v3, DEGREES));
});

it("tries a policy from the recorded start", async () => {
  const seen: (readonly number[])[] = [];
  const policy = ({ q, state }: Observation) => (seen.push(q) ? new Array(50).fill(state) : []);
  const result = await checkCell(await loadCell(followWith(DEGREES)), { motion: v3, policy, trials: 1 });
  expect(seen[0][5]).toBeCloseTo(REST[5], 2);
  expect(result.measured.policy?.cards[0].verdicts).toEqual({ accepted: 1 });
});

it("says why a dataset cannot be read", async () => {
  await expect(motionOf(v3)).rejects.toThrow(/in degrees\? Set actions.unit/);
  await expect(motionOf(v3, "actions: {unit: deg, rateHz: 50}")).rejects.toThrow(/Set actions.rateHz to 30/);
  await expect(checkCell(await loadCell("insert"), { motion: v3 })).rejects.toThrow(
    /waist.pos.*the cell needs tool.x/,
  );
  const cut = join(scratch, "cut");
  cpSync(v3, cut, { recursive: true });
  truncateSync(join(cut, "data/chunk-000/file-000.parquet"), 100);
  const { code, stderr } = await reins("check", followWith(DEGREES), "--motion", cut);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/file-000.parquet: it cannot be read/)]);
});

it("only warns of a graze that the guard can bend", async () => {
  const sideAt = (y: number) => `world: {workspace: {maxM: [0.7, ${y}, 0.85]}}`;
  const { binds } = await motionOf(v3, DEGREES, sideAt(0.1));
  const reachM = 0.1 - (binds.find(({ code }) => code === "WORKSPACE_LIMIT")?.needed ?? 0);
  const { remarks } = await checkCell(await loadCell(followWith(DEGREES, sideAt(reachM - 0.004))), {
    motion: v3,
  });
  expect(remarks).toContainEqual(expect.objectContaining({ level: "warning", code: "WORKSPACE_LIMIT" }));
});
