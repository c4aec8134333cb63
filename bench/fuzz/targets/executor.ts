import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Random } from "../../../actors/random.ts";
import { decodeFromExecutor, decodeFromRuntime } from "../../../src/remote/messages.ts";
import { stopBytes, stopRows } from "../../../src/remote/vectors.ts";
import { pack } from "../../../src/wires/codecs/msgpack.ts";
import { mutateBytes, mutateValue, pick } from "../mutate.ts";
import { ROOT, type Target, type Trial } from "../target.ts";

const JOINTS = ["a", "b", "c", "d", "e", "f"];
const Q = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6];
const COMMAND = {
  ...{ type: "command", step: 1, cycle: 1, lease: "L1", epoch: 1, sent: Q },
  offer: { id: "L1", epoch: 1, mode: "position", key: "k" },
  stop: stopBytes(Float64Array.from(Q)),
};
const FROM_RUNTIME = [
  COMMAND,
  { type: "command", step: 1, cycle: 1, epoch: 1, sent: Q },
  { type: "start", joints: JOINTS, kind: "position", rateHz: 50, leaseTtlMs: 100, maxLateMs: 40, seed: 1 },
  { type: "navigate", goal: 1, pose: [1, 2, 3] },
];
const FROM_EXECUTOR = [
  {
    ...{
      type: "hello",
      version: 1,
      resource: "arm",
      device: "d",
      robotEpoch: "e",
      simulated: true,
      lockstep: false,
    },
    ...{
      commands: ["position"],
      hasWrench: false,
      cameras: ["top"],
      unchecked: [],
      epoch: 0,
      holding: { a: 1 },
    },
    joints: [{ name: "a", unit: "rad", lower: -1, upper: 1 }],
  },
  {
    ...{ type: "state", step: 1, q: Q, ageMs: 1, wrench: Q, stop: false, taken: 0, stopSteps: 0 },
    sightings: [{ part: "peg", pose: null, ageMs: 1 }],
    report: {
      lease: "L1",
      epoch: 1,
      mode: COMMAND.offer.mode,
      fault: { code: "LEASE_EXPIRED", message: "m" },
    },
  },
  { type: "frame", camera: "top", width: 2, height: 2, channels: "rgb", ageMs: 1, data: Buffer.alloc(12) },
];
const refusal = /^A message is malformed/;

function mutated(random: Random, samples: readonly object[]): Buffer {
  const sample = pick(random, samples);
  return random.uniform() < 0.3 ? mutateBytes(random, pack(sample)) : pack(mutateValue(random, sample));
}

function fromRuntime(random: Random): void {
  const message = decodeFromRuntime(mutated(random, FROM_RUNTIME));
  if (message.type !== "command") return;
  const stop = message.stop ? stopRows(message.stop, JOINTS.length) : [];
  assert([...message.sent, ...stop].every(Number.isFinite));
}

function fromExecutor(random: Random): void {
  const message = decodeFromExecutor(mutated(random, FROM_EXECUTOR));
  if (message.type === "frame") assert.equal(message.data.length, 3 * message.width * message.height);
}

/** The Python bridge's reader, which answers each line of hex with a line of JSON. */
function bridge(_: string, closers: (() => void)[]): Trial {
  const python = spawn(
    join(ROOT, ".venv/bin/python"),
    [join(ROOT, "bench/fuzz/read_messages.py"), ...JOINTS],
    {
      stdio: ["pipe", "pipe", "inherit"],
    },
  );
  closers.push(() => python.stdin.end());
  const answers = createInterface(python.stdout)[Symbol.asyncIterator]();
  return async (random) => {
    python.stdin.write(`${mutated(random, FROM_RUNTIME).toString("hex")}\n`);
    const error: string | null = JSON.parse((await answers.next()).value);
    if (error) throw new Error(error);
  };
}

export const executorTargets: Record<string, Target> = {
  "from-runtime": { share: 1, refusal, open: () => fromRuntime },
  "from-executor": { share: 1, refusal, open: () => fromExecutor },
  bridge: { share: 1, refusal, open: bridge },
};
