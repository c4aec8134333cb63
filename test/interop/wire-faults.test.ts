import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, test, vi } from "vitest";
import { createWorkerRuntime, loadCell, policyAt, replay } from "../../dist/src/index.js";
import { call, named, pickle } from "../../dist/src/wires/codecs/pickle.js";
import { deafPort } from "../wires/deaf-port.ts";
import { type Answer, type Loose, SERVERS, sleep, WIRES, type WireName } from "../wires/servers.ts";

vi.setConfig({ maxConcurrency: 4 });
const scratch = mkdtempSync(join(tmpdir(), "reins-wires-"));
afterAll(() => rmSync(scratch, { recursive: true }));

// At 100 Hz, several real-time runs fit on two cores.
const follow = await loadCell("follow");
const text = readFileSync(join(follow.folder, "follow.yaml"), "utf8");
const file = join(scratch, "cell.yaml");
writeFileSync(
  file,
  text.replace("rateHz: 1000", "rateHz: 100").replace("models/", `${follow.folder}/models/`),
);
const cell = await loadCell(file);

const SPEED = 0.15;
const sweep = (q: number[], count = 30) =>
  Array.from({ length: count }, (_, step) => q.with(0, q[0] + (SPEED * (step + 1)) / 30));

/** A 150 ms policy that turns the waist, and from its third call on does what `then` says. */
function policyThat(then: (rows: number[][]) => Answer | Promise<Answer> = (rows) => rows) {
  let calls = 0;
  return async (q: number[]) => {
    await sleep(150);
    return ++calls < 3 ? sweep(q) : then(sweep(q));
  };
}

async function start(url: string, options = {}) {
  const runtime = await createWorkerRuntime({ cell, policy: policyAt(url, cell), ...options });
  const commands: Loose[] = [];
  const chunks: Loose[] = [];
  const messages: string[] = [];
  runtime.commands$.subscribe((command) => commands.push(command));
  runtime.chunks$.subscribe((chunk) => chunks.push(chunk));
  runtime.reasons$.subscribe(({ code, message }) => messages.push(`${code} ${message}`));
  return { runtime, commands, chunks, messages };
}

async function run(wire: WireName, answer: Loose, durationS?: number) {
  const server = await SERVERS[wire]({ answer });
  const watched = await start(server.url);
  const summary = await watched.runtime.run({ durationS }).finally(server.close);
  return { ...watched, summary, waist: watched.commands.map(({ sent }) => sent[0]) };
}

/** The largest difference of some order, per second to that order. */
function peak(values: number[], order: number): number {
  if (order === 0) return Math.max(...values.map(Math.abs));
  return peak(
    values.slice(1).map((value, index) => (value - values[index]) * 100),
    order - 1,
  );
}

const JUMP = (89 * Math.PI) / 180;
const FAULTS: [string, (rows: number[][]) => Answer | Promise<Answer>, RegExp][] = [
  ["a NaN", (rows) => rows.with(9, rows[9].with(0, Number.NaN)), /NON_FINITE/],
  [
    "an 89° jump",
    (rows) => rows.map((row, step) => (step < 9 ? row : row.with(0, row[0] + JUMP))),
    /DISCONTINUOUS/,
  ],
  ["actions 3.3 s old", (rows) => sleep(3150).then(() => rows), /POLICY_TIMEOUT/],
  ["garbage", () => Buffer.from("\xc1junk", "latin1"), /POLICY_ERROR.*its reply is not/],
  ["too much", () => Buffer.alloc(9 * 2 ** 20), /POLICY_ERROR.*too large/],
];

