import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Census, signalMember } from "../../dist/src/bringup/process/census.js";
import { checkPrograms, Processes } from "../../dist/src/bringup/process/index.js";
import { entryOf } from "../../dist/src/bringup/process/proc.js";

let folder: string;
let processes: Processes;

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "processes-"));
  processes = new Processes();
});
afterEach(() => processes.close());

const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 10 });
const isAlive = (pid) => entryOf(pid)?.isDead === false;
const read = (file) => readFileSync(join(folder, file), "utf8");
const sh = (script) => ["sh", "-c", script];
const READY = `echo '{}' >&3`;
const STUBBORN = `trap '' TERM; ${READY}; exec sleep 60`;

/** Every process that runs in the test's folder, found without the product's help. */
function inFolder() {
  const { ino } = statSync(folder);
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && statSync(`/proc/${pid}/cwd`).ino === ino;
    } catch {
      return false;
    }
  });
}

function start(command, spec = {}) {
  const heard = { evidence: [], problems: [], messages: [] };
  const node = processes.start(
    { name: "arm", command, cwd: folder, logFile: join(folder, "logs/arm.log"), graceMs: 10_000, ...spec },
    {
      onEvidence: (evidence) => heard.evidence.push(evidence),
      onBadEvidence: (problem) => heard.problems.push(problem),
      onMessage: (message) => heard.messages.push(message),
    },
  );
  return { node, ...heard, ready: () => until(() => expect(heard.evidence).not.toEqual([])) };
}

