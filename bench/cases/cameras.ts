import { randomBytes } from "node:crypto";
import { createWorkerRuntime, loadCell, standIn } from "reins";
import { judge } from "../judge.ts";
import { atMost, median, newFolder } from "../measure.ts";

// The tick's p99 lateness with three 640×480 cameras at 30 Hz, resized for each request, against none.

const ROUNDS = 7;
const DURATION_S = 3;
const [WIDTH, HEIGHT] = [640, 480];
const data = randomBytes(3 * WIDTH * HEIGHT);

async function p99(names: readonly string[], seed: number): Promise<number> {
  const cameras = Object.fromEntries(names.map((name) => [name, { size: [224, 224] }]));
  const cell = await loadCell("follow", { overrides: { cameras } });
  const record = newFolder();
  const runtime = await createWorkerRuntime({
    cell,
    policy: standIn(cell, { seed }),
    seed,
    record,
  });
  let count = 0;
  const timer = setInterval(() => {
    for (const name of names) {
      data.writeUInt32LE(count++);
      runtime.pushFrame(name, { data, width: WIDTH, height: HEIGHT, atMs: performance.now() });
    }
  }, 1000 / 30);
  const { outcome, latenessMs } = await runtime.run({ durationS: DURATION_S });
  clearInterval(timer);
  if (outcome !== "running" || !latenessMs) throw new Error(`Seed ${seed} ended as ${outcome}.`);
  await judge(record);
  return latenessMs.p99;
}

const [without, withCameras]: number[][] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  without.push(await p99([], round));
  withCameras.push(await p99(["front", "left", "right"], round));
}
const [ours, base] = [median(withCameras), median(without)];
const detail = `p99 ${ours.toFixed(3)} ms against ${base.toFixed(3)} ms`;
console.log(JSON.stringify([atMost("p99 lateness, three cameras / none", ours / base, 1.2, detail)]));
