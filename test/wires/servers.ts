import { once } from "node:events";
import { createServer } from "node:http";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { Packr } from "msgpackr";
import { Parser } from "pickleparser";
import { WebSocketServer } from "ws";
import { Reply } from "zeromq";
import { grootReply, openpiReply, openvlaReply, timedActions } from "../../dist/bench/replies.js";
import { bytesField } from "../../dist/src/wires/lerobot/service.js";

// Small servers that behave as the four peers' sources do, on loopback. They read requests with other libraries.

// biome-ignore lint/suspicious/noExplicitAny: what a peer decodes has no type.
export type Loose = any;

/** Rows of actions, raw bytes to send as the reply, or an Error for the server's own way to fail. */
export type Answer = number[][] | Buffer | Error;

export interface MockOptions {
  readonly port?: number;
  answer(state: number[], request: Loose): Answer | Promise<Answer>;
  /** openpi's first message, and more keys for its replies. */
  readonly metadata?: object;
  readonly extra?: object;
  /** GR00T's modality keys and array encoding. */
  readonly modalities?: Record<string, string[]>;
  readonly npy?: boolean;
  /** libzmq pings this often, and drops a client that is silent for 20 times as long. */
  readonly heartbeatMs?: number;
  /** How long LeRobot takes to load, and how much older it says that the observation was. */
  readonly loadMs?: number;
  readonly staleS?: number;
}

interface Mock {
  readonly url: string;
  readonly port: number;
  /** What it was sent: `headers`, `setup`, `infer` or a GR00T endpoint. */
  readonly seen: { kind: string; body: Loose }[];
  close(): Promise<void>;
}

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

const packr = new Packr({ useRecords: false, mapsAsObjects: false, variableMapSize: true });
export const floatsIn = (bytes: Uint8Array) => [...new Float32Array(Uint8Array.from(bytes).buffer)];

/** A binary key shows as `b:key`. */
export function unpacked(bytes: Buffer): Loose {
  const plain = (node: Loose): Loose =>
    node instanceof Map
      ? Object.fromEntries(
          [...node].map(([key, value]) => [typeof key === "string" ? key : `b:${key}`, plain(value)]),
        )
      : node;
  return plain(packr.unpack(bytes));
}

async function openpi({ port = 0, answer, metadata = {}, extra }: MockOptions): Promise<Mock> {
  const seen: Mock["seen"] = [];
  const server = new WebSocketServer({ host: "127.0.0.1", port });
  server.on("connection", (socket, { headers }) => {
    seen.push({ kind: "headers", body: headers });
    socket.on("error", () => {}).send(packr.pack(metadata));
    socket.on("message", async (bytes: Buffer) => {
      const body = unpacked(bytes);
      seen.push({ kind: "infer", body });
      const rows = await answer(floatsIn(body.state["b:data"]), body);
      if (!(rows instanceof Error)) return socket.send(Array.isArray(rows) ? openpiReply(rows, extra) : rows);
      socket.send(`Traceback (most recent call last):\n  File "policy.py", line 1\n${rows.message}\n`);
      socket.close(1011);
    });
  });
  await once(server, "listening");
  const bound = (server.address() as Loose).port;
  const close = async () => {
    for (const client of server.clients) client.terminate();
    await new Promise((resolve) => server.close(resolve));
  };
  return { url: `ws://127.0.0.1:${bound}`, port: bound, seen, close };
}

function afterLength(message: Buffer, tagAt: number): Buffer {
  return message.subarray(message.findIndex((byte, index) => index > tagAt && byte < 128) + 1);
}

