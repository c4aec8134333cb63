import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished, vi } from "vitest";
import { start } from "../../cli/reins.ts";

export const PATIENCE = { timeout: 60_000, interval: 50 };
export const STRETCH = "/api/stretch?fromMs=0&toMs=3000&buckets=2000&joint=0";

/** Unlike `fetch`, this sends any header, and the path as it is. */
export async function ask(url: string, path: string, { method = "GET", headers = {} } = {}) {
  const [response] = await once(request(url, { path, method, headers, agent: false }).end(), "response");
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export const answer = async (url: string, path: string) => JSON.parse((await ask(url, path)).body);

export const untilStatus = (url: string, holds: (status) => boolean) =>
  vi.waitUntil(async () => {
    const status = await answer(url, "/api/status");
    return holds(status) && status;
  }, PATIENCE);

/** Asks, and never reads. */
export async function stall(url: string, path: string, times = 1, atEnd = onTestFinished) {
  const { hostname, host, port } = new URL(url);
  const socket = connect(Number(port), hostname).on("error", () => undefined);
  atEnd(() => void socket.destroy());
  await once(socket, "connect");
  socket.pause().write(`GET ${path} HTTP/1.1\r\nHost: ${host}\r\n\r\n`.repeat(times));
  return socket;
}

/** Starts a command, and waits for its console's address. A concurrent test gives its own `atEnd`. */
export async function served(args: string[], env = {}, atEnd = onTestFinished) {
  const started = start("src/cli/main.js", args, env);
  atEnd(() => void started.child.kill("SIGKILL"));
  const printed = (pattern: RegExp) =>
    vi.waitUntil(() => pattern.exec(started.output.stdout + started.output.stderr)?.[0], PATIENCE);
  return { ...started, printed, url: await printed(/http:\/\/127\.0\.0\.1:\d+\//) };
}
