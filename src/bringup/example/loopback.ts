import type { IncomingMessage, Server } from "node:http";
import { type Door, listen, type Refusal, refusalOf } from "../../listening.ts";

/** The example's servers take no token, so they never leave loopback. */
const DOOR: Door = { host: "127.0.0.1", port: 0, tokenVariable: "" };

export function listenOnLoopback(server: Server, port: number): Promise<string> {
  return listen(server, { ...DOOR, port });
}

export function refusalOnLoopback({ headers }: IncomingMessage): Refusal | null {
  return refusalOf(headers, DOOR);
}
