import { once } from "node:events";
import { WebSocket } from "ws";
import { InputError, messageOf } from "../errors.ts";
import { DEFAULT_PORT, MAX_BYTES, SUBPROTOCOL, TOKEN_VARIABLE } from "./messages.ts";

const HANDSHAKE_TIMEOUT_MS = 5000;

const REFUSALS: Readonly<Record<string, string>> = {
  400: "it speaks another version of the protocol. Install the same release on both sides",
  401: `it wants another token. Set ${TOKEN_VARIABLE} to the same value on both sides`,
  403: `without a token it answers only to a loopback name. Use 127.0.0.1, or set ${TOKEN_VARIABLE} on both sides`,
  409: "another runtime is connected to it. End that one first",
};

/** `bridge://HOST:PORT`. The text that was given is never repeated, since it may hold a secret. */
export function executorUrl(given: string): string {
  const url = URL.parse(given);
  if (url?.protocol !== "bridge:" || url.hostname === "")
    throw new InputError(
      `The robot's URL is not a bridge's. Give one like bridge://127.0.0.1:${DEFAULT_PORT}.`,
    );
  if (url.username || url.password || url.search || url.hash || url.pathname.length > 1)
    throw new InputError(`The robot's URL takes only a host and a port. A token goes in ${TOKEN_VARIABLE}.`);
  return `bridge://${url.hostname}:${url.port || DEFAULT_PORT}`;
}

function token(): string | undefined {
  const value = process.env[TOKEN_VARIABLE]?.trim() || undefined;
  if (value === undefined || !/[^ -~]/.test(value)) return value;
  throw new InputError(`${TOKEN_VARIABLE} holds more than printable ASCII. Set it to the token alone.`);
}

/** An executor's own words, which may repeat what it was sent. */
export function withoutToken(text: string): string {
  const secret = token();
  return secret ? text.replaceAll(secret, "[token]") : text;
}

export function socketTo(url: string, path: keyof typeof MAX_BYTES): WebSocket {
  const secret = token();
  return new WebSocket(`${url.replace("bridge:", "ws:")}${path}`, SUBPROTOCOL, {
    headers: secret ? { Authorization: `Bearer ${secret}` } : {},
    perMessageDeflate: false,
    maxPayload: MAX_BYTES[path],
    handshakeTimeout: HANDSHAKE_TIMEOUT_MS,
  });
}

export async function opened(socket: WebSocket, url: string): Promise<void> {
  try {
    await once(socket, "open");
  } catch (error) {
    const cause = messageOf(error);
    const refusal = REFUSALS[/server response: (\d+)/.exec(cause)?.[1] ?? ""];
    const unreached = `no executor answers (${cause}). Start \`reins-bridge\` or \`reins serve\` there`;
    throw new InputError(`${url}: ${refusal ?? unreached}.`);
  }
}
