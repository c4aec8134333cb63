import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttp2Server } from "node:http2";
import { createServer, type Socket } from "node:net";
import type { Writable } from "node:stream";
import type { Loose, WireName } from "./servers.ts";

// Loopback servers that try to send 1 GB as one message, or as endless parts of 1 MB, and count what was taken.

const MB = 2 ** 20;
const GB = 2 ** 30;
const FILL = Buffer.alloc(MB, 32);

const sized = (head: number[], length: number) => {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt(length));
  return Buffer.concat([Buffer.from(head), bytes]);
};
const grpcHead = (length: number) => sized([], length).subarray(3);

function upgrade(request: string): string {
  const key = /sec-websocket-key: (\S+)/i.exec(request)?.[1];
  const accept = createHash("sha1").update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest("base64");
  return `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`;
}

const ZMTP = Buffer.concat([
  Buffer.from("\xff\0\0\0\0\0\0\0\0\x7f\x03\0NULL".padEnd(64, "\0"), "latin1"),
  Buffer.from("\x04\x19\x05READY\x0bSocket-Type\0\0\0\x03REP", "latin1"),
]);

export async function flood(wire: WireName, inParts: boolean) {
  let sentMb = 0;
  const pour = async (out: Writable, head: Buffer | string, before: Buffer | string, after = "") => {
    out.on("error", () => {}).write(head);
    while (sentMb < 1024 && !out.destroyed) {
      sentMb++;
      const part = inParts ? Buffer.concat([Buffer.from(before), FILL, Buffer.from(after)]) : FILL;
      if (await new Promise((resolve) => out.write(part, resolve))) return;
    }
  };
  const speak = async (socket: Socket) => {
    const [request] = await once(socket, "data");
    if (wire === "openpi") {
      socket.write(upgrade(String(request)));
      return pour(socket, inParts ? Buffer.from([2, 0]) : sized([0x82, 127], GB), sized([0, 127], MB));
    }
    if (wire === "openvla") {
      const header = inParts ? "Transfer-Encoding: chunked" : `Content-Length: ${GB}`;
      return pour(socket, `HTTP/1.1 200 OK\r\n${header}\r\n\r\n`, "100000\r\n", "\r\n");
    }
    socket.write(ZMTP);
    for (let heard = ""; !heard.includes("endpoint"); ) heard += (await once(socket, "data"))[0];
    return pour(socket, inParts ? Buffer.from([1, 0]) : sized([1, 0, 2], GB), sized([3], MB));
  };
  const server =
    wire === "lerobot"
      ? createHttp2Server().on("stream", (stream) => {
          stream.respond({ ":status": 200, "content-type": "application/grpc" });
          void pour(stream, grpcHead(inParts ? 0 : GB), grpcHead(MB));
        })
      : createServer((socket) => void speak(socket.on("error", () => {})).catch(() => {}));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `${wire === "openpi" ? "ws" : wire}://127.0.0.1:${(server.address() as Loose).port}`;
  return { url, sentMb: () => sentMb, close: async () => void server.close() };
}
