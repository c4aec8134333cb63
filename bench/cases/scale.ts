import { dirname, join } from "node:path";
import { openRunView } from "../../src/console/data/run-view.ts";
import * as reins from "../../src/index.ts";
import { judge } from "../judge.ts";
import { atMost, newFolder, type Result } from "../measure.ts";
import { type Size, writeCell } from "../scale/cells.ts";
import { type Played, play } from "../scale/play.ts";

// Large inputs over small ones. A target is the growth of the job, or 2 where the job should not grow at all.

const FLAT = 2;
const JOINTS = 28 / 6;
const ROUNDS = 2;
const results: Result[] = [];

function compare(name: string, large: number, small: number, target: number, unit = "ms"): void {
  const detail = `${large.toFixed(1)} against ${small.toFixed(1)} ${unit}`;
  results.push(atMost(name, large / small, Number(target.toFixed(2)), detail));
}

function compareTicks(name: string, large: Played, small: Played, target: number): void {
  compare(`mean tick, ${name}`, large.meanTickUs, small.meanTickUs, target, "µs");
}

async function cpuMs(job: () => Promise<unknown>): Promise<number> {
  let leastMs = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    const before = process.cpuUsage();
    await job();
    const { user, system } = process.cpuUsage(before);
    leastMs = Math.min(leastMs, (user + system) / 1000);
  }
  return leastMs;
}

async function compareJob<Input>(
  name: string,
  [large, small]: readonly Input[],
  target: number,
  job: (input: Input) => Promise<unknown>,
): Promise<void> {
  compare(name, await cpuMs(() => job(large)), await cpuMs(() => job(small)), target, "ms of CPU");
}

function must(isGood: boolean): void {
  if (!isGood) throw new Error("A job that was being timed failed.");
}

const fileOf = (size: Size): string => writeCell(newFolder(), size);

// Whatever ran first would be the only one to pay for compiling the code.
await play({ obstacles: 50, vertices: 50 });
const small = await play({});
compareTicks("28 / 6 joints", await play({ arms: 4 }), small, JOINTS);
compareTicks("300 / 3 obstacles", await play({ obstacles: 300 }), small, FLAT);
compareTicks(
  "hulls of 5,000 / 50 vertices",
  await play({ vertices: 5000 }),
  await play({ vertices: 50 }),
  FLAT,
);
compareTicks("200 / 20 cards", await play({ cards: 200 }), await play({ cards: 20 }), FLAT);
const longChunks = await play({ actions: 500 });
compareTicks("chunks of 500 / 1 actions", longChunks, await play({ actions: 1 }), FLAT);
compare("a chunk's time in checking, 500 / 50 actions", longChunks.checkMs, small.checkMs, 10);
for (const [name, size] of Object.entries({
  "28 joints and 300 obstacles": { arms: 4, obstacles: 300 },
  "the same with dense hulls and 500 actions": { arms: 4, obstacles: 300, vertices: 5000, actions: 500 },
})) {
  compare(`p99 tick / period, ${name}`, (await play(size)).p99TickUs, 1000, 1, "µs");
}

const robots = [fileOf({ arms: 4 }), fileOf({})];
await compareJob("init, 28 / 6 joints", robots, JOINTS ** 2, (file) =>
  reins.initCell({ robot: join(dirname(file), "robot.xml"), out: join(newFolder(), "cell.yaml") }),
);
await compareJob(
  "loadCell, 300 / 3 obstacles",
  [fileOf({ obstacles: 300 }), fileOf({})],
  100,
  reins.loadCell,
);
const skills = [await reins.loadCell(fileOf({ cards: 10 })), await reins.loadCell(fileOf({ cards: 1 }))];
await compareJob("verify, 10 / 1 cards", skills, 10, async (cell) =>
  must((await reins.verify(cell)).result === "passed"),
);

async function recordFor(durationS: number): Promise<string> {
  const [cell, record] = [await reins.loadCell("follow"), newFolder()];
  const robot = await reins.simulate(cell);
  await (await reins.createRuntime({ cell, robot, policy: reins.standIn(cell), record })).run({ durationS });
  await judge(record);
  return record;
}

const records = [await recordFor(60), await recordFor(6)];
for (const [name, job] of Object.entries<(run: string) => Promise<void>>({
  replay: async (run) => must((await reins.replay(run)).matches),
  audit: async (run) => must((await reins.audit(run)).passed),
  explain: async (run) => must((await reins.explainRun(run)).complete),
  export: async (run) => {
    for await (const lines of reins.exportTopic(run, "command")) must(lines.length > 0);
  },
  view: async (run) => {
    const view = await openRunView(run);
    await view.status();
    await view.moment(3000);
    view.close();
  },
})) {
  await compareJob(`${name}, a record of 60 / 6 s`, records, 10, job);
}
console.log(JSON.stringify(results));
