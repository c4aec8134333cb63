import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { createRuntime, loadCell, policyAt, simulate } from "../../../dist/src/index.js";

export const PEERS = import.meta.dirname;
/** What steady_policy.py asks of each joint with each action. */
const STEP = [0.004, -0.003, 0.002, 0.001, -0.002, 0.003];
export const PROMPT = "pick up the café's cup";
export const SHAPE = [24, 32, 3] as const;
export const PIXELS = Uint8Array.from({ length: 24 * 32 * 3 }, (_, at) => (at * at + 7 * at) % 251);

export const scratch = mkdtempSync(join(tmpdir(), "reins-peer-"));

const eventually = (check: () => void) => vi.waitFor(check, { timeout: 30_000, interval: 20 });
export const readJson = (file: string) => JSON.parse(readFileSync(join(scratch, file), "utf8"));

/** The bare arm with one camera. Its rate and timeouts leave room for a busy machine. */
export function peerCell({ rateHz = 30, prompt = PROMPT, observation = {} } = {}) {
  const limits = { velocity: 2, acceleration: 10, jerk: 500 };
  const joints = ["waist", "shoulder", "elbow", "wrist_roll", "wrist_pitch", "flange_roll"];
  const cell = {
    version: 1,
    name: "peer",
    robot: {
      model: join(PEERS, "../../../cells/models/bare/robot.xml"),
      tool: "tool",
      rateHz: 50,
      joints: Object.fromEntries(joints.map((joint) => [joint, limits])),
      home: [0, -0.2, -0.1, 0, 1, 0],
    },
    actions: { anchor: "previous", rateHz },
    observation,
    cameras: { front: { noiseless: true, maxAgeMs: 5000 } },
    recovery: { resumeWindowS: 120 },
    skills: { drift: { version: "1.0.0", prompt, cards: [{ name: "drift" }] } },
  };
  writeFileSync(join(scratch, "cell.yaml"), JSON.stringify(cell));
  return loadCell(join(scratch, "cell.yaml"));
}

/** A run in real time against the server at `url`, with a camera that always sees `PIXELS`. */
export async function drive(url: string, cell) {
  const runtime = await createRuntime({ cell, robot: await simulate(cell), policy: policyAt(url, cell) });
  const seen = { q: cell.robot.home, epoch: 0, reasons: [] as { code: string; message: string }[] };
  runtime.states$.subscribe(({ q }) => Object.assign(seen, { q: [...q] }));
  runtime.requests$.subscribe(({ epoch }) => Object.assign(seen, { epoch }));
  runtime.reasons$.subscribe((reason) => seen.reasons.push(reason));
  const [height, width] = SHAPE;
  const frame = { data: PIXELS, width, height, channels: "rgb" } as const;
  const camera = setInterval(() => runtime.pushFrame("front", { ...frame, atMs: performance.now() }), 30);
  const stop = new AbortController();
  const ended = runtime.run({ signal: stop.signal, attended: true });
  onTestFinished(async () => {
    stop.abort();
    await ended.finally(() => clearInterval(camera));
  });

  const said = () => seen.reasons.map(({ code, message }) => `${code}: ${message}`).join("\n");
  return {
    seen,
    says: (words: RegExp) => eventually(() => expect(said()).toMatch(words)),
    /** Waits for the measured arm to go on by `steps`, every joint in its own direction and proportion. */
    async follows(steps = 15) {
      const from = seen.q;
      const moved = () => seen.q.map((position, joint) => (position - from[joint]) / STEP[joint]);
      await eventually(() => expect(moved()[0], said()).toBeGreaterThan(steps));
      for (const count of moved()) expect(Math.abs(count / moved()[0] - 1)).toBeLessThan(0.2);
    },
  };
}

/** Kills the server under a run that follows it, and starts another in its place. */
export async function expectRecovery(run, server, restart: () => Promise<unknown>) {
  const { epoch } = run.seen;
  await server.stop();
  await run.says(/POLICY_LOST/);
  await restart();
  // What is left of the last chunk may still be playing.
  await eventually(() => expect(run.seen.epoch).toBeGreaterThan(epoch));
  await run.follows();
}
