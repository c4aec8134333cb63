import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { Queue, QueueEvents } from "bullmq";
import { afterEach, expect, it, vi } from "vitest";
import { resultsIn } from "../campaign/results.ts";
import { DIST, reins, scratch, start } from "../cli/reins.ts";

const PASSWORD = "correct-horse";
const children = [];
afterEach(() => {
  for (const child of children.splice(0)) child.kill("SIGKILL");
});

const until = (isTrue) => vi.waitUntil(isTrue, { timeout: 100_000, interval: 5 });
const done = (out) => resultsIn(join(scratch, out));

function begin(...args) {
  const started = start("src/cli/main.js", args);
  children.push(started.child);
  return started;
}

async function startRedis() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--requirepass", PASSWORD, "--save", ""];
  const server = spawn("redis-server", args, { cwd: scratch });
  children.push(server);
  await once(server, "spawn");
  let log = "";
  server.stdout.on("data", (text) => {
    log += text;
  });
  await until(() => log.includes("Ready to accept"));
  const connection = { host: "127.0.0.1", port, password: PASSWORD };
  return { server, connection, url: `redis://:${PASSWORD}@127.0.0.1:${port}` };
}

it("gives the same results locally and on Redis, whoever is killed", { timeout: 240_000 }, async () => {
  cpSync(join(DIST, "../cells"), join(scratch, "mine"), { recursive: true });
  const plan = [
    "campaign",
    "mine/follow.yaml",
    "mine/insert.yaml",
    "--runs",
    "24",
    "--duration",
    "0.6",
    "--json",
  ];

  for (const [signal, count] of [
    ["SIGKILL", 3],
    ["SIGINT", 9],
  ]) {
    const local = begin(...plan, "--out", "local");
    await until(() => done("local").length >= count);
    local.child.kill(signal);
    expect((await local.ended).code).toBe(signal === "SIGINT" ? 1 : null);
  }
  const local = JSON.parse((await reins(...plan, "--out", "local")).stdout);
  expect([local.passed, local.resumed >= 9]).toEqual([true, true]);

  const { url, connection } = await startRedis();
  const far = begin(...plan, "--out", "far", "--redis", url);
  await until(() => far.output.stderr.includes("No worker is connected"));
  rmSync(join(scratch, "mine"), { recursive: true });
  const doomed = begin("worker", "--redis", url, "--jobs", "2");
  await until(() => done("far").length >= 3);
  doomed.child.kill("SIGKILL");
  await doomed.ended;
  const queue = new Queue("reins-runs", { connection });
  expect(await queue.getActiveCount()).toBeGreaterThan(0);
  const heir = begin("worker", "--redis", url, "--jobs", "1");
  const ended = await far.ended;
  expect(ended.code).toBe(0);
  expect(done("far").map(({ index }) => index)).toEqual([...Array(24).keys()]);
  expect(done("far")).toEqual(done("local"));
  const place = { folder: "", report: "", resumed: 0 };
  expect({ ...JSON.parse(ended.stdout), ...place }).toEqual({ ...local, ...place });
  expect(Object.values(await queue.getJobCounts()).every((count) => count === 0)).toBe(true);

  const events = new QueueEvents("reins-runs", { connection });
  await events.waitUntilReady();
  const foreign = await queue.add("run", { reins: "0.0.0" });
  await expect(foreign.waitUntilFinished(events)).rejects.toThrow(/refused a run of Reins 0.0.0/);
  await Promise.all([queue.close(), events.close()]);

  heir.child.kill("SIGTERM");
  const left = await heir.ended;
  expect(left.code).toBe(0);
  const files = ["plan.json", "results.jsonl", "report.html"].map((name) =>
    readFileSync(join(scratch, "far", name), "utf8"),
  );
  expect(JSON.stringify([ended, left, files])).not.toContain(PASSWORD);
});

it("says when Redis refuses, dies or is absent, and shows no password", { timeout: 120_000 }, async () => {
  const { server, url } = await startRedis();
  const plan = ["campaign", "follow", "--random-faults", "0", "--json", "--redis"];
  const refused = await reins("worker", "--redis", url.replace(PASSWORD, `${PASSWORD}2`));
  const malformed = await reins("worker", "--redis", url.replace("redis:", "http:"));
  const waiting = begin(...plan, url);
  const interrupted = begin(...plan, url, "--seed", "1");
  await until(() => [waiting, interrupted].every(({ output }) => output.stderr.includes("No worker")));
  interrupted.child.kill("SIGINT");
  expect((await interrupted.ended).code).toBe(1);
  server.kill("SIGKILL");
  const cases = [
    [refused, /WRONGPASS/],
    [malformed, /malformed/],
    [await waiting.ended, /stopped on Redis at 127.0.0.1/],
    [await reins(...plan, url), /Redis at 127.0.0.1:\d+ cannot be used.*ECONNREFUSED/],
  ];
  for (const [{ code, stdout, stderr }, message] of cases) {
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stdout + stderr).not.toMatch(new RegExp(`${PASSWORD}|\\n +at `));
  }
});

it("plays a gate on a worker, and keeps its traces here", { timeout: 120_000 }, async () => {
  const { url } = await startRedis();
  begin("worker", "--redis", url, "--jobs", "1");
  const { code, stdout } = await reins("validate", "wipe", "--gate", "1", "--redis", url, "--json");
  const { folder, gates } = JSON.parse(stdout);
  expect([code, gates[0].verdict]).toEqual([0, "PASS"]);
  expect((await reins("replay", join(folder, gates[0].checks[0].trace))).code).toBe(0);
});
