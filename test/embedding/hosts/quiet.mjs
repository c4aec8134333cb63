// Imports the library, then has a run go wrong in several ways. Only the last line here may print.
import { Session } from "node:inspector";
import { setImmediate as nextTurn } from "node:timers/promises";
// Newer versions of Node open standard error when this is first imported.
import "node:util";

function loadedScripts() {
  const urls = [];
  const session = new Session();
  session.connect();
  session.on("Debugger.scriptParsed", ({ params }) => urls.push(params.url));
  session.post("Debugger.enable");
  session.disconnect();
  return urls;
}

async function footprint() {
  await nextTurn();
  await nextTurn();
  return {
    resources: process.getActiveResourcesInfo().filter((kind) => kind !== "CloseReq"),
    listeners: process.eventNames().map((name) => [String(name), process.listenerCount(name)]),
    hasMujoco: loadedScripts().some((url) => url.includes("@mujoco")),
  };
}

const before = await footprint();
const { createRuntime, loadCell, simulate } = await import("#built/src/index");
const imported = await footprint();
const cell = await loadCell("follow");
const policy = { simulated: true, infer: () => "nonsense" };
const runtime = await createRuntime({ cell, robot: await simulate(cell), policy, faults: ["estop@0.1"] });
runtime.commands$.subscribe(() => JSON.parse(""));
const { outcome } = await runtime.run();
const closed = await footprint();
process.stdout.write(JSON.stringify({ before, imported, closed, outcome }));
