import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join, relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { audit, loadCell, replay, serveRobot, simulate } from "../../dist/src/index.js";
import { decodeFromExecutor, encode, SUBPROTOCOL } from "../../dist/src/remote/messages.js";
import { StrictRobot } from "../charts/strict-robot.ts";
import { DIST, scratch, start } from "../cli/reins.ts";
import { limitBreaches } from "../stories/promises.ts";

vi.setConfig({ testTimeout: 60_000 });

const TTL_MS = 800;
const overrides = { robot: { rateHz: 100, leaseTtlMs: TTL_MS, maxLateMs: 20 } };
const cell = await loadCell("follow", { overrides });
const until = (holds) => vi.waitUntil(holds, { timeout: 30_000, interval: 5 });

let runs = 0;
const HOST = join(scratch, "serve-host.mjs");
writeFileSync(
  HOST,
  `import { createRuntime, loadCell, robotAt } from ${JSON.stringify(join(DIST, "src/index.js"))};
const [url, record, durationS, overrides] = process.argv.slice(2);
const cell = await loadCell("follow", { overrides: JSON.parse(overrides) });
const policy = ({ q }) => Array.from({ length: 45 }, (_, at) => q.with(0, q[0] + (0.3 * (at + 1)) / 30));
const runtime = await createRuntime({ cell, robot: await robotAt(url, cell), policy, record });
console.log(JSON.stringify(await runtime.run({ durationS: Number(durationS) })));`,
);

function spawned(script, args) {
  const process = start(script, args);
  onTestFinished(() => void process.child.kill("SIGKILL"));
  return process;
}

/** A runtime in a process of its own, whose policy keeps turning the waist. */
function runtimeAt(url, durationS) {
  const record = join(scratch, `served-${runs++}`);
  const { child, ended } = spawned(relative(DIST, HOST), [url, record, durationS, JSON.stringify(overrides)]);
  const summary = async () => {
    const { stdout, stderr } = await ended;
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  };
  return { child, record, summary };
}

async function served(robot = null, options = {}) {
  const writes = [];
  const onWrite = (position) => writes.push({ position, atMs: performance.now() });
  const server = await serveRobot(robot ?? (await simulate(cell)), { cell, port: 0, onWrite, ...options });
  onTestFinished(() => server.close());
  const waist = (back) => writes.at(back)?.position[0];
  return {
    ...server,
    writes,
    moving: () => until(() => waist(-1) - waist(-2) > 0.002),
    resting: () => until(() => waist(-1) === waist(-4)),
    lastMoveMs: () => writes.findLast(({ position }) => position[0] !== waist(-1)).atMs,
    breaches: () => [
      ...limitBreaches(
        cell,
        writes.map(({ position }) => position),
        writes[0].position,
      ),
    ],
  };
}

async function expectSound(record) {
  expect(Object.values((await audit(record)).promises).flatMap(({ first }) => first ?? [])).toEqual([]);
  expect(await replay(record)).toMatchObject({ matches: true });
}

/** A relay that can go silent without closing either side. */
async function relayTo(url) {
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.setNoDelay().on("error", () => undefined));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return {
    url: `bridge://127.0.0.1:${server.address().port}`,
    cut: () => sockets.map((socket) => socket.unpipe()),
  };
}

