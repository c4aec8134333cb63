import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocketServer } from "ws";
import { fieldsOf, readArray } from "../../src/wires/codecs/arrays.ts";
import { pack, unpack } from "../../src/wires/codecs/msgpack.ts";

// policy.js PORT [QUIRKS]
// An openpi server that starts quickly, and keeps the first joint swinging.

export interface PolicyQuirks {
  /** It listens at once, and greets only after this long. */
  readonly loadMs?: number;
  /** A JSON file to load first. */
  readonly checkpoint?: string;
  /** It answers with zeros. */
  readonly isDummy?: boolean;
}

const SPEED_RADPS = 0.3;
const SWING_RAD = 1;
const RATE_HZ = 30;

const quirks: PolicyQuirks = JSON.parse(process.argv[3] ?? "{}");
if (quirks.checkpoint) JSON.parse(readFileSync(quirks.checkpoint, "utf8"));
const loaded = sleep(quirks.loadMs ?? 0);
let direction = 1;

function actionsFor(request: Buffer): number[][] {
  const { data, dtype, shape } = fieldsOf(fieldsOf(unpack(request)).state);
  const q = Array.from(readArray(data, dtype, shape).data);
  if (Math.abs(q[0]) > SWING_RAD) direction = -Math.sign(q[0]);
  return Array.from({ length: 45 }, (_, at) =>
    quirks.isDummy ? q.map(() => 0) : q.with(0, q[0] + (direction * SPEED_RADPS * (at + 1)) / RATE_HZ),
  );
}

new WebSocketServer({ host: "127.0.0.1", port: Number(process.argv[2]) }).on("connection", async (socket) => {
  socket.on("error", () => socket.terminate());
  socket.on("message", (request: Buffer) => socket.send(pack({ actions: actionsFor(request) })));
  await loaded;
  socket.send(pack({ reins: { checkpoint: "swing", configHash: "none" } }));
});
