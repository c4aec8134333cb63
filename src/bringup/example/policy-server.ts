import { createServer, type IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { type WebSocket, WebSocketServer } from "ws";
import { loadCell } from "../../cell/load-cell.ts";
import { messageOf } from "../../errors.ts";
import type { Observation, Policy } from "../../policy/policy.ts";
import { standIn } from "../../policy/stand-in.ts";
import { fieldsOf, readArray } from "../../wires/codecs/arrays.ts";
import { pack, unpack } from "../../wires/codecs/msgpack.ts";
import { listenOnLoopback, refusalOnLoopback } from "./loopback.ts";

// policy-server.js PORT CELL LOAD_SECONDS
// The scripted stand-in behind openpi's protocol. Like openpi's own server, it listens only once it has loaded,
// and knows nothing of the bring-up. The cell's state must be the default: the joints, in SI units.

const [port, cellFile, loadS] = process.argv.slice(2);
const [cell] = await Promise.all([loadCell(cellFile), sleep(1000 * Number(loadS))]);

async function infer(policy: Policy, request: Buffer, signal: AbortSignal): Promise<Buffer> {
  const { state, reins } = fieldsOf(unpack(request));
  const { data, dtype, shape } = fieldsOf(state);
  const q = Array.from(readArray(data, dtype, shape).data);
  // All that the stand-in reads when it is asked for actions.
  const observation = {
    ...fieldsOf(reins),
    q,
    t: performance.now(),
    basePose: null,
  } as unknown as Observation;
  const { actions, latencyMs } = fieldsOf(await policy.infer(observation, signal));
  await sleep(Number(latencyMs));
  return pack({ actions, server_timing: { infer_ms: latencyMs } });
}

async function serve(socket: WebSocket): Promise<void> {
  const policy = standIn(cell);
  const { signal } = new AbortController();
  socket.on("error", () => socket.terminate());
  socket.on("message", async (request: Buffer) =>
    socket.send(await infer(policy, request, signal).catch(messageOf)),
  );
  socket.send(pack({ reins: await policy.connect?.(signal) }));
}

const server = createServer();
const verifyClient = ({ req }: { req: IncomingMessage }): boolean => refusalOnLoopback(req) === null;
new WebSocketServer({ server, verifyClient, maxPayload: 2 ** 24 }).on("connection", serve);
console.log(`listening on ws://${await listenOnLoopback(server, Number(port))}`);