describe("with its runtime in mid-motion", () => {
  /** Braking from 0.3 rad/s takes 50 ms. The rest is for a busy machine. */
  const BRAKING_MS = 500;

  it("and killed, it stops, sleeps, and then serves the next from there in a higher epoch", async () => {
    const robot = await served();
    const { child } = runtimeAt(robot.url, 30);
    await robot.moving();
    child.kill("SIGKILL");
    const killedMs = performance.now();
    await robot.resting();
    expect(robot.lastMoveMs() - killedMs).toBeLessThan(BRAKING_MS);
    const peer = await greeted(robot.url);
    const { length } = robot.writes;
    expect(peer.hello).toMatchObject({ epoch: 1, holding: { waist: robot.writes.at(-1).position[0] } });
    await peer.leave();
    await sleep(200);
    expect(robot.writes).toHaveLength(length);
    const next = runtimeAt(robot.url, 1.5);
    expect(await next.summary()).toMatchObject({ outcome: "running" });
    expect(robot.writes.at(-1).position[0]).toBeGreaterThan(peer.hello.holding.waist + 0.05);
    expect((await greeted(robot.url)).hello.epoch).toBe(2);
    expect(robot.breaches()).toEqual([]);
    await expectSound(next.record);
  });

  it("and frozen, it stops, and the runtime wakes to a dead lease", async () => {
    const robot = await served();
    const { child, summary, record } = runtimeAt(robot.url, 30);
    await robot.moving();
    child.kill("SIGSTOP");
    const frozenMs = performance.now();
    await robot.resting();
    child.kill("SIGCONT");
    expect(await summary()).toMatchObject({ outcome: "failed", reasons: { LEASE_EXPIRED: 1 } });
    expect(robot.lastMoveMs() - frozenMs).toBeLessThan(TTL_MS + BRAKING_MS);
    expect(robot.breaches()).toEqual([]);
    await expectSound(record);
  });

  it("and cut off, it stops, and so does the runtime", async () => {
    const robot = await served();
    const relay = await relayTo(robot.url);
    const { summary } = runtimeAt(relay.url, 30);
    await robot.moving();
    relay.cut();
    const cutMs = performance.now();
    expect(await summary()).toMatchObject({ outcome: "failed", cause: { code: "STALE_STATE" } });
    await robot.resting();
    expect(robot.lastMoveMs() - cutMs).toBeLessThan(TTL_MS + BRAKING_MS);
    expect(robot.breaches()).toEqual([]);
  });

  it.each([
    ["a simulator waits", true],
    ["a robot that cannot wait brakes", false],
  ])("and frozen for less than the lease lives, %s, and then goes on", async (_, waits) => {
    const ideal = new StrictRobot(cell);
    const robot = await served(ideal);
    // Its greeting is made by now, so the runtime needs no card, and only the executor's deadline changes.
    ideal.simulated = waits;
    const { child, summary, record } = runtimeAt(robot.url, 2);
    await robot.moving();
    child.kill("SIGSTOP");
    await (waits ? sleep(150) : robot.resting());
    const frozenAt = robot.writes.length - 1;
    child.kill("SIGCONT");
    const { outcome, reasons } = await summary();
    expect([outcome, reasons.COMMANDS_LATE > 0]).toEqual(["running", !waits]);
    const [waist, ...later] = robot.writes.slice(frozenAt).map(({ position }) => position[0]);
    expect(Math.min(...later)).toBeGreaterThan(waist - 1e-3);
    expect(later.at(-1)).toBeGreaterThan(waist + 0.1);
    expect(robot.breaches()).toEqual([]);
    await expectSound(record);
  });

  it("it brings the robot to rest before closing it", async () => {
    const strict = new StrictRobot(cell);
    const atClose = [];
    const robot = await served(Object.assign(strict, { close: () => void atClose.push(strict.atRest) }));
    const { summary } = runtimeAt(robot.url, 30);
    await robot.moving();
    await robot.close();
    expect([atClose, robot.breaches()]).toEqual([[true], []]);
    expect((await summary()).cause).toMatchObject({
      code: "DRIVER_FAILED",
      message: expect.stringMatching(/shut down/),
    });
  });
});

function dial(url, { path = "/control", protocol = SUBPROTOCOL, headers = {} } = {}) {
  const socket = new WebSocket(url.replace("bridge:", "ws:") + path, protocol, { headers });
  onTestFinished(() => socket.on("error", () => undefined).terminate());
  return socket;
}

const statusOf = (url, options) =>
  once(dial(url, options), "open").then(
    () => 101,
    (error) => Number(/\d{3}/.exec(error.message)[0]),
  );

async function greeted(url) {
  const socket = dial(url);
  const heard = [];
  socket.on("message", (bytes) => heard.push(decodeFromExecutor(bytes)));
  const closed = once(socket, "close");
  const next = async () => {
    await until(() => heard.length > 0);
    return heard.shift();
  };
  const leave = () => Promise.all([socket.close(), closed]);
  return {
    socket,
    hello: await next(),
    next,
    closed,
    leave,
    send: (message) => socket.send(encode(message)),
  };
}

const START = {
  type: "start",
  joints: cell.limits.joints,
  kind: "position",
  rateHz: 100,
  leaseTtlMs: 5000,
  maxLateMs: 20,
};

