import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import {
  audit,
  createRuntime,
  initCell,
  loadCell,
  type Observation,
  replay,
  simulate,
} from "../../dist/src/index.js";
import { compileModel } from "../../dist/src/model/compile.js";
import { loadMujoco } from "../../dist/src/model/mujoco.js";
import { easeThrough } from "../../dist/src/policy/scripted-path.js";

const mujoco = await loadMujoco();
const shared = process.env.REINS_SHARED;
const folder = mkdtempSync(join(tmpdir(), "reins-cheap-arm-"));
afterAll(() => rmSync(folder, { recursive: true }));

const THREE_DEGREES = (3 * Math.PI) / 180;
const [OPEN, CLOSED] = [1.2, -0.17];
const REST = [0, -1.81, 1.73, 0.95, 0, 0];
const RAISED = [0, -0.5, 0.3, 1.2, 0, OPEN];
const ABOVE = [0.3, 0, 0, 1.3, 0, OPEN];
const DOWN = [0.3, 0.5, 0.05, 1.2, 0, OPEN];
const script = easeThrough(REST, [
  { q: RAISED, inS: 1.5 },
  { q: ABOVE, inS: 0.8 },
  { q: DOWN, inS: 1.2 },
  { q: DOWN.with(5, CLOSED), inS: 0.9 },
  { q: RAISED.with(5, CLOSED), inS: 1.3 },
  { q: REST, inS: 1.5 },
]);

/** Each chunk starts from the measured state, sag and all, and joins the script within half a second. */
function scriptedPolicy(episodeStartMs: () => number) {
  return {
    simulated: true,
    infer({ q, t }: Observation) {
      const nowS = (t - episodeStartMs()) / 1000;
      const actions = Array.from({ length: 50 }, (_, action) => {
        const aheadS = (action + 1) / 30;
        const left = Math.max(0, 1 - aheadS / 0.5);
        return script(nowS + aheadS).map((value, joint) => value + left * (q[joint] - script(nowS)[joint]));
      });
      return { actions, latencyMs: 80 };
    },
  };
}

/** MuJoCo's own distances, so that the guard is not its own judge. */
async function deepestOverlapM(file: string, q: number[]) {
  const model = await compileModel(file);
  const [data, witness] = [new mujoco.MjData(model), new mujoco.DoubleBuffer(6)];
  data.qpos.set(q);
  mujoco.mj_kinematics(model, data);
  const bodyOf = Array.from<number>(model.geom_bodyid);
  const geoms = [...bodyOf.keys()].filter((geom) => model.geom_contype[geom]);
  const apart = (a: number, b: number) =>
    bodyOf[a] > bodyOf[b] && model.body_parentid[bodyOf[a]] !== bodyOf[b];
  const pairs = geoms.flatMap((a) => geoms.filter((b) => apart(a, b)).map((b) => [a, b]));
  return -Math.min(...pairs.map(([a, b]) => mujoco.mj_geomDistance(model, data, a, b, 0.01, witness)));
}

it.for([
  ["so101_new_calib.urdf", 1, 20],
  ["so101_new_calib.urdf", 2, 2],
  ["so101_new_calib.xml", 3, 2],
] as const)(
  "lets a cheap arm leave its rest, touch the table, grip and return: %s, seed %i, %i episodes",
  { timeout: 120_000 },
  async ([model, seed, episodes], { skip }) => {
    if (!shared) return skip("REINS_SHARED is not set, so there is no SO-101 model to read.");
    const file = join(shared, "robots/so101", model);
    const made = await initCell({ robot: file, out: join(folder, `${seed}.yaml`) });
    const servo = { lagMs: 100, sag: THREE_DEGREES, calibrationError: THREE_DEGREES };
    const cell = await loadCell(made.file, {
      overrides: { robot: { rateHz: 30 }, simulation: { servo, startAt: REST }, episodes: { timeLimitS: 8 } },
    });
    expect(REST[1]).toBeLessThan(cell.limits.lower[1] - THREE_DEGREES);
    expect(await deepestOverlapM(file, REST)).toBeGreaterThan(0.015);

    const seen: {
      startMs: number;
      first: number[];
      last: number[];
      down: number[];
      sent: number[];
      grip: number;
    }[] = [];
    const policy = scriptedPolicy(() => seen[seen.length - 1].startMs);
    const record = join(folder, `run-${seed}`);
    const robot = await simulate(cell, { seed });
    const runtime = await createRuntime({ cell, robot, policy, seed, episodes, record });
    const stops: string[] = [];
    let [q, wasDriving] = [REST, false];
    runtime.states$.subscribe((state) => {
      q = [...state.q];
    });
    runtime.commands$.subscribe(({ card, t, sent, stopping, binding }) => {
      if (stopping && binding) stops.push(binding);
      if (card === "follow" && !wasDriving)
        seen.push({ startMs: t, first: q, last: q, down: q, sent: q, grip: OPEN });
      wasDriving = card === "follow";
      const episode = seen[seen.length - 1];
      if (wasDriving) episode.last = q;
      if (wasDriving && sent[1] > episode.sent[1]) episode.sent = [...sent];
      if (wasDriving && q[1] > episode.down[1]) episode.down = q;
      if (wasDriving && q[1] > 0.2) episode.grip = Math.min(episode.grip, q[5]);
    });
    runtime.reasons$.subscribe(({ code, response }) => response && stops.push(code));
    const summary = await runtime.run();

    expect(stops).toEqual([]);
    expect([summary.outcome, summary.episodes?.run, seen.length]).toEqual(["running", episodes, episodes]);
    const fromRest = (pose: number[]) =>
      Math.max(...pose.map((value, joint) => Math.abs(value - REST[joint])));
    for (const { first, last, down, sent, grip } of seen) {
      expect(Math.max(fromRest(first), fromRest(last))).toBeLessThan(2 * THREE_DEGREES);
      // Sag alone would take the shoulder 3° beyond its command. Only the table can hold it back.
      expect(down[1]).toBeGreaterThan(0.2);
      expect(down[1]).toBeLessThan(sent[1] + THREE_DEGREES / 2);
      expect(grip).toBeLessThan(0);
    }
    expect(fromRest(q)).toBeLessThan(2 * THREE_DEGREES);
    expect(await replay(record)).toMatchObject({ matches: true });
    const { promises } = await audit(record);
    expect(Object.values(promises).flatMap(({ first }) => first ?? [])).toEqual([]);
  },
);
