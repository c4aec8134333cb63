import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingHttpHeaders, Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { InputError, messageOf } from "./errors.ts";

// The one rule for listening sockets: loopback by default, and a token anywhere else.

const LOOPBACK = /^(::1|(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?)$/i;

export interface Door {
  readonly host: string;
  readonly port: number;
  readonly token?: string;
  /** The environment variable that gives the token, for messages. */
  readonly tokenVariable: string;
  /** Whether pages that this very server sent may come in. No other page ever does. */
  readonly servesPages?: boolean;
}

export type Refusal = readonly [status: number, message: string];

/** Resolves to `HOST:PORT`, with the port that was taken. */
export async function listen(server: Server, { host, port, token, tokenVariable }: Door): Promise<string> {
  if (!token && !LOOPBACK.test(host))
    throw new InputError(
      `The host "${host}" can be reached from other machines. Set ${tokenVariable} to the same secret on both sides.`,
    );
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new InputError(
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Change the host or the port.`,
    );
  }
  return `${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

/** Digests have one length, so the time taken tells nothing of the secret. */
function isSameSecret(given: string, wanted: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(wanted));
}

/** Why a request may not come in, or null. */
export function refusalOf(
  { origin, host = "", authorization = "" }: IncomingHttpHeaders,
  door: Door,
): Refusal | null {
  if (origin !== undefined && !(door.servesPages && origin === `http://${host}`))
    return [403, "Other web pages are not served."];
  // A page can have a name of its own resolve to loopback, and the request then shows that name.
  if (!door.token) return LOOPBACK.test(host) ? null : [403, "The host is not a loopback name."];
  return isSameSecret(authorization, `Bearer ${door.token}`)
    ? null
    : [401, `Set ${door.tokenVariable} to this server's token.`];
}