async function lerobot({ port = 0, answer, loadMs = 0, staleS = 0 }: MockOptions): Promise<Mock> {
  const seen: Mock["seen"] = [];
  let setup: Loose = null;
  let queued: Loose = null;
  const empty = Buffer.alloc(0);
  const handlers = {
    Ready(_: Loose, done: Loose) {
      queued = null;
      done(null, empty);
    },
    async SendPolicyInstructions({ request }: Loose, done: Loose) {
      const body = new Parser().parse(afterLength(request, 0));
      seen.push({ kind: "setup", body });
      await sleep(loadMs);
      setup = body;
      done(null, empty);
    },
    SendObservations(stream: Loose, done: Loose) {
      const parts: Buffer[] = [];
      stream.on("data", (part: Buffer) => {
        parts.push(afterLength(part, 2));
        if (part[1] !== 3) return;
        const body: Loose = new Parser().parse(Buffer.concat(parts));
        if (body.must_go) queued = body;
      });
      stream.on("end", () => done(null, empty));
    },
    async GetActions(_: Loose, done: Loose) {
      const body = queued;
      queued = null;
      if (!body || !setup) return done(null, empty);
      seen.push({ kind: "infer", body });
      const { names } = setup.lerobot_features["observation.state"];
      const rows = await answer(
        names.map((name: string) => body.observation[name]),
        body,
      );
      if (rows instanceof Error) return done(null, empty);
      done(null, bytesField(1, Array.isArray(rows) ? timedActions(rows, body.timestamp - staleS) : rows));
    },
  };
  const raw = (bytes: Buffer) => bytes;
  const server = new Server();
  for (const [name, handler] of Object.entries(handlers)) {
    const kind = name === "SendObservations" ? "clientStream" : "unary";
    server.register(`/transport.AsyncInference/${name}`, handler as Loose, raw, raw, kind);
  }
  const bound = await new Promise<number>((resolve, reject) =>
    server.bindAsync(`127.0.0.1:${port}`, ServerCredentials.createInsecure(), (error, given) =>
      error ? reject(error) : resolve(given),
    ),
  );
  return {
    url: `lerobot://127.0.0.1:${bound}`,
    port: bound,
    seen,
    close: async () => server.forceShutdown(),
  };
}

const GROOT_KEYS = {
  state: ["single_arm", "gripper"],
  action: ["single_arm", "gripper"],
  language: ["task"],
};

async function groot({
  port,
  answer,
  modalities = GROOT_KEYS,
  npy = false,
  heartbeatMs = 0,
}: MockOptions): Promise<Mock> {
  const seen: Mock["seen"] = [];
  const socket = new Reply({ linger: 0, heartbeatInterval: heartbeatMs, heartbeatTimeout: 20 * heartbeatMs });
  await socket.bind(`tcp://127.0.0.1:${port ?? "*"}`);
  const marker = npy ? "__ModalityConfig_class__" : "__ModalityConfig__";
  const config = Object.entries(modalities).map(([name, keys]) => [
    name,
    { [marker]: true, as_json: { modality_keys: keys, delta_indices: [0] } },
  ]);
  const respond = async (body: Loose): Promise<Buffer> => {
    seen.push({ kind: body.endpoint === "get_action" ? "infer" : body.endpoint, body });
    if (body.endpoint === "get_modality_config") return packr.pack(Object.fromEntries(config));
    if (body.endpoint !== "get_action") return packr.pack({});
    const parts = modalities.state.map((key) => body.data.observation.state[key]);
    const state = parts.flatMap((part) => floatsIn(npy ? part.as_npy.subarray(128) : part["b:data"]));
    const rows = await answer(state, body);
    if (rows instanceof Error) return packr.pack({ error: rows.message });
    return Array.isArray(rows) ? grootReply(rows, npy) : rows;
  };
  const serve = async () => {
    for await (const [message] of socket) {
      const reply = await respond(unpacked(message));
      if (!socket.closed) await socket.send(reply);
    }
  };
  void serve();
  const bound = Number(socket.lastEndpoint?.split(":").at(-1));
  return { url: `groot://127.0.0.1:${bound}`, port: bound, seen, close: async () => socket.close() };
}

async function openvla({ port = 0, answer }: MockOptions): Promise<Mock> {
  const seen: Mock["seen"] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST" || request.url !== "/act") return void response.writeHead(404).end();
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    seen.push({ kind: "headers", body: request.headers }, { kind: "infer", body });
    const rows = await answer(floatsIn(Buffer.from(body.state.__numpy__, "base64")), body);
    response.end(rows instanceof Error ? '"error"' : Array.isArray(rows) ? openvlaReply(rows) : rows);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const bound = (server.address() as Loose).port;
  const close = async () => {
    server.close();
    server.closeAllConnections();
  };
  return { url: `openvla://127.0.0.1:${bound}`, port: bound, seen, close };
}

export const SERVERS = { openpi, lerobot, groot, openvla };
export type WireName = keyof typeof SERVERS;
export const WIRES = Object.keys(SERVERS) as WireName[];
