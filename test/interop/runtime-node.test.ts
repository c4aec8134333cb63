import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { monotonicMs, runtimeProgram } from "../../dist/src/bringup/runtime-node/messages.js";
import { audit, bringUp, loadCell, readBringup, replay } from "../../dist/src/index.js";
import { auditInMemory, brokenIn, edit, newFolder, packetsOf, read } from "../audit/doctor.ts";
import { dial, eventually, HERE, HOME, PYTHON, ROOT } from "./bridge/rig.ts";

vi.setConfig({ testTimeout: 60_000 });

const supervision = { bringup: "b1", configGeneration: 1, robotEpoch: 4 };
const cell = await loadCell("follow");
const SERVE = [process.execPath, join(ROOT, "dist/src/cli/main.js"), "serve", "follow", "--port", "0"];
const bridge = (backend) => [PYTHON, "-m", "reins_bridge", `mock_arm:${backend}`, "--port", "0"];

/** A process with an evidence pipe. */
function reporting([command, ...args], ...channels) {
  const env = { ...process.env, REINS_EVIDENCE_FD: "3", REINS_ROBOT_EPOCH: "4", REINS_BRIDGE_TOKEN: "" };
  const child = spawn(command, args, {
    cwd: HERE,
    env,
    stdio: ["pipe", "ignore", "inherit", "pipe", ...channels],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const reports = [];
  createInterface(child.stdio[3]).on("line", (line) => reports.push(JSON.parse(line)));
  const shows = async (fields) => {
    await eventually(() => expect(reports.at(-1)).toMatchObject(fields));
    return reports.at(-1);
  };
  return { child, reports, shows, exited: once(child, "exit") };
}

async function supervised(changes = {}, command = SERVE) {
  const robot = reporting(command);
  const node = reporting([process.execPath, runtimeProgram()], "ipc");
  const [messages, record] = [[], join(newFolder(), "run")];
  node.child.on("message", (message) => messages.push(message));
  const { endpoint } = await robot.shows({ commandsEnabled: false });
  const send = (message) => node.child.send(message);
  send({
    ...{ type: "start", cell, supervision, robot: endpoint, policy: null, record },
    ...{ attended: true, reportEveryMs: 50, heldFor: null, ...changes },
  });
  const permit = (serial, forMs = 60_000) =>
    send({ type: "permit", permit: { ...supervision, serial }, expiresAtMs: monotonicMs() + forMs });
  const told = (type) => vi.waitUntil(() => messages.find((message) => message.type === type), 20_000);
  const resume = () => send({ type: "human", request: { action: "resume" } });
  return { ...node, robot, endpoint, messages, record, send, permit, told, resume };
}

async function expectNoLease({ robot }) {
  const from = robot.reports.length;
  await eventually(() => expect(robot.reports.length).toBeGreaterThan(from + 3));
  expect(robot.reports.slice(from).filter(({ commandsEnabled }) => commandsEnabled)).toEqual([]);
}

describe("the runtime node", () => {
  it("moves only under a permit, in a record that replays and that the audit holds to it", async () => {
    const node = await supervised();
    const evidence = await node.shows({ problem: null });
    expect(evidence).toMatchObject({
      ...{ authorityEpoch: 0, leaseHeld: false, safeControllerConnected: true, recorderWriting: true },
      ...{ robotEndpoint: node.endpoint, tickEpoch: node.robot.reports.at(-1).tickEpoch, robotEpoch: 4 },
    });
    expect(Math.abs(evidence.stepAtMs - monotonicMs())).toBeLessThan(20_000);
    await expectNoLease(node);
    node.permit(1);
    await node.robot.shows({ commandsEnabled: true });
    node.send({ type: "revoke", node: "eyes", why: "eyes exited." });
    expect(await node.told("held")).toEqual({ type: "held", authorityEpoch: 2 });
    await node.robot.shows({ commandsEnabled: false });
    node.permit(2);
    await expectNoLease(node);
    node.resume();
    await node.robot.shows({ commandsEnabled: true });
    node.permit(2, 200);
    await node.robot.shows({ commandsEnabled: false });
    node.send({ type: "end" });
    const { summary } = await node.told("done");
    expect(summary).toMatchObject({
      outcome: "held",
      cause: { code: "PERMIT_ENDED", subject: "supervisor" },
    });
    expect(node.messages.map(({ progress }) => progress?.reasons$)).toContainEqual(
      expect.objectContaining({ code: "PERMIT_ENDED", message: "eyes exited." }),
    );
    expect(node.messages.findLast(({ type }) => type === "charts").awaitsPerson).toBe(true);
    expect(await node.exited).toEqual([0, null]);
    expect((await replay(node.record)).matches).toBe(true);
    expect(brokenIn(await audit(node.record))).toEqual([]);

    const run = await read(node.record);
    const isGrant = ({ input }) => input.news?.kind === "granted";
    const withNews =
      (fields) =>
      ({ input }) => ({ input: { ...input, news: { ...input.news, ...fields } } });
    const forgeries = [
      ["P2", edit(run, "input", isGrant, null)],
      ["P2", edit(run, "input", isGrant, withNews({ forMs: 1 }))],
      ["P2", edit(run, "input", isGrant, withNews({ permit: { ...supervision, robotEpoch: 3, serial: 9 } }))],
      ["P6", edit(run, "input", ({ input }) => input.type === "human", null)],
    ];
    for (const [promise, forged] of forgeries)
      expect(brokenIn(await auditInMemory(forged))).toContain(promise);
  });

  it.each([
    ["its channel closes", (child) => child.disconnect()],
    ["it gets SIGTERM", (child) => child.kill("SIGTERM")],
  ])("stops the robot and seals its record when %s", async (_, cut) => {
    const node = await supervised({}, bridge("Simulated"));
    node.permit(1);
    await node.robot.shows({ commandsEnabled: true });
    cut(node.child);
    expect(await node.exited).toEqual([0, null]);
    await node.robot.shows({ commandsEnabled: false });
    expect(await audit(node.record)).toMatchObject({ passed: true, complete: true });
    expect(packetsOf(await read(node.record), "command").at(-1).lease).toBeNull();
  });

  it("waits for a person after an earlier runtime, and says when the robot is gone", async () => {
    const node = await supervised(
      { heldFor: { node: "policy", why: "policy exited." } },
      bridge("Simulated"),
    );
    await node.shows({ problem: null });
    node.permit(2);
    await expectNoLease(node);
    node.resume();
    await node.shows({ leaseHeld: true });
    node.robot.child.kill("SIGKILL");
    await node.shows({ safeControllerConnected: false, leaseHeld: false });
  });

  it("is not ready, and takes no permit to hardware, without a trial card", async () => {
    const node = await supervised({}, bridge("Hardware"));
    node.permit(1);
    await node.shows({ problem: expect.stringContaining("a trial card") });
    await expectNoLease(node);
  });
});

describe.each([
  ["reins serve", SERVE],
  ["the bridge", bridge("Simulated")],
])("/states of %s", (_, command) => {
  it("shows states to several readers, the newest to a slow one, and takes no orders", async () => {
    const { endpoint, position } = await reporting(command).shows({ robotEpoch: 4 });
    const watch = (options = {}) => dial(endpoint, { path: "/states", ...options });
    expect(await watch({ origin: "http://127.0.0.1" })).toBe(403);
    const [quick, slow, control] = await Promise.all([watch(), watch(), dial(endpoint)]);
    await eventually(() => expect(slow.heard.length).toBeGreaterThan(1));
    expect(quick.heard[0]).toMatchObject({ type: "hello" });
    expect(slow.heard[1].q).toEqual(position.map((at) => expect.closeTo(at, 2)));
    slow.socket.pause();
    const [from, before] = [slow.heard.length, quick.heard.length];
    await eventually(() => expect(quick.heard.length).toBeGreaterThan(before + 20));
    const { step } = quick.heard.at(-1);
    slow.socket.resume();
    await eventually(() => expect(slow.heard.length).toBeGreaterThan(from + 1));
    expect(slow.heard[from + 1].step).toBeGreaterThanOrEqual(step);
    expect(control.heard).toMatchObject([{ type: "hello" }]);
    quick.send({ type: "wait", step });
    expect(await quick.closed).toBe(1008);
    const more = await Promise.all(Array.from({ length: 17 }, () => watch()));
    expect(more).toContain(503);
  });
});

it("the bridge's evidence is current only while its driver gives fresh states", async () => {
  const robot = reporting(bridge("Hardware"));
  await robot.shows({ robot: "mock arm on bus 3", hardwareMode: "position", commandsEnabled: false });
  robot.child.stdin.write("frozen stamp\n");
  await sleep(500);
  await eventually(() => expect(robot.reports.at(-1).stateAgeMs).toBeGreaterThan(400));
  robot.child.stdin.write("throw read\n");
  await robot.shows({ problem: expect.stringMatching(/mock arm on bus 3.*the cable is out/) });
});

describe("under a bring-up, an arm that reads placeholder zeros", () => {
  async function lateArm(robot = {}) {
    const command = [PYTHON, "-m", "reins_bridge", "late_arm:LateArm", "--port", "0"];
    const nodes = {
      arm: { role: "bridge", command, cwd: HERE, ...robot },
      runtime: { role: "runtime", needs: ["arm"] },
    };
    const out = newFolder();
    const up = await bringUp({ cell: await loadCell("follow", { overrides: { bringup: { nodes } } }), out });
    onTestFinished(() => up.close());
    const log = () => readFileSync(join(out, "logs/arm.log"), "utf8");
    return { up, out, log, result: up.run() };
  }

  it("is not ready until it has a pose, and the first command is that pose", async () => {
    const { up, out, log } = await lateArm();
    await eventually(() => expect(readBringup(out).permits).toHaveLength(1));
    await up.close();
    const [life] = readBringup(out).nodes.arm.lives;
    expect(life.refusals.map(({ why }) => why).join()).toContain("all zeros");
    expect(life.ready.evidence.position).toEqual(HOME);
    expect(packetsOf(await read(out), "command")[0].sent).toEqual(HOME);
    expect(log()).not.toContain("unpowered");
  });

  it("fails by name if it takes too long, with nothing written", async () => {
    const { result, log } = await lateArm({ startTimeoutS: 2, restarts: 0 });
    expect(await result).toMatchObject({ ok: false, bringup: { why: expect.stringContaining("arm") } });
    expect(log()).not.toContain('"q"');
  });
});
