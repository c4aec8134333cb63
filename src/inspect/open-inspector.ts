import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { WebSocketServer } from "ws";
import type { Inspector } from "../../actors/switchboard.ts";
import { InputError } from "../errors.ts";
import { type Door, listen, refusalOf } from "../listening.ts";
import { checkKeys } from "../runtime/options.ts";
import { sendable } from "./across-threads.ts";
import { PAGE, PAGE_HEADERS } from "./page.ts";
import { Viewers } from "./viewers.ts";

export interface InspectorOptions {
  /** On 127.0.0.1. By default a free one. */
  readonly port?: number;
}

export interface OpenInspector {
  /** The page to open. Its WebSocket is at the same address. */
  readonly url: string;
  /** For a runtime's `inspect` option. */
  readonly inspect: Inspector;
  close(): Promise<void>;
}

const MAX_CONNECTIONS = 32;
/** A chart's own depth is past the package's default. */
const DEPTH_LIMIT = 32;
const FAREWELL_MS = 500;

function answer(request: IncomingMessage, response: ServerResponse, door: Door): void {
  const isPage = request.method === "GET" && request.url === "/";
  const refusal = refusalOf(request.headers, door) ?? (isPage ? null : [404, "There is only GET /."]);
  if (refusal) response.writeHead(refusal[0], { "content-type": "text/plain" }).end(refusal[1]);
  else response.writeHead(200, PAGE_HEADERS).end(PAGE);
}

/** Lets viewers read to the end, but does not wait for one that has stalled. */
async function dismiss(sockets: WebSocketServer): Promise<void> {
  const cutOff = setTimeout(() => {
    for (const socket of sockets.clients) socket.terminate();
  }, FAREWELL_MS);
  for (const socket of sockets.clients) socket.close();
  await new Promise((resolve) => sockets.close(resolve));
  clearTimeout(cutOff);
}

/** Serves a runtime's charts and events to Stately's inspector, on loopback. It reads nothing from a viewer. */
export async function openInspector(options: InspectorOptions = {}): Promise<OpenInspector> {
  checkKeys(options, ["port"]);
  const { port = 0 } = options;
  if (!Number.isInteger(port))
    throw new InputError(`The inspector's port is ${port}. Give a whole number from 0 to 65535.`);
  const [{ createInspector }, ws] = await Promise.all([import("@statelyai/inspect"), import("ws")]);
  const door: Door = { host: "127.0.0.1", port, tokenVariable: "", servesPages: true };
  const server = createServer((request, response) => answer(request, response, door));
  server.maxConnections = MAX_CONNECTIONS;
  const address = await listen(server, door);
  const sockets = new ws.WebSocketServer({
    server,
    maxPayload: 2 ** 16,
    autoPong: false,
    verifyClient: ({ req }, decide) => {
      const refusal = refusalOf(req.headers, door);
      decide(refusal === null, refusal?.[0], refusal?.[1]);
    },
  });
  const viewers = new Viewers(sockets.clients);
  sockets.on("connection", (socket) => viewers.catchUp(socket.on("error", () => socket.terminate())));
  const { inspect } = createInspector(viewers, {
    serializationDepthLimit: DEPTH_LIMIT,
    sanitizeEvent: sendable,
  });
  const close = async (): Promise<void> => {
    // The package sends each event from a timer of its own.
    await sleep(1);
    await dismiss(sockets);
    server.close().closeAllConnections();
  };
  return { url: `http://${address}/`, inspect, close };
}
