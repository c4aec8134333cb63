import { once } from "node:events";
import { readdirSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { createWebSocketReceiver } from "@statelyai/inspect";
import { expect, it, onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { createActor, createMachine } from "xstate";
import { statePath } from "../../actors/switchboard.ts";
import * as reinsApi from "../../dist/src/index.js";
import { CHARTS } from "../../machines/routing.ts";
import { reins, scratch, start } from "../cli/reins.ts";
import { exported } from "../console/runs.ts";

// No test here loads the page in a browser, which would fetch the hosted viewer.

const { createRuntime, createWorkerRuntime, loadCell, openInspector, simulate, standIn } = reinsApi;
const cell = await loadCell("follow");
const FAULT = "estop@0.4";
const until = (check) => vi.waitFor(check, { timeout: 30_000 });
const socketOf = (url) => url.replace("http", "ws");

async function opened() {
  const inspector = await openInspector();
  onTestFinished(inspector.close);
  return inspector;
}

function watch(url) {
  const got = [];
  createWebSocketReceiver({ server: socketOf(url) }).subscribe((message) => got.push(message));
  const births = () => got.filter(({ type }) => type === "@xstate.actor");
  const of = (name, kind) => {
    const id = births().find((birth) => birth.name === name)?.sessionId;
    return got.filter(({ type, sessionId }) => type === `@xstate.${kind}` && sessionId === id);
  };
  return { got, births, of };
}

/** Every actor came, and each recorded transition is an event and a snapshot, in order. */
function expectWholeRun({ births, of }, transitions) {
  const [root, ...children] = births();
  expect([root.name, ...children.map(({ name }) => name).sort()]).toEqual(["reins", ...CHARTS.toSorted()]);
  for (const { name, parentId, definition } of children) {
    expect(parentId).toBe(root.sessionId);
    expect(createMachine(JSON.parse(definition)).root.description).toBeTruthy();
    const own = transitions.filter(({ machine }) => machine === name);
    // XState sends no event for the stop at the end.
    const steps = of(name, "snapshot")
      .filter(({ snapshot }) => snapshot.status === "active")
      .map(({ event, snapshot }) => [event.type, statePath(snapshot.value)]);
    const moves = steps.filter(([, path], at) => at > 0 && path !== steps[at - 1][1]);
    expect(moves).toEqual(own.map(({ event, toPath }) => [event, toPath]));
    expect(of(name, "event").map(({ event }) => event.type)).toEqual(steps.map(([type]) => type));
    expect(steps.length).toBeGreaterThan(1);
  }
}

async function play(make, options) {
  const runtime = await make({ cell, policy: standIn(cell), faults: [FAULT], ...options });
  const transitions = [];
  runtime.transitions$.subscribe((transition) => transitions.push(transition));
  return { summary: await runtime.run(), transitions };
}

const onThisThread = async (options) => createRuntime({ ...options, robot: await simulate(cell) });

it.each([
  ["this thread", onThisThread],
  ["a worker", createWorkerRuntime],
])("shows every owner and its events from %s, to an early viewer and a late one", async (_, make) => {
  const { url, inspect } = await opened();
  const early = watch(url);
  const { transitions } = await play(make, { inspect });
  expect(transitions.map(({ toPath }) => toPath)).toContain("E_STOP.latched");
  const late = watch(url);
  for (const viewer of [early, late]) await until(() => expectWholeRun(viewer, transitions));
});

it("gives the same commands, whatever a viewer sends, and passes none of it on", async () => {
  const { url, inspect } = await opened();
  const [viewer, talker] = [watch(url), new WebSocket(socketOf(url))];
  await once(talker, "open");
  talker.on("message", (text) => {
    const { sessionId } = JSON.parse(text);
    talker.send(JSON.stringify({ type: "@xstate.event", sessionId, event: { type: "takeover" } }));
  });
  const [watched, alone] = [await play(onThisThread, { inspect }), await play(onThisThread, {})];
  expect(watched.summary.commandHash).toBe(alone.summary.commandHash);
  await until(() => expectWholeRun(viewer, alone.transitions));
  expect(JSON.stringify(viewer.of("human", "event"))).not.toContain("takeover");
});

it("shows an event that changes nothing once, until its chart changes", async () => {
  const told = [];
  const runtime = await onThisThread({ cell, policy: standIn(cell), inspect: (event) => told.push(event) });
  await runtime.run({ durationS: 4 });
  const checks = told.filter(
    ({ type, event }) => type === "@xstate.snapshot" && event.type === "path.checked",
  );
  const states = checks.map(({ snapshot }) => snapshot.value);
  expect(states.length).toBeGreaterThan(0);
  expect(states.filter((state, at) => state === states[at - 1] && state === states[at - 2])).toEqual([]);
  expect(told.filter(({ type }) => type === "@xstate.event").length / 4).toBeLessThan(cell.robot.rateHz / 5);
});

it("cuts off a stalled viewer, and gives a late one the present state and only the recent past", async () => {
  const { url, inspect } = await opened();
  const stalled = new WebSocket(socketOf(url));
  await once(stalled, "open");
  stalled.pause();
  const lamp = createMachine({ initial: "off", states: { off: { on: { press: "on" } }, on: {} } });
  const root = createActor(createMachine({ invoke: { id: "lamp", src: lamp } }), {
    id: "room",
    inspect,
  }).start();
  root.getSnapshot().children.lamp.send({ type: "press" });
  for (let count = 0; count < 3000; count++)
    root.send({ type: "noise", text: count < 2000 ? "x".repeat(8000) : "" });
  root.send({ type: "last" });
  await new Promise((resolve) => setTimeout(resolve, 5));
  const late = watch(url);
  await until(() => expect(late.got.at(-1).event.type).toBe("last"));
  expect(late.got.length).toBeLessThan(2010);
  expect(late.of("lamp", "snapshot").map(({ snapshot }) => snapshot.value)).toEqual(["on"]);
  stalled.resume();
  expect((await once(stalled, "close"))[0]).toBe(1006);
});

it("refuses other origins and hosts, and bad options", async () => {
  const { url } = await opened();
  for (const headers of [{ origin: "http://other.example" }, { host: "other.example" }]) {
    const [page] = await once(get(url, { headers }), "response");
    expect(page.resume().statusCode).toBe(403);
    expect((await once(new WebSocket(socketOf(url), { headers }), "error"))[0].message).toContain("403");
  }
  expect((await fetch(url, { method: "POST" })).status).toBe(404);
  await expect(openInspector({ port: Number(new URL(url).port) })).rejects.toThrow(/Cannot listen/);
  await expect(openInspector({ port: "page" })).rejects.toThrow(/whole number/);
  await expect(onThisThread({ cell, policy: standIn(cell), inspect: true })).rejects.toThrow(/no inspector/);
});

it("has a page whose script relays to its own frame, once that has said that it listens", async () => {
  const { url, inspect } = await opened();
  await play(onThisThread, { inspect });
  const [, script] = (await (await fetch(url)).text()).match(/<script>(.*)<\/script>/s);
  const [posted, sockets, origin] = [[], [], "https://stately.ai"];
  const source = { postMessage: (message, to) => posted.push([message.name, to]) };
  let hear = null;
  runInNewContext(script, {
    document: { querySelector: () => ({ contentWindow: source }) },
    location: new URL(url),
    addEventListener: (_, listener) => {
      hear = listener;
    },
    WebSocket: class extends WebSocket {
      constructor(address) {
        super(address, { origin: new URL(url).origin });
        sockets.push(this);
      }
    },
  });
  const data = { type: "@statelyai.connected" };
  hear({ source: {}, origin, data });
  hear({ source, origin: "http://other.example", data });
  expect(sockets).toEqual([]);
  hear({ source, origin, data });
  await until(() => expect(posted).toEqual(expect.arrayContaining(CHARTS.map((name) => [name, origin]))));
});

it.concurrent.for([
  ["simulated", ["--duration", "2"]],
  ["paced", ["--realtime"]],
])(
  "`reins run --inspect` shows a %s run, and stays open until Ctrl-C",
  async ([name, flags], { onTestFinished }) => {
    const args = ["run", "follow", "--fault", FAULT, "--out", `inspected-${name}`, ...flags, "--inspect"];
    const { child, output, ended } = start("src/cli/main.js", args);
    onTestFinished(() => void child.kill());
    await until(() => expect(output.stderr).toContain("stays open"));
    const viewer = watch(output.stderr.match(/http:\S+/)[0]);
    const transitions = await exported(join(scratch, `inspected-${name}`), "transition");
    expect(transitions.map(({ guard }) => guard)).toContain("escalatesTo E_STOP");
    await until(() => expectWholeRun(viewer, transitions));
    child.kill("SIGINT");
    expect((await ended).code).toBe(1);
  },
);

it.concurrent("`reins charts` writes each chart, and refuses an unknown skill", async () => {
  const { code, stdout } = await reins("charts", "deliver", "--out", "charts", "--json");
  const files = Object.keys(JSON.parse(stdout)).map((name) => `${name}.machine.mjs`);
  expect([code, files.length]).toEqual([0, 12]);
  expect(readdirSync(join(scratch, "charts")).sort()).toEqual(files.sort());
  expect(await reins("charts", "--skill", "none")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("has no skill"),
  });
});
