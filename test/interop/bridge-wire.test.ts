import { cpSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  byHand,
  DEVICE,
  dial,
  eventually,
  HOME,
  launch,
  PYTHON,
  ROOT,
  START,
  startBridge,
} from "./bridge/rig.ts";

const offer = (epoch, sent = HOME) => ({ sent, offer: { id: `lease ${epoch}`, epoch, mode: "position" } });
const waistAt = (rad) => HOME.with(0, rad);
const rows = (...rads) => Buffer.from(Float64Array.from(rads.flatMap(waistAt)).buffer);

test("refuses a web page, a foreign host name, another protocol and a second runtime", async () => {
  const { url } = await startBridge();
  for (const path of ["/control", "/frames"]) {
    expect(await dial(url, { path, origin: "http://localhost" })).toBe(403);
    expect(await dial(url, { path, headers: { Host: "localhost.example.com" } })).toBe(403);
    expect(await dial(url, { path, protocol: "reins.executor.2" })).toBe(400);
    const both = await Promise.all([dial(url, { path }), dial(url, { path })]);
    expect(both.filter((peer) => peer === 409)).toHaveLength(1);
    both.find((peer) => peer !== 409).socket.close();
    await eventually(async () => expect(await dial(url, { path })).toHaveProperty("socket"));
  }
});

test("asks for its token, and never prints it", async () => {
  const bridge = await startBridge([], { env: { REINS_BRIDGE_TOKEN: "open-sesame" } });
  const bearing = (token) => ({ headers: { Authorization: `Bearer ${token}` } });
  for (const path of ["/control", "/frames"]) {
    for (const options of [{}, bearing("open"), bearing("open-sesamé")])
      expect(await dial(bridge.url, { path, ...options })).toBe(401);
    expect(await dial(bridge.url, { path, ...bearing("open-sesame"), origin: "null" })).toBe(403);
    expect(await dial(bridge.url, { path, ...bearing("open-sesame") })).toHaveProperty("socket");
  }
  expect(JSON.stringify([bridge.lines, bridge.stderr])).not.toContain("sesam");
});

