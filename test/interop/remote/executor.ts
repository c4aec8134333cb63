import { once } from "node:events";
import { pack, unpack } from "msgpackr";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

export const DEVICE = "bench arm on /dev/ttyTEST";

/**
 * An executor with no checks of its own, written from the protocol's page: it waits for each answer, goes where it is sent, and keeps
 * all that it hears. `spoil` may change each state.
 */
export async function obedientExecutor(
  cell,
  { hello = {}, q = cell.robot.home, periodMs = 1000 / cell.robot.rateHz, token } = {},
) {
  const server = new WebSocketServer({
    host: "127.0.0.1",
    port: 0,
    verifyClient: ({ req }) => !token || req.headers.authorization === `Bearer ${token}`,
  });
  const executor = {
    heard: [],
    q,
    spoil: (_state) => ({}),
    silent: false,
    /** It drops the next command as late, and plays this many rows of the stop. */
    lateSteps: 0,
    stop: [],
    socket: null,
    url: "",
    commands: () => executor.heard.filter(({ type }) => type === "command"),
  };
  const encode = (message) =>
    pack(new Map(Object.entries(message).map(([key, value]) => [key, mapped(value)])));
  const mapped = (value) =>
    Array.isArray(value)
      ? value.map(mapped)
      : value?.constructor === Object
        ? new Map(Object.entries(value).map(([key, inner]) => [key, mapped(inner)]))
        : value;
  const every = (socket, ms, call) => {
    const timer = setInterval(call, ms);
    socket.on("close", () => clearInterval(timer));
  };

  function sendFrames(socket) {
    let shade = 0;
    const picture = { type: "frame", camera: "front", width: 2, height: 2, channels: "rgb", ageMs: 1 };
    every(socket, 30, () => socket.send(encode({ ...picture, data: Buffer.alloc(12, ++shade) })));
  }

  function control(socket) {
    const state = { type: "state", step: -1, ageMs: 0, stop: false, taken: -1, stopSteps: 0 };
    const report = { lease: null, epoch: hello.epoch ?? 0, mode: "position", fault: null };
    let isAnswered = true;
    const sendState = () => {
      if (executor.silent || !isAnswered) return;
      isAnswered = false;
      state.step++;
      socket.send(encode({ ...state, q: executor.q, report, ...executor.spoil(state) }));
    };
    executor.socket = socket;
    socket.on("message", (bytes) => {
      const message = unpack(bytes);
      executor.heard.push(message);
      isAnswered = true;
      if (message.type === "start") every(socket, periodMs, sendState);
      if (message.type !== "command") return;
      const { sent, cycle, lease, offer, stop } = message;
      state.stopSteps = executor.lateSteps;
      executor.lateSteps = 0;
      if (state.stopSteps > 0) {
        executor.q = executor.stop.slice((state.stopSteps - 1) * sent.length, state.stopSteps * sent.length);
        return;
      }
      if (stop) executor.stop = [...new Float64Array(new Uint8Array(stop).buffer)];
      executor.q = sent;
      state.taken = cycle;
      if (lease === null)
        Object.assign(report, offer ? { lease: offer.id, epoch: offer.epoch, mode: offer.mode } : { lease });
    });
    socket.send(
      encode({
        ...{ type: "hello", version: 1, resource: "arm", device: DEVICE, robotEpoch: "boot-1", epoch: 0 },
        ...{
          simulated: true,
          lockstep: false,
          commands: ["position"],
          hasWrench: false,
          cameras: [],
          unchecked: [],
        },
        joints: cell.limits.joints.map((name) => ({ name, unit: "rad" })),
        ...hello,
      }),
    );
  }

  server.on("connection", (socket, { url }) => (url === "/frames" ? sendFrames(socket) : control(socket)));
  await once(server, "listening");
  onTestFinished(() => {
    for (const client of server.clients) client.terminate();
    server.close();
  });
  executor.url = `bridge://127.0.0.1:${server.address().port}`;
  return executor;
}
