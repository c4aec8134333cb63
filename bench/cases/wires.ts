import { execFileSync } from "node:child_process";
import { join } from "node:path";
import type { RequestPacket } from "../../actors/packets.ts";
import type { Cell } from "../../src/index.ts";
import { envelopeOf } from "../../src/policy/envelope.ts";
import { Session } from "../../src/runtime/session.ts";
import { decodeActions } from "../../src/wires/groot/groot.ts";
import { decodeTimedActions } from "../../src/wires/lerobot/timed-actions.ts";
import * as openpi from "../../src/wires/openpi.ts";
import * as openvla from "../../src/wires/openvla.ts";
import { judge } from "../judge.ts";
import { atMost, median, newFolder, type Result } from "../measure.ts";
import { grootReply, openpiReply, openvlaReply, timedActions } from "../replies.ts";
import { idealRobot, LATENCY_MS, ROOT, so101Cell, swayingChunks } from "../so101.ts";

// From a 50×6 chunk's bytes to a checked and installed queue on the SO-101, while the last chunk plays.
// The run is recorded, and copying the chunk into the record counts too.

const [WARM_UP, TIMED] = [200, 500];
const IDENTITY = { checkpoint: "", configHash: "" };

type Codec = readonly [encode: (rows: number[][]) => Buffer, decode: (bytes: Buffer) => unknown];

const WIRES: Record<string, Codec> = {
  openpi: [openpiReply, openpi.decodeReply],
  LeRobot: [(rows) => timedActions(rows, 0), (bytes) => decodeTimedActions(bytes).actions],
  GR00T: [grootReply, (bytes) => decodeActions(bytes, ["single_arm", "gripper"])],
  OpenVLA: [openvlaReply, openvla.decodeReply],
};

/** Each chunk's time is its decoding, plus all the work after the send on the ticks from its arrival to its verdict. */
async function medianMs(cell: Cell, [encode, decode]: Codec): Promise<number> {
  const record = newFolder();
  const session = new Session({
    cell,
    robot: idealRobot(cell),
    seed: 0,
    faults: [],
    clock: "virtual",
    policyLabel: "",
    record,
  });
  await session.openFiles();
  const { core } = session;
  const chunkFrom = swayingChunks(cell);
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
    if (session.recorder?.behind) await session.recorder.catchUp();
    if (core.awaitsPerson) throw new Error("The arm has stopped.");
    if (ruled) timesMs.push(spentMs);
    if (ruled) [dueMs, ruled] = [Infinity, false];
    for (const request of asked.splice(0)) {
      const bytes = encode(chunkFrom(request.fingerprint.progressMs));
      const startMs = performance.now();
      const { envelope } = envelopeOf(decode(bytes), request, IDENTITY);
      [spentMs, dueMs] = [performance.now() - startMs, request.t + LATENCY_MS];
      session.deliver({ type: "chunk", envelope }, dueMs);
    }
  }
  session.ending.interrupted = true;
  while (!session.ending.done) session.tick();
  await session.finish();
  core.close();
  await judge(record, cell.folder);
  return median(timesMs.slice(WARM_UP));
}

const cell = await so101Cell();
const peer = execFileSync(join(ROOT, ".venv/bin/python"), [join(ROOT, "bench/peers/lerobot_client.py")], {
  stdio: "pipe",
});
const peerMs: number = JSON.parse(String(peer)).medianMs;
const results: Result[] = [];
for (const [name, codec] of Object.entries(WIRES)) {
  const ms = await medianMs(cell, codec);
  const detail = `${ms.toFixed(2)} ms against ${peerMs.toFixed(2)} ms`;
  results.push(atMost(`${name} chunk to checked queue / LeRobot's client`, ms / peerMs, 0.25, detail));
}
console.log(JSON.stringify(results));