describe.runIf(process.platform === "linux")("a node's process", () => {
  test("gets its arguments as text, in a group of its own, and a restart appends to its log", async () => {
    await start(["echo", "$(touch x); *", "a  b"]).node.exited;
    const { node } = start(sh("cut -d' ' -f5 /proc/$$/stat >&2; exit 7"));
    expect(await node.exited).toEqual({ code: 7, signal: null });
    expect(read("logs/arm.log")).toBe(`$(touch x); * a  b\n${node.pid}\n`);
    expect(await node.stop()).toMatchObject({ escalation: "none", descendants: [], leftBehind: [] });
  });

  test("has an identity that follows its executable, arguments and environment, and holds no secret", async () => {
    const identity = (text, argument, secret) => {
      writeFileSync(join(folder, "run"), text, { mode: 0o755 });
      const { node } = start(["./run", argument], { env: { SECRET: secret } });
      return node.exited.then(() => node.identity);
    };
    const first = await identity("#!/bin/sh\n", "a", "hunter2");
    const second = await identity("#!/bin/sh\ntrue\n", "a", "hunter2");
    const third = await identity("#!/bin/sh\n", "b", "hunter3");
    expect(first.executableHash).toBe(createHash("sha256").update("#!/bin/sh\n").digest("hex"));
    const same = (other) =>
      ["executable", "arguments", "environment"].filter((of) => other[`${of}Hash`] === first[`${of}Hash`]);
    expect([same(second), same(third)]).toEqual([["arguments", "environment"], ["executable"]]);
    expect(first.startTicks).toBeGreaterThan(0);
    expect(JSON.stringify(first)).not.toContain("hunter2");
  });

  test("is heard past bad lines, to its last unfinished one", async () => {
    const { node, evidence, problems } = start(
      sh(
        `exec >&$REINS_EVIDENCE_FD; echo secret; echo '[1]'; head -c 900000 /dev/zero; echo; echo '{"a":"é"}'; printf '{"b":2}'`,
      ),
    );
    await node.exited;
    expect(evidence).toEqual([{ a: "é" }, { b: 2 }]);
    expect(problems.map((problem) => /JSON object|longer than/.exec(problem)[0])).toEqual([
      "JSON object",
      "JSON object",
      "longer than",
    ]);
    expect(problems.join()).not.toContain("secret");
  });

  test("that floods is limited: its newest evidence counts and its log keeps the end", async () => {
    const { node, evidence, problems } = start(
      sh(`seq 500000; yes '{"ok":true}' | head -n 20000 >&3; echo '{"ok":false}' >&3; exec sleep 60`),
      { maxLogBytes: 10_000 },
    );
    await until(() => expect(evidence.at(-1)).toEqual({ ok: false }));
    expect(evidence.length).toBeLessThan(2000);
    await until(() => expect(read("logs/arm.log").length).toBeLessThanOrEqual(10_000));
    await node.stop();
    expect(problems[0]).toContain("faster than");
    expect(read("logs/arm.log.1")).toHaveLength(10_000);
  });

  test("talks over IPC, and a message to the dead is dropped", async () => {
    const echo = `process.once("message", (message) => process.send(message, () => process.exit()))`;
    const { node, messages } = start([process.execPath, "-e", echo], { ipc: true });
    node.send({ joints: new Float64Array([1, Number.NaN]) });
    await node.exited;
    node.send("late");
    expect(messages).toEqual([{ joints: new Float64Array([1, Number.NaN]) }]);
  });

  test("is seen to exit while orphans hold its pipes, and they end with it", async () => {
    const { node } = start(sh("sleep 60 & setsid sleep 60 & env -i sleep 60 & (setsid sleep 60 &); exit 3"));
    expect((await node.exited).code).toBe(3);
    expect(inFolder()).toHaveLength(4);
    const report = await node.stop();
    expect(inFolder()).toEqual([]);
    expect(report).toMatchObject({ escalation: "SIGTERM", leftBehind: [], descendants: { length: 4 } });
  });

  test("that cannot start exits with the reason", async () => {
    expect((await start(["no-such-program"]).node.exited).error).toMatch(/"arm".*"no-such-program"/);
    const { node } = start(["true"], { env: { SECRET: "hunter2\0" } });
    expect((await node.stop()).exit.error).not.toContain("hunter2");
    expect((await node.identity).pid).toBeNull();
  });

  test("is checked first: every missing program, folder and port is named", async () => {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address();
    writeFileSync(join(folder, "plain"), "#!/bin/sh\n");
    writeFileSync(join(folder, "bare"), "touch x\n", { mode: 0o755 });
    writeFileSync(join(folder, "dos"), "#!/bin/sh\r\n", { mode: 0o755 });
    const cases = [
      [{ command: ["python serve.py"] }, /"python …".*not found on PATH.*No shell/],
      [{ command: ["/no/python serve.py --key hunter2"] }, /"\/no\/python …".*at \/no\/python …\. No shell/],
      [{ command: ["./plain"] }, /plain".*not an executable/],
      [{ command: ["./bare"] }, /bare".*no #! line/],
      [{ command: ["./dos"] }, /interpreter "\/bin\/sh\\r"/],
      [{ cwd: join(folder, "nowhere") }, /nowhere".*no such folder/],
      [{ stopHook: ["./gone"] }, /"\.\/gone".*not found/],
      [{ ports: [0, port] }, new RegExp(`port ${port}, which is in use`)],
    ];
    const planned = cases.map(([spec], index) => ({
      name: `n${index}`,
      command: ["true"],
      cwd: folder,
      ...spec,
    }));
    const error = await checkPrograms(planned).catch((thrown) => thrown);
    await once(server.close(), "close");
    expect(error.name).toBe("InputError");
    expect(error.message.split("\n")).toEqual(cases.map(([, words]) => expect.stringMatching(words)));
    await checkPrograms(planned.slice(-1));
  });
});

describe.runIf(process.platform === "linux")("stopping", () => {
  test("asks first and forces only who ignores it, and spares its neighbour", async () => {
    const plain = start(sh(`${READY}; exec sleep 60`));
    const stubborn = start(sh(STUBBORN), { graceMs: 100 });
    const parent = start(sh(`setsid env -i sh -c "${STUBBORN}" & wait`), { graceMs: 100 });
    await Promise.all([plain, stubborn, parent].map(({ ready }) => ready()));
    expect(await stubborn.node.stop()).toMatchObject({ escalation: "SIGKILL", exit: { signal: "SIGKILL" } });
    expect(await parent.node.stop()).toMatchObject({ escalation: "SIGKILL", descendants: { length: 1 } });
    expect(inFolder()).toEqual([String(plain.node.pid)]);
    expect(await plain.node.stop()).toMatchObject({ escalation: "SIGTERM", exit: { signal: "SIGTERM" } });
  });

  test("lets a frozen process handle its SIGTERM", async () => {
    const { node, ready } = start(sh(`trap 'exit 5' TERM; ${READY}; while :; do sleep 0.05; done`));
    await ready();
    process.kill(-node.pid, "SIGSTOP");
    expect(await node.stop()).toMatchObject({ escalation: "SIGTERM", exit: { code: 5 } });
  });

  test("runs the hook first, and outlasts one that hangs with a grandchild", async () => {
    const stop = (hook, spec) => start(["sleep", "60"], { stopHook: sh(hook), ...spec }).node.stop();
    const reports = await Promise.all([
      stop("kill -USR1 $REINS_PID"),
      stop("exit 1"),
      stop("trap '' TERM; (setsid sleep 60 &); sleep 60", { graceMs: 300 }),
    ]);
    expect(reports).toMatchObject([
      { hook: "done", exit: { signal: "SIGUSR1" } },
      { hook: "failed", escalation: "SIGTERM" },
      { hook: "timed-out", escalation: "SIGKILL", leftBehind: [] },
    ]);
    expect(inFolder()).toEqual([]);
  });

  test("catches up with a process that keeps forking", async () => {
    const { node, ready } = start(
      sh(`trap '' TERM; ${READY}; for i in $(seq 300); do (setsid sleep 60 &); done; sleep 60`),
      { graceMs: 20 },
    );
    await ready();
    await node.stop();
    expect(inFolder()).toEqual([]);
  });

  test("takes a pid with another start time for a stranger", async () => {
    const stranger = spawn("sleep", ["60"]);
    const earlier = { pid: stranger.pid, name: "sleep", startTicks: entryOf(stranger.pid).startTicks - 1 };
    const census = new Census("REINS_FAMILY_test");
    census.adopt("1", earlier);
    signalMember(earlier, "SIGKILL");
    await census.update();
    stranger.kill("SIGUSR1");
    expect(await once(stranger, "exit")).toEqual([null, "SIGUSR1"]);
    expect(census.known("1")).toEqual([]);
  });
});

describe.runIf(process.platform === "linux")("a supervisor that is killed", () => {
  /** Its reaper runs in the folder too, so an empty folder shows that the reaper has ended itself. */
  function supervise(body) {
    const script = `import { Processes } from ${JSON.stringify(resolve("dist/src/bringup/process/index.js"))};
      const processes = new Processes();
      const start = (script, spec) => new Promise((onEvidence) =>
        processes.start({ name: "n", command: ["sh", "-c", script], logFile: "log", graceMs: 200, ...spec }, { onEvidence }));
      ${body}`;
    return spawn(process.execPath, ["--input-type=module", "-e", script], { cwd: folder, stdio: "inherit" });
  }
  const DIE = `process.kill(process.pid, "SIGKILL");`;
  const starts = (script, spec = {}) => `await start(${JSON.stringify(script)}, ${JSON.stringify(spec)});`;

  test("leaves no child, and the executor plays its stop first", async () => {
    const supervisor = supervise(
      [
        starts(`${READY}; cat <&3; sleep 0.1; echo stopped; exec sleep 60`, { orphanDelayMs: 1000 }),
        starts(`trap 'touch asked; exit' TERM; ${READY}; kill -STOP $$`, { graceMs: 10_000 }),
        starts(STUBBORN),
        starts(`(setsid sh -c "${STUBBORN}" &); exec env -i sleep 60`),
        DIE,
      ].join("\n"),
    );
    expect(await once(supervisor, "exit")).toEqual([null, "SIGKILL"]);
    await until(() => expect(inFolder()).toEqual([]));
    expect(read("log")).toContain("stopped");
    expect(existsSync(join(folder, "asked"))).toBe(true);
  });

  test("leaves no child when it dies before it could name the child's pid", async () => {
    const supervisor = supervise(`import { ChildProcess } from "node:child_process";
      const { spawn } = ChildProcess.prototype;
      ChildProcess.prototype.spawn = function (options) {
        const result = spawn.call(this, options);
        if (options.file.endsWith("/sh")) ${DIE}
        return result;
      };
      ${starts("exec sleep 60")}`);
    expect(await once(supervisor, "exit")).toEqual([null, "SIGKILL"]);
    await until(() => expect(inFolder()).toEqual([]));
  });

  test("leaves no child when its reaper was killed before it", async () => {
    const supervisor = supervise(starts(`touch up; ${STUBBORN}`));
    const reaper = () =>
      until(() => {
        const pid = inFolder().find((pid) =>
          readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("reaper-main"),
        );
        expect(isAlive(Number(pid)) && existsSync(join(folder, "up"))).toBe(true);
        return Number(pid);
      });
    const first = await reaper();
    process.kill(first, "SIGKILL");
    await until(() => expect(isAlive(first)).toBe(false));
    await reaper();
    supervisor.kill("SIGKILL");
    await until(() => expect(inFolder()).toEqual([]));
  });
});