describe("its socket", () => {
  it("refuses web pages, foreign names, other protocols and a second runtime", async () => {
    const { url } = await served(new StrictRobot(cell));
    expect(await statusOf(url, { headers: { Origin: url.replace("bridge:", "http:") } })).toBe(403);
    expect(await statusOf(url, { headers: { Host: "localhost.example.com" } })).toBe(403);
    expect(await statusOf(url, { protocol: "reins.executor.2" })).toBe(400);
    expect(await statusOf(url, { path: "/other" })).toBe(404);
    for (const path of ["/control", "/frames"])
      expect([await statusOf(url, { path }), await statusOf(url, { path })]).toEqual([101, 409]);
  });

  it("wants its token, and will not listen beyond loopback without one", async () => {
    const { url } = await served(new StrictRobot(cell), { token: "secret" });
    const withToken = (token, more = {}) =>
      statusOf(url, { headers: { Authorization: `Bearer ${token}`, ...more } });
    expect([await statusOf(url), await withToken("secreT")]).toEqual([401, 401]);
    expect([await withToken("secret", { Origin: "null" }), await withToken("secret")]).toEqual([403, 101]);
    await expect(served(new StrictRobot(cell), { host: "0.0.0.0", token: "" })).rejects.toThrow(
      /REINS_BRIDGE_TOKEN/,
    );
    await expect(served(new StrictRobot(cell), { port: Number(new URL(url).port) })).rejects.toThrow(
      /Cannot listen/,
    );
  });

  const command = { type: "command", step: 0, cycle: 0, epoch: 0, sent: cell.robot.home };
  it.each([
    [[{ ...START, rateHz: 50 }], /50 Hz/],
    [[{ ...START, kind: "torque" }], /torque commands/],
    [[{ ...START, joints: ["waist"] }], /just these joints/],
    [[command], /out of turn/],
    [[START, { ...command, sent: [0] }], /6 joints/],
    [[START, { ...command, sent: cell.robot.home.with(0, Number.NaN) }], /`sent`/],
    [[START, { ...command, stop: new Uint8Array(7) }], /`stop`/],
  ])("says what is wrong, closes, and serves the next: %#", async (messages, problem) => {
    const robot = await served(new StrictRobot(cell));
    const peer = await greeted(robot.url);
    let reply = null;
    for (const message of messages) {
      peer.send(message);
      reply = await peer.next();
    }
    expect(reply.message).toMatch(problem);
    await peer.closed;
    expect([(await greeted(robot.url)).hello.holding, robot.writes]).toEqual([null, []]);
  });
});

it("gives hardware nothing before a lease, and goes on sending states when no answer comes", async () => {
  const robot = await served(Object.assign(new StrictRobot(cell), { simulated: false }));
  const peer = await greeted(robot.url);
  const reversed = cell.limits.joints.toReversed();
  peer.send({ ...START, joints: reversed });
  expect([peer.hello.simulated, (await peer.next()).q]).toEqual([false, cell.robot.home.toReversed()]);
  await peer.next();
  const offer = { id: "late", epoch: 1, mode: "position" };
  peer.send({ type: "command", step: 0, cycle: 0, epoch: 0, offer, sent: cell.robot.home.toReversed() });
  await sleep(100);
  await peer.leave();
  expect([(await greeted(robot.url)).hello.epoch, robot.writes]).toEqual([0, []]);
});

it("passes on a simulator's wrench and sightings, and resets its scene", async () => {
  const insert = await loadCell("insert");
  const simulator = await simulate(insert);
  const resetScene = vi.spyOn(simulator, "resetScene");
  const peer = await greeted((await served(simulator, { cell: insert })).url);
  peer.send({ ...START, joints: insert.limits.joints, rateHz: insert.robot.rateHz });
  const { wrench, trueWrench, sightings } = await peer.next();
  expect([peer.hello.hasWrench, wrench.length, trueWrench.length]).toEqual([true, 6, 6]);
  expect(sightings.map(({ part }) => part)).toContain("peg");
  peer.send({ type: "reset", episode: 3 });
  expect([await peer.next(), resetScene.mock.calls]).toEqual([{ type: "resetDone" }, [[3]]]);
});

it("`reins serve` is driven by `reins run`, and ends at SIGTERM", async () => {
  const server = spawned("src/cli/main.js", ["serve", "follow", "--port", "0"]);
  const [, url] = await until(() =>
    /^listening on (bridge:\/\/127\.0\.0\.1:\d+)\n$/.exec(server.output.stdout),
  );
  const run = spawned("src/cli/main.js", ["run", "follow", "--robot", url, "--duration", "1", "--json"]);
  expect(JSON.parse((await run.ended).stdout)).toMatchObject({ outcome: "running", cause: null });
  server.child.kill("SIGTERM");
  expect(await server.ended).toMatchObject({ code: 0, stderr: "" });
});
