import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import type { RequestPacket } from "../../actors/packets.ts";
import { Random } from "../../actors/random.ts";
import { type Cell, initCell, loadCell, type Robot } from "../../src/index.ts";
import { envelopeOf } from "../../src/policy/envelope.ts";
import { Session } from "../../src/runtime/session.ts";
import { decodeActions } from "../../src/wires/groot/groot.ts";
import { decodeTimedActions } from "../../src/wires/lerobot/timed-actions.ts";
import * as openpi from "../../src/wires/openpi.ts";
import * as openvla from "../../src/wires/openvla.ts";
import { atMost, median, newFolder } from "../measure.ts";
import { grootReply, openpiReply, openvlaReply, timedActions } from "../replies.ts";

// From a 50×6 chunk's bytes to a checked and installed queue on the SO-101, while the last chunk plays.

const [ACTIONS, WARM_UP, TIMED] = [50, 200, 500];
const LATENCY_MS = 100;
const NOISE_RAD = 0.002;
const ROOT = join(import.meta.dirname, "../../..");
const IDENTITY = { checkpoint: "", configHash: "" };

type Codec = readonly [encode: (rows: number[][]) => Buffer, decode: (bytes: Buffer) => unknown];

const WIRES: Record<string, Codec> = {
  openpi: [openpiReply, openpi.decodeReply],
  LeRobot: [(rows) => timedActions(rows, 0), (bytes) => decodeTimedActions(bytes).actions],
  GR00T: [grootReply, (bytes) => decodeActions(bytes, ["single_arm", "gripper"])],
  OpenVLA: [openvlaReply, openvla.decodeReply],
};

/** Every joint sways about its home, with noise. */
function chunkFor({ robot, limits }: Cell, { fingerprint }: RequestPacket, random: Random): number[][] {
  return Array.from({ length: ACTIONS }, (_, step) =>
    robot.home.map((home, joint) => {
      const reach = Math.min(0.3, 0.9 * (limits.upper[joint] - home), 0.9 * (home - limits.lower[joint]));
      const timeS = fingerprint.progressMs / 1000 + (step + 1) / 30;
      return home + reach * Math.sin((1 + joint / 7) * timeS) + NOISE_RAD * random.normal();
    }),
  );
}

function idealRobot(cell: Cell): Robot {
  let q: readonly number[] = cell.robot.home;
  return {
    simulated: true,
    read: (atMs) => ({ q, atMs }),
    write(position) {
      q = position;
    },
  };
}

/** Each chunk's time is its decoding, plus all the work after the send on the ticks from its arrival to its verdict. */
function medianMs(cell: Cell, [encode, decode]: Codec): number {
  const session = new Session({
    cell,
    robot: idealRobot(cell),
    seed: 0,
    faults: [],
    clock: "virtual",
    policyLabel: "",
  });
  const { core } = session;
  const random = new Random(1, "noise");
  const timesMs: number[] = [];
  let [spentMs, dueMs, ruled] = [0, Infinity, false];
  session.policy = {
    busy: null,
    handshake: () => session.deliver({ type: "policy.ready", identity: IDENTITY }, 0),
    ask: (request) => asked.push(request),
  };
  const asked: RequestPacket[] = [];
  const afterSend = core.afterSend.bind(core);
  core.afterSend = () => {
    const startMs = performance.now();
    afterSend();
    if (core.bus.nowMs >= dueMs) spentMs += performance.now() - startMs;
  };
  core.bus.chunk$.subscribe(({ verdict, reasons }) => {
    if (verdict === "rejected") throw new Error(`A chunk was rejected for ${reasons}.`);
    ruled = true;
  });
  while (timesMs.length < WARM_UP + TIMED) {
    session.tick();
    if (core.awaitsPerson) throw new Error("The arm has stopped.");
    if (ruled) timesMs.push(spentMs);
    if (ruled) [dueMs, ruled] = [Infinity, false];
    for (const request of asked.splice(0)) {
      const bytes = encode(chunkFor(cell, request, random));
      const startMs = performance.now();
      const { envelope } = envelopeOf(decode(bytes), request, IDENTITY);
      [spentMs, dueMs] = [performance.now() - startMs, request.t + LATENCY_MS];
      session.deliver({ type: "chunk", envelope }, dueMs);
    }
  }
  core.close();
  return median(timesMs.slice(WARM_UP));
}

const robot = resolve(ROOT, process.env.REINS_SHARED ?? "../shared", "robots/so101/so101_new_calib.urdf");
const cell = await loadCell((await initCell({ robot, out: join(newFolder(), "cell.yaml") })).file);
const [[, openpiMs], ...others] = Object.entries(WIRES).map(
  ([name, codec]) => [name, medianMs(cell, codec)] as const,
);
const peer = execFileSync(join(ROOT, ".venv/bin/python"), [join(ROOT, "bench/peers/lerobot_client.py")], {
  stdio: "pipe",
});
const peerMs: number = JSON.parse(String(peer)).medianMs;
const rest = others.map(([name, ms]) => `${name} ${ms.toFixed(2)} ms`).join(", ");
const detail = `${openpiMs.toFixed(2)} ms against ${peerMs.toFixed(2)} ms. On the other wires: ${rest}`;
console.log(
  JSON.stringify([
    atMost("openpi chunk to checked queue / LeRobot's client", openpiMs / peerMs, 0.5, detail),
  ]),
);