describe.concurrent.each(WIRES)("%s", (wire) => {
  test.for(FAULTS)(
    "%s never reaches the robot, which stops smoothly",
    async ([name, fault, cause], { expect }) => {
      const { summary, commands, messages, waist } = await run(
        wire,
        policyThat(fault),
        name.includes("old") ? 4.6 : 2.5,
      );
      expect(messages.join("\n")).toMatch(cause);
      expect(new Set(commands.map(({ chunkId }) => chunkId).filter(Boolean))).toEqual(new Set(["C1", "C2"]));
      expect(peak(waist, 1)).toBeLessThan(2 * SPEED);
      expect(peak(waist, 2)).toBeLessThanOrEqual(summary.limits.acceleration[0] * 1.000001);
      expect(peak(waist, 3)).toBeLessThanOrEqual(summary.limits.jerk[0] * 1.000001);
      expect(waist.at(-1)).toBe(waist.at(-2));
    },
  );

  test("after a restart the arm moves within a second, and the run replays", async ({ expect }) => {
    const first = await SERVERS[wire]({ answer: policyThat() });
    const record = join(scratch, wire);
    const { runtime, commands } = await start(first.url, { record });
    const abort = new AbortController();
    const ended = runtime.run({ signal: abort.signal });
    await vi.waitUntil(() => commands.at(-1)?.chunkId, 5000);
    const { epoch } = commands.at(-1);
    await first.close();
    await sleep(3000);
    const second = await SERVERS[wire]({ port: first.port, answer: policyThat() });
    const ready = commands.at(-1);
    await sleep(1500);
    abort.abort();
    const summary = await ended.finally(second.close);
    const moving = commands.find(({ t, sent }) => t > ready.t && sent[0] > ready.sent[0] + 1e-4);
    expect(ready.chunkId).toBeNull();
    expect(moving.t - ready.t).toBeLessThan(1000);
    expect(moving.epoch).toBeGreaterThan(epoch);
    expect(summary.reasons.POLICY_LOST).toBeGreaterThan(0);
    expect(await replay(record)).toMatchObject({ matches: true, commandHash: summary.commandHash });
  });

  test("an absent server ends the run at once", async ({ expect }) => {
    const server = await SERVERS[wire]({ answer: sweep });
    await server.close();
    const { port, release } = await deafPort();
    const url = server.url.replace(/:\d+/, `:${port}`);
    const summary = await (await start(url)).runtime.run().finally(release);
    expect(summary).toMatchObject({ outcome: "held", cause: { code: "POLICY_LOST" } });
    expect(summary.cause?.message).toMatch(new RegExp(`${url}.*ECONNREFUSED`));
    expect(summary.figures.timeMs).toBeLessThan(500);
  });

  test("a silent server is not tried for long", async ({ expect }) => {
    const { summary } = await run(wire, () => new Promise(() => {}));
    expect(summary).toMatchObject({ outcome: "held", cause: { code: "POLICY_TIMEOUT" } });
    expect(summary.figures.timeMs).toBeLessThan(5000);
  });
});

describe.concurrent("on one wire", () => {
  test("a server that is always too slow is not tried for long", async ({ expect }) => {
    const { summary, waist } = await run("openpi", (q: number[]) => sleep(1300).then(() => sweep(q)));
    expect(summary).toMatchObject({ outcome: "held", cause: { code: "STALE_OBSERVATION" } });
    expect(summary.figures.timeMs).toBeLessThan(5000);
    expect(peak(waist, 1)).toBe(0);
  });

  test("a short run that got no answer does not end as running", async ({ expect }) => {
    const { summary } = await run("openpi", () => new Promise(() => {}), 1.5);
    expect(summary).toMatchObject({ outcome: "held", cause: { code: "POLICY_TIMEOUT" } });
  });

  test("a pickle that names another callable ends the run", async ({ expect }) => {
    const { summary } = await run("lerobot", () => pickle(call(named("os", "system"), "true")));
    expect(summary).toMatchObject({
      outcome: "held",
      cause: { message: expect.stringContaining("os.system") },
    });
    expect(summary.figures.timeMs).toBeLessThan(4000);
  });

  test("one action at 5 Hz makes steady progress", async ({ expect }) => {
    let calls = 0;
    const answer = (q: number[]) => sleep(200).then(() => [q.with(0, 0.02 * ++calls)]);
    const { summary, commands, chunks } = await run("openvla", answer, 4);
    const waistAt = (ms: number) => commands.findLast(({ t }) => t <= ms).sent[0];
    expect(summary.outcome).toBe("running");
    // The run's end purges a chunk that is being checked just then.
    expect(chunks.filter(({ verdict, t }) => verdict === "rejected" && t < 4000)).toEqual([]);
    for (const ms of [2000, 3000, 4000]) expect(waistAt(ms) - waistAt(ms - 1000)).toBeGreaterThan(0.02 * 3);
  });

  test("the command line follows a server, and refuses a bad URL or a cell with cameras", async ({
    expect,
  }) => {
    const reins = (...args: string[]) =>
      promisify(execFile)(process.execPath, ["dist/src/cli/main.js", "run", "--json", ...args]);
    const server = await SERVERS.openpi({ answer: policyThat() });
    const flags = ["--policy", server.url, "--duration", "1", "--out", join(scratch, "cli")];
    const { stdout } = await reins(file, ...flags).finally(server.close);
    expect(JSON.parse(stdout)).toMatchObject({ outcome: "running", policy: server.url, clock: "paced" });
    const refusal = (text: string) => ({ code: 2, stdout: expect.stringContaining(text) });
    await expect(reins(file, "--policy", "localhost")).rejects.toMatchObject(refusal("ws://"));
    const seeing = join(scratch, "cameras.yaml");
    writeFileSync(seeing, `${readFileSync(file)}\ncameras: { front: {} }\n`);
    await expect(reins(seeing)).rejects.toMatchObject(refusal("give frames from"));
  });
});
