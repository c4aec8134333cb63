import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { type WebSocket, WebSocketServer } from "ws";
import { type Door, listen, type Refusal, refusalOf } from "../listening.ts";
import { MAX_BYTES, SUBPROTOCOL } from "../remote/messages.ts";

/** A peer that answers no ping loses its place within twice this. */
const PING_MS = 3000;
const MAX_READERS = 16;

function dropWhenSilent(socket: WebSocket): void {
  let answered = true;
  const timer = setInterval(() => {
    if (answered) socket.ping();
    else socket.terminate();
    answered = false;
  }, PING_MS);
  socket.on("pong", () => {
    answered = true;
  });
  socket.on("close", () => clearInterval(timer));
}

/** The executor's socket, and whom it refuses. A `Robot` has no cameras, so `/frames` stays quiet. */
export class Listener {
  private readonly server = createServer((request, response) => {
    const [status, message] = refusalOf(request.headers, this.door) ?? [426, "This is a WebSocket."];
    response.writeHead(status, { Connection: "close" }).end(message);
  });
  private readonly sockets = new WebSocketServer({
    noServer: true,
    perMessageDeflate: false,
    maxPayload: MAX_BYTES["/control"],
    handleProtocols: () => SUBPROTOCOL,
  });
  private readonly holders = new Map<string | undefined, WebSocket>();
  private readonly readers = new Set<WebSocket>();

  constructor(
    private readonly door: Door,
    private readonly onPeer: (path: string | undefined, socket: WebSocket) => void,
  ) {
    this.server.on("upgrade", (request, stream, head) => this.upgrade(request, stream, head));
  }

  async open(): Promise<string> {
    return `bridge://${await listen(this.server, this.door)}`;
  }

  close(): Promise<void> {
    for (const socket of this.sockets.clients) socket.terminate();
    this.server.closeAllConnections();
    return new Promise((resolve) => this.server.close(() => resolve()));
  }

  private upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): void {
    stream.on("error", () => stream.destroy());
    const refusal = refusalOf(request.headers, this.door) ?? this.misfit(request);
    if (refusal) {
      const [status, message] = refusal;
      const fields = `Connection: close\r\nContent-Length: ${Buffer.byteLength(message)}`;
      stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${fields}\r\n\r\n${message}`, () =>
        stream.destroy(),
      );
      return;
    }
    this.sockets.handleUpgrade(request, stream, head, (socket) => {
      if (request.url === "/states") this.readers.add(socket.on("close", () => this.readers.delete(socket)));
      else this.holders.set(request.url, socket);
      socket.on("error", () => socket.terminate());
      dropWhenSilent(socket);
      this.onPeer(request.url, socket);
    });
  }

  private misfit({ url = "", headers }: IncomingMessage): Refusal | null {
    if (!Object.hasOwn(MAX_BYTES, url)) return [404, `The paths are ${Object.keys(MAX_BYTES).join(", ")}.`];
    if (!headers["sec-websocket-protocol"]?.split(/\s*,\s*/).includes(SUBPROTOCOL))
      return [400, `This executor speaks ${SUBPROTOCOL}.`];
    if (url === "/states" && this.readers.size >= MAX_READERS)
      return [503, `${MAX_READERS} readers are connected.`];
    const holder = this.holders.get(url);
    return holder && holder.readyState === holder.OPEN ? [409, "Another runtime is connected."] : null;
  }
}
