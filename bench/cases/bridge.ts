import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pack, unpack } from "msgpackr";
import { createWorkerRuntime, loadCell, standIn } from "reins";
import { WebSocket } from "ws";
import { judge } from "../judge.ts";
import { atMost, median, newFolder, percentile, type Result } from "../measure.ts";

// From the driver's read returning to its write being called, through the bridge and a recording runtime, against a
// bare echo of the same messages and pictures. Rounds alternate, so that both sides see the same machine.

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const PACING = { rateHz: 100, warmUp: 100, count: 500 };
const ROOT = join(import.meta.dirname, "../../..");

interface Timing {
  readonly tookMs: number[];
  /** In hex. */
  readonly state: string;
  readonly command: string;
}

/** Starts the Python side, and keeps `answer` connected to it until that side has its timing. */
async function timed(
  args: string[],
  setup: object,
  answer: (url: string) => Promise<() => unknown>,
): Promise<Timing> {
  const python = spawn(join(ROOT, ".venv/bin/python"), args, {
    cwd: join(ROOT, "bench/peers"),
    env: { ...process.env, SETUP: JSON.stringify({ ...PACING, ...setup }) },
    stdio: ["pipe", "pipe", "inherit"],
    timeout: 60_000,
  });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  try {
    const close = await answer((await lines.next()).value.split(" ").at(-1));
    const timing = JSON.parse((await lines.next()).value);
    await close();
    return timing;
  } finally {
    python.kill();
  }
}

async function throughReins(cameras: string[], seed: number): Promise<Timing> {
  const overrides = {
    robot: { rateHz: PACING.rateHz },
    cameras: Object.fromEntries(cameras.map((camera) => [camera, {}])),
  };
  const cell = await loadCell("follow", { overrides });
  const home = Object.fromEntries(cell.limits.joints.map((joint, at) => [joint, cell.robot.home[at]]));
  const args = ["-m", "reins_bridge", "bridge_timing:TimedArm", "--port", "0"];
  const record = newFolder();
  const timing = await timed(args, { home, cameras }, async (robot) => {
    const policy = standIn(cell, { seed });
    const runtime = await createWorkerRuntime({ cell, robot, policy, seed, record });
    const stop = new AbortController();
    const ended = runtime.run({ signal: stop.signal }).then(({ cause }) => {
      if (!stop.signal.aborted) throw new Error(`Seed ${seed} ended early: ${cause?.message}`);
    });
    return () => {
      stop.abort();
      return ended;
    };
  });
  await judge(record);
  return timing;
}

function throughEcho(cameras: string[], { state, command }: Timing): Promise<Timing> {
  const reply = unpack(Buffer.from(command, "hex"));
  return timed(["bridge_timing.py"], { home: {}, cameras, state }, async (url) => {
    const open = (path: string): WebSocket =>
      new WebSocket(url + path).on("message", (bytes: Buffer) => unpack(bytes)).on("error", () => undefined);
    const control = open("/control").on("message", () => control.send(pack(reply)));
    if (cameras.length > 0) open("/frames");
    return () => undefined;
  });
}

const results: Result[] = [];
for (const cameras of [[], ["front", "wrist"]]) {
  const [ours, floors]: Timing[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await throughReins(cameras, round));
    floors.push(await throughEcho(cameras, ours[round]));
  }
  for (const rank of [50, 99]) {
    const [our, floor] = [ours, floors].map((all) =>
      median(all.map(({ tookMs }) => percentile(tookMs, rank / 100))),
    );
    const name = `p${rank} read to write through the bridge / bare echo${cameras.length > 0 ? ", with two cameras" : ""}`;
    results.push(atMost(name, our / floor, 2, `${our.toFixed(3)} ms against ${floor.toFixed(3)} ms`));
  }
}
console.log(JSON.stringify(results));