test.each([
  [["mock_arm:Hardware", "--host", "0.0.0.0", "--port", "0"], /Set REINS_BRIDGE_TOKEN/],
  [["mock_arm:Hardware", "--port", "70000"], /Change --host or --port/],
  [["mock_arm:Hardware", "--port", "0", "--simulated"], /unrecognized/],
  [["mock_arm:Nothing", "--port", "0"], /not a subclass/],
  [["no_such_module:Arm", "--port", "0"], /cannot be loaded.*module's folder/],
  [["mock_arm.py:Hardware", "--port", "0"], /Leave out the \.py/],
  [["--prot", "1", "mock_arm:Hardware", "--port", "0"], /before any flag/],
  [["mistaken_arms:Degrees", "--port", "0"], /joint "waist" has the unit "degrees". Use rad, deg/],
  [["mistaken_arms:Undescribed", "--port", "0"], /Return a Description/],
  [["lerobt", "--port", "0"], /Choose lerobot/],
])("refuses %j before it serves", async (args, words) => {
  const made = launch(PYTHON, ["-m", "reins_bridge", ...args]);
  expect(await made.ended).toBe(2);
  expect(made.stderr).toMatch(words);
  expect(made.stderr).not.toContain("Traceback");
  expect(made.lines).toEqual([]);
});

test("closes on a malformed or oversized message, writes nothing, and serves the next runtime", async () => {
  const bridge = await startBridge();
  for (const start of [{ joints: ["knee"] }, { joints: 3 }, { kind: "torque" }, { rateHz: 0 }]) {
    const peer = await dial(bridge.url);
    peer.send({ ...START, ...start });
    await peer.closed;
    expect(peer.heard.at(-1).message).toContain(`\`${Object.keys(start)[0]}\``);
  }
  const bad = [
    { sent: [0] },
    { sent: waistAt(Number.NaN) },
    { stop: Buffer.alloc(9) },
    { stop: rows(1 / 0) },
    { offer: 1 },
  ];
  for (const command of [...bad, { cycle: "1" }, { type: "reset", episode: 1 }]) {
    const peer = await byHand(bridge.url);
    expect(await peer.answer({ ...offer(1), ...command })).toMatchObject({ type: "error" });
    await peer.closed;
  }
  const peer = await dial(bridge.url);
  peer.socket.send(Buffer.alloc(2 ** 20 + 1));
  expect([1009, 1006]).toContain(await peer.closed);
  expect((await byHand(bridge.url)).hello).toMatchObject({ device: DEVICE, epoch: 0, holding: null });
  expect(bridge.writes()).toEqual([]);
});

test("plays the stop when a runtime leaves, and lets none that returns use its epoch", async () => {
  const bridge = await startBridge();
  const first = await byHand(bridge.url);
  await first.answer(offer(7));
  await first.answer({ lease: "lease 7", epoch: 7, sent: waistAt(0.001), stop: rows(0.002, 0.003) });
  first.socket.close();
  await first.closed;
  const second = await byHand(bridge.url);
  const held = waistAt(0.003);
  expect(second.hello).toMatchObject({ epoch: 7, holding: { waist: 0.003 } });
  expect((await second.answer(offer(7, held))).report.lease).toBeNull();
  const old = await second.answer({ lease: "lease 7", epoch: 7, sent: waistAt(0.004), stop: rows() });
  expect(old.report.fault.code).toBe("LEASE_VIOLATION");
  expect((await second.answer(offer(8, HOME))).report.lease).toBeNull();
  expect(bridge.writes().map(({ q }) => q[0])).toEqual([0, 0.001, 0.002, 0.003]);
  expect((await second.answer(offer(8, held))).report).toMatchObject({ lease: "lease 8", fault: null });
});

test("a peer that stops reading blocks nothing, and loses both its places", async () => {
  const bridge = await startBridge(["--camera"]);
  const frames = await dial(bridge.url, { path: "/frames" });
  await eventually(() => expect(frames.heard[0]).toMatchObject({ camera: "front", width: 640, height: 480 }));
  const peer = await byHand(bridge.url, { maxLateMs: 300 });
  await peer.answer(offer(1));
  peer.socket.pause();
  frames.socket.pause();
  await sleep(1000);
  const written = bridge.writes().length;
  await eventually(() => expect(bridge.writes().length).toBeGreaterThan(written + 1));
  for (const path of ["/control", "/frames"])
    await eventually(async () => expect(await dial(bridge.url, { path })).toHaveProperty("socket"));
});

test("a camera that throws is a fault that names the device", async () => {
  const bridge = await startBridge(["--camera"]);
  await bridge.order("throw frames");
  await dial(bridge.url, { path: "/frames" });
  await eventually(() => expect(bridge.stderr).toContain("the cable is out"));
  const state = await (await byHand(bridge.url)).answer(offer(1));
  expect(state.fault).toContain(`${DEVICE}: \`frames\` failed`);
  expect(bridge.writes()).toEqual([]);
});

test("installs with pip in a clean environment, with its types", async () => {
  const folder = mkdtempSync(join(tmpdir(), "reins-pip-"));
  cpSync(join(ROOT, "bridge"), join(folder, "bridge"), { recursive: true });
  const venv = join(folder, "venv");
  const steps = [
    [PYTHON, "-m", "venv", "--without-pip", venv],
    [
      PYTHON,
      "-m",
      "pip",
      "--python",
      join(venv, "bin/python"),
      "install",
      "--no-compile",
      join(folder, "bridge"),
    ],
  ];
  for (const [command, ...args] of steps) {
    const step = launch(command, args);
    expect(await step.ended, step.stderr).toBe(0);
  }
  expect(readdirSync(venv, { recursive: true }).some((file) => file.endsWith("reins_bridge/py.typed"))).toBe(
    true,
  );
  const bridge = launch(join(venv, "bin/reins-bridge"), ["mock_arm:Hardware", "--port", "0"]);
  await eventually(() => expect(bridge.lines.at(-1)?.text, bridge.stderr).toMatch(/^listening on bridge:/));
});

test.each([
  ["leases.json", "play_vectors.py"],
  ["base.json", "play_base_vectors.py"],
])("keeps the vectors of %s", async (name, player) => {
  const file = join(ROOT, "bridge/vectors", name);
  const played = launch(PYTHON, [player, file]);
  expect(await played.ended, played.stderr).toBe(0);
  const { cases } = JSON.parse(readFileSync(file, "utf8"));
  expect(played.lines).toHaveLength(cases.length);
  for (const [at, wanted] of cases.entries()) expect.soft(played.lines[at], wanted.name).toEqual(wanted);
});
