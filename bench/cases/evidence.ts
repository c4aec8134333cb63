import { audit, createAuditor, openRecord, replay } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { atMost, CLI, median, newFolder, node, type Result } from "../measure.ts";
import { peakMemoryMb } from "../peak-memory.ts";

// Replay and audit against the time that the run took on its own clock, and their peak memory.

const ROUNDS = 5;

interface Run {
  readonly name: string;
  readonly folder: string;
  readonly timeMs: number;
}

async function record(name: string, ...args: string[]): Promise<Run> {
  const folder = newFolder();
  const { stdout } = await node(CLI, "run", ...args, "--out", folder, "--json");
  return { name, folder, timeMs: JSON.parse(stdout).figures.timeMs };
}

async function speed(what: string, run: Run, isGood: () => Promise<boolean>): Promise<Result> {
  const timesMs = [];
  for (let round = 0; round < ROUNDS; round++) {
    const startMs = performance.now();
    if (!(await isGood())) throw new Error(`${what} failed on ${run.name}.`);
    timesMs.push(performance.now() - startMs);
  }
  const ms = median(timesMs);
  const detail = `${ms.toFixed(0)} ms for ${run.timeMs} ms, ${(run.timeMs / ms).toFixed(0)} times real time; the first round took ${timesMs[0].toFixed(0)} ms`;
  return atMost(`${what} / real time, ${run.name}`, ms / run.timeMs, 1 / 20, detail);
}

async function inMemory(run: Run): Promise<Result> {
  const opened = await openRecord(run.folder);
  const batches = [];
  for await (const batch of opened.messages()) batches.push(batch);
  const messages = batches.flat();
  return speed("audit in memory", run, async () => {
    const auditor = await createAuditor(opened.header);
    for (const { topic, packet } of messages) auditor.write(topic, packet);
    return auditor.finish(opened).passed;
  });
}

async function growth(command: string, short: Run, long: Run): Promise<Result> {
  const peakMb = async ({ folder }: Run): Promise<number> => {
    const peaks = [];
    for (let round = 0; round < 3; round++) peaks.push(await peakMemoryMb(command, folder, "--json"));
    return median(peaks);
  };
  const [a, b] = [await peakMb(long), await peakMb(short)];
  const detail = `${a.toFixed(0)} MB against ${b.toFixed(0)} MB`;
  return atMost(`peak memory of ${command}, ${long.name} / ${short.name}`, a / b, 1.1, detail);
}

const insert = await record("insert", "insert");
const short = await record("follow 30 s", "follow", "--duration", "30");
const long = await record("follow 300 s", "follow", "--duration", "300");
const results: Result[] = [];
for (const run of [insert, long]) {
  results.push(await speed("replay", run, async () => (await replay(run.folder)).matches));
  results.push(await speed("audit", run, async () => (await audit(run.folder)).passed));
}
results.push(await inMemory(insert), await growth("replay", short, long), await growth("audit", short, long));
for (const { folder } of [insert, short, long]) await judge(folder);
console.log(JSON.stringify(results));
