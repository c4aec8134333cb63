import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { opened, socketTo } from "../../src/remote/dial.ts";

const MIB = 2 ** 20;

/** The head of a binary frame, without its body. */
function headOf(length) {
  const head = Buffer.from([0x82, 127, 0, 0, 0, 0, 0, 0, 0, 0]);
  head.writeUInt32BE(length, 6);
  return head;
}

it.each([
  ["/control", MIB],
  ["/states", MIB],
  ["/frames", 64 * MIB],
] as const)(
  "takes a message at the limit on %s, and refuses a longer one by its head",
  async (path, limit) => {
    const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
    onTestFinished(() => server.close());
    await once(server, "listening");
    const url = `bridge://127.0.0.1:${server.address().port}`;
    const socket = socketTo(url, path);
    onTestFinished(() => socket.terminate());
    const [[executor, request]] = await Promise.all([once(server, "connection"), opened(socket, url)]);

    executor.send(Buffer.alloc(limit));
    expect((await once(socket, "message"))[0].length).toBe(limit);
    request.socket.write(headOf(limit + 1));
    expect((await once(socket, "error"))[0].code).toBe("WS_ERR_UNSUPPORTED_MESSAGE_LENGTH");
  },
);
