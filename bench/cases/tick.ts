import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRuntime, type Policy, type Robot } from "../../src/index.ts";
import { judge } from "../judge.ts";
import { atLeast, newFolder, percentile, type Result } from "../measure.ts";
import { idealRobot, LATENCY_MS, ROOT, so101Cell, swayingChunks } from "../so101.ts";

// A whole `runtime.tick()` against a call of DAM's `Guardrail`, on the SO-101 at its cell's rate. Ours is the reading,
// every check, the send, the recording, the requests, and the checks of each chunk, which run on ticks. DAM gets the
// same chunks' action for each tick, holds its position and velocity limits, and records nothing. Neither side's time
// has the policy or the decoding of its reply. The part of our tick that does DAM's job ends at the robot's `write`.

const WARM_UP = 10_000;
const TIMED = { tight: 10_000, paced: 2_000 };
/** Python compiles nothing as it runs. */
const PEER_WARM_UP = 500;
const cell = await so101Cell();
const { rateHz } = cell.robot;

function swayingPolicy(): Policy {
  const chunkFrom = swayingChunks(cell);
  return {
    simulated: true,
    async infer({ t }) {
      await null;
      return { actions: chunkFrom(t), latencyMs: LATENCY_MS };
    },
  };
}

interface Timings {
  readonly ticksUs: number[];
  /** From each tick's start. */
  readonly writesUs: number[];
  readonly actions: unknown[];
}

/** The clock is virtual for both pacings, so both make the same ticks. A paced loop sleeps between them. */
async function reins(count: number, paced: boolean): Promise<Timings> {
  const record = newFolder();
  const ideal = idealRobot(cell);
  let writtenMs = 0;
  const write: Robot["write"] = (position, nowMs) => {
    writtenMs = performance.now();
    ideal.write(position, nowMs);
  };
  const runtime = await createRuntime({ cell, robot: { ...ideal, write }, policy: swayingPolicy(), record });
  const { ticksUs, writesUs, actions }: Timings = { ticksUs: [], writesUs: [], actions: [] };
  for (let tick = 0; tick < WARM_UP + count; tick++) {
    if (paced && tick >= WARM_UP) await sleep(1000 / rateHz);
    const startMs = performance.now();
    const command = runtime.tick();
    ticksUs.push(1000 * (performance.now() - startMs));
    writesUs.push(1000 * (writtenMs - startMs));
    if (tick >= WARM_UP && !command?.chunkId) throw new Error(`Tick ${tick} followed no chunk.`);
    actions.push(command?.proposed);
    await runtime.settled();
  }
  await runtime.close();
  await judge(record, cell.folder);
  return {
    ticksUs: ticksUs.slice(WARM_UP),
    writesUs: writesUs.slice(WARM_UP),
    actions: actions.slice(WARM_UP - PEER_WARM_UP),
  };
}

function dam(actions: unknown[], paced: boolean): { cyclesUs: number[]; clamped: number } {
  const layer = join(ROOT, ".venv/peers");
  const PYTHONPATH = `${layer}:${layer}/cmeel.prefix/lib/python3.12/site-packages`;
  const printed = execFileSync(join(ROOT, ".venv/bin/python"), [join(ROOT, "bench/peers/dam_cycle.py")], {
    input: JSON.stringify({ limits: cell.limits, rateHz, warmUp: PEER_WARM_UP, paced, actions }),
    env: { ...process.env, PYTHONPATH },
  });
  return JSON.parse(String(printed));
}

const results: Result[] = [];
for (const [pacing, count] of Object.entries(TIMED)) {
  const { ticksUs, writesUs, actions } = await reins(count, pacing === "paced");
  const { cyclesUs, clamped } = dam(actions, pacing === "paced");
  for (const rank of [50, 99]) {
    const [ours, toWrite, theirs] = [ticksUs, writesUs, cyclesUs].map((all) => percentile(all, rank / 100));
    const detail = `${theirs.toFixed(0)} µs against ${ours.toFixed(1)} µs, over ${count} ticks at ${rateHz} Hz. From the tick's start to the robot's \`write\`: ${toWrite.toFixed(1)} µs. DAM clamped ${clamped}.`;
    results.push(atLeast(`p${rank} DAM's cycle / a recorded tick, ${pacing}`, theirs / ours, 50, detail));
  }
}
console.log(JSON.stringify(results));
