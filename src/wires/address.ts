import { isIPv4 } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import type { Cell } from "../../actors/cell/cell.ts";
import { InputError } from "../errors.ts";

export interface Peer {
  readonly defaultPort: number;
  /** Where the server takes an API key: the variable that holds it, unless the cell names another. */
  readonly keyVariable?: string;
  /** Whether the wire is HTTP, and so can carry a URL's user and password. */
  readonly http?: boolean;
}

export interface Address {
  /** Without user and password. Its path and query may still hold a secret. */
  readonly url: URL;
  /** Scheme, host and port: safe to show and to record. */
  readonly label: string;
  readonly host: string;
  readonly port: number;
  readonly apiKey: string | undefined;
  /** The URL's user and password, as HTTP headers. */
  readonly login: Readonly<Record<string, string>>;
  /** What must not be repeated, even if the server says it. */
  readonly secrets: readonly string[];
  readonly maxReplyBytes: number;
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIPv4(host) && host.startsWith("127."));
}

function apiKeyFor({ keyVariable }: Peer, { apiKeyEnv }: Cell["policy"]): string | undefined {
  if (keyVariable === undefined) return undefined;
  const variable = apiKeyEnv ?? keyVariable;
  const key = process.env[variable]?.trim() || undefined;
  if (key === undefined && apiKeyEnv !== undefined)
    throw new InputError(
      "policy.apiKeyEnv names a variable that is not set. Set it to the server's API key.",
    );
  if (key !== undefined && /[^ -~]/.test(key))
    throw new InputError(`${variable} holds more than printable ASCII. Set it to the API key alone.`);
  return key;
}

/** The secret values of a URL's query, as typed and as decoded. */
export function tokensIn({ search }: URL): string[] {
  const pairs = [...search.matchAll(/[?&]([^=&]+)=([^&]+)/g)];
  return pairs
    .filter(([, name]) => name !== "unnormKey" && /key|token|secret|pass|auth|sig/i.test(name))
    .flatMap(([, , value]) => [value, percentDecode(value), percentDecode(value.replaceAll("+", " "))]);
}

export function addressOf(given: URL, peer: Peer, { policy }: Cell): Address {
  const url = new URL(given);
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || peer.defaultPort);
  const label = `${url.protocol}//${url.hostname}:${port}`;
  const [user, password] = [url.username, url.password].map((part) => percentDecode(part));
  const basic = user || password ? Buffer.from(`${user}:${password}`).toString("base64") : undefined;
  const apiKey = apiKeyFor(peer, policy);
  if (basic && !peer.http)
    throw new InputError(`${label}: this server takes no user or password. Take them out of the URL.`);
  if ((apiKey ?? basic) && url.protocol !== "wss:" && !isLoopback(host) && !policy.allowClearKey) {
    throw new InputError(
      `${label}: the ${apiKey ? "API key" : "password"} would cross the network unencrypted. Use wss:// or a tunnel to localhost, or set policy.allowClearKey in the cell.`,
    );
  }
  url.username = url.password = url.hash = "";
  const secrets = [apiKey, basic, password || user, given.password, ...tokensIn(url)];
  return {
    ...{ url, label, host, port, apiKey },
    login: basic ? { Authorization: `Basic ${basic}` } : {},
    secrets: secrets.filter((secret): secret is string => Boolean(secret)),
    maxReplyBytes: Math.ceil(policy.maxReplyMb * 2 ** 20),
  };
}
