import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pack, unpack } from "msgpackr";
import { expect, onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";

export const HERE = import.meta.dirname;
export const ROOT = join(HERE, "../../..");
export const PYTHON = join(ROOT, ".venv/bin/python");
export const DEVICE = "mock arm on bus 3";
export const JOINTS = ["waist", "shoulder", "elbow", "wrist_roll", "wrist_pitch", "flange_roll"];
export const HOME = [0, -0.2, -0.1, 0, 1, 0];

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });

/** A process that ends with the test. `lines` has what it printed, parsed where it is JSON. */
export function launch(command, args, env = {}) {
  const child = spawn(command, args, { cwd: HERE, env: { ...process.env, REINS_BRIDGE_TOKEN: "", ...env } });
  const made = { child, lines: [], stderr: "", ended: once(child, "close").then(([code]) => code) };
  createInterface(child.stdout).on("line", (text) =>
    made.lines.push(text[0] === "{" ? JSON.parse(text) : { text }),
  );
  child.stderr.on("data", (text) => {
    made.stderr += text;
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return made;
}

export async function startBridge(flags = [], { backend = "Hardware", env = {} } = {}) {
  const made = launch(PYTHON, ["-m", "reins_bridge", `mock_arm:${backend}`, "--port", "0", ...flags], env);
  const greeting = () => made.lines.find(({ text }) => text?.startsWith("listening on "));
  await eventually(() => expect(greeting(), made.stderr).toBeDefined());
  const url = greeting().text.split(" ").at(-1);
  const writes = () => made.lines.filter(({ q }) => q);
  return Object.assign(made, {
    url,
    writes,
    calls: () => made.lines.flatMap(({ call }) => call ?? []),
    breaches: () => writes().filter(({ broke }) => broke.length > 0),
    moves: () => writes().filter(({ q }, at, all) => `${q}` !== `${all[at - 1]?.q ?? HOME}`),
    async order(order) {
      const from = made.lines.length;
      made.child.stdin.write(`${order}\n`);
      await eventually(() => expect(made.lines.slice(from).some((line) => line.order === order)).toBe(true));
    },
  });
}

/** A WebSocket to the bridge, or the HTTP status that refused it. */
export function dial(url, { path = "/control", protocol = "reins.executor.1", ...options } = {}) {
  const socket = new WebSocket(url.replace("bridge:", "ws:") + path, protocol, options);
  const heard = [];
  socket.on("message", (bytes) => heard.push(unpack(bytes)));
  onTestFinished(() => socket.terminate());
  const closed = new Promise((resolve) => socket.on("close", resolve));
  const send = (message) => socket.send(pack(message));
  return new Promise((resolve) => {
    socket.on("open", () => resolve({ socket, heard, closed, send }));
    socket.on("error", ({ message }) => resolve(Number(/\d{3}$/.exec(message)?.[0])));
  });
}

export const START = {
  type: "start",
  joints: JOINTS,
  kind: "position",
  rateHz: 50,
  leaseTtlMs: 5000,
  maxLateMs: 5000,
};

/** Plays a runtime by hand. `answer` gives the state that follows. */
export async function byHand(url, start = {}) {
  const peer = await dial(url);
  const next = async () => {
    await eventually(() => expect(peer.heard).not.toEqual([]));
    return peer.heard.splice(0).at(-1);
  };
  const hello = await next();
  peer.send({ ...START, ...start });
  let state = await next();
  const answer = async (command) => {
    peer.send({ type: "command", step: state.step, cycle: state.step, lease: null, epoch: 0, ...command });
    state = await next();
    return state;
  };
  return { ...peer, hello, answer };
}

/** Passes TCP on until it is cut. Then it says nothing, as a pulled cable does. */
export async function relayTo(url) {
  const sockets = [];
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: Number(new URL(url).port), host: "127.0.0.1", noDelay: true });
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.on("error", () => undefined));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: `bridge://127.0.0.1:${server.address().port}`,
    cut: () => sockets.map((socket) => socket.unpipe().pause()),
  };
}
