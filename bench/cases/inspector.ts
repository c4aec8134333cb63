import { once } from "node:events";
import { WebSocket } from "ws";
import { createRuntime, loadCell, openInspector, simulate, standIn } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { atMost, newFolder, type Result } from "../measure.ts";

const LONGEST_S = 30;

/** Plays a cell on the virtual clock, then has the inspector serialise and send all that it was told. */
async function measure(name: string): Promise<Result[]> {
  const cell = await loadCell(name);
  const inspector = await openInspector();
  const viewer = new WebSocket(inspector.url.replace("http", "ws"));
  await once(viewer, "open");
  const told: unknown[] = [];
  const robot = await simulate(cell);
  const record = newFolder();
  const runtime = await createRuntime({
    cell,
    robot,
    policy: standIn(cell),
    record,
    inspect: (one) => told.push(one),
  });
  let seconds = 0;
  let events = 0;
  runtime.states$.subscribe(({ t }) => {
    seconds = t / 1000;
  });
  viewer.on("message", (text) => {
    if (String(text).startsWith('{"type":"@xstate.event"')) events++;
  });
  await runtime.run({ durationS: LONGEST_S });
  const before = process.cpuUsage();
  for (const one of told) (inspector.inspect as { next(one: unknown): void }).next(one);
  await inspector.close();
  const { user, system } = process.cpuUsage(before);
  await judge(record);
  const cpuMs = (user + system) / 1000;
  const detail = `${events} events in ${seconds.toFixed(1)} s at ${cell.robot.rateHz} Hz`;
  return [
    atMost(`${name}: inspected events a tick`, events / seconds / cell.robot.rateHz, 0.2, detail),
    atMost(
      `${name}: share of a core to inspect`,
      cpuMs / 1000 / seconds,
      0.02,
      `${cpuMs.toFixed(0)} ms, the viewer's too`,
    ),
  ];
}

const results: Result[] = [];
for (const name of ["insert", "follow", "deliver"]) results.push(...(await measure(name)));
process.stdout.write(`${JSON.stringify(results)}\n`);
