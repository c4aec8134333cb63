import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { InputError, messageOf } from "../../errors.ts";
import { type Door, listen } from "../../listening.ts";
import { admit, doorAt } from "./admit.ts";
import { Refused } from "./refused.ts";
import { json, reply } from "./reply.ts";
import type { Site } from "./site.ts";

/** Each holds one reply at most. A browser opens six. */
const MAX_CONNECTIONS = 64;
/** A client that neither asks nor reads for this long is dropped. */
const STALL_MS = 10_000;
/** Replies that are being worked on or waited for, also for clients that have left. */
const MAX_UNANSWERED = 256;

function statusOf(error: unknown): number {
  if (error instanceof Refused) return error.status;
  return error instanceof InputError ? 400 : 500;
}

/** Resolves to `HOST:PORT`. */
export function serveSite(site: Site, port: number): Promise<string> {
  const door: Door = doorAt(port);
  let unanswered = 0;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { socket } = request;
    // The wait for a story to be played is not the client's stall.
    socket.setTimeout(0);
    try {
      if (++unanswered > MAX_UNANSWERED) throw new Refused(503, "Too many requests wait. Try again later.");
      reply(response, 200, await site.contentAt(admit(request, door), () => socket.destroyed));
    } catch (error) {
      reply(response, statusOf(error), json({ error: messageOf(error) }));
    } finally {
      unanswered--;
      socket.setTimeout(STALL_MS);
    }
  }

  const server = createServer(
    { requestTimeout: STALL_MS, connectionsCheckingInterval: STALL_MS / 2 },
    (request, response) => {
      // A response has no socket while an earlier one is unsent. No browser asks ahead like that.
      if (response.socket) void answer(request, response);
      else request.socket.destroy();
    },
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = STALL_MS;
  return listen(server, door);
}
