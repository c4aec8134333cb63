import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { filter, firstValueFrom } from "rxjs";
import { expect, it, onTestFinished, vi } from "vitest";
import { bringupSchema } from "../../actors/cell/bringup.ts";
import { audit, bringUp, findCell, loadCell, readBringup } from "../../dist/src/index.js";
import { trialStage } from "../../src/promote/trial-stage.ts";

const insert = await loadCell("insert");
const cellOf = (nodes) => ({ ...insert, bringup: bringupSchema.parse({ nodes }) });
const script = (text, ...args) => ["{node}", "-e", text, ...args];
const say = (evidence) =>
  `require("fs").writeSync(+process.env.REINS_EVIDENCE_FD, JSON.stringify(${evidence}) + "\\n")`;
const steady = (evidence = "{}") => `const say = () => ${say(evidence)}; say(); setInterval(say, 100);`;
const when = (up, wanted) =>
  firstValueFrom(
    up.nodes$.pipe(
      filter((node: object) => Object.entries(wanted).every(([key, value]) => node[key] === value)),
    ),
  );
const isAlive = (pid) => {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
};

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), "reins-up-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

async function started(nodes, options = {}) {
  const out = newFolder();
  const up = await bringUp({ cell: cellOf(nodes), out, ...options });
  onTestFinished(() => up.close());
  return { up, out, result: up.run() };
}

it("passes evidence on to later steps, and seals a manifest without their secrets", async () => {
  const { out, result } = await started({
    first: { once: true, command: script(say("{ port: 4711 }"), "hunter2"), env: { TOKEN: "swordfish" } },
    second: {
      once: true,
      needs: ["first"],
      command: script(
        `require("fs").writeFileSync(process.argv[1], '{"got": {first.port} }')`,
        "{out}/made.json",
      ),
      probe: { file: "{out}/made.json" },
      evidence: { schema: { got: { equals: 4711 } } },
    },
  });
  expect(await result).toMatchObject({ ok: true, bringup: { kind: "finished" } });
  const file = join(out, "bringup.json");
  const text = readFileSync(file, "utf8");
  expect(text).not.toMatch(/hunter2|swordfish/);
  expect(readBringup(out).nodes.second.lives).toMatchObject([
    {
      edges: [{ node: "first", evidence: { port: 4711 } }],
      process: { environmentHash: expect.any(String) },
    },
  ]);
  writeFileSync(file, text.replace("4711", "4712"));
  expect(() => readBringup(out)).toThrow(/changed after it was sealed/);
  await expect(bringUp({ cell: cellOf({}), out })).rejects.toThrow(/already exists/);
});

it("seals a manifest whatever a node reports", async () => {
  const nested = `require("fs").writeSync(3, '{"a":' + "[".repeat(20000) + "]".repeat(20000) + "}")`;
  const { out, result } = await started({
    odd: { once: true, command: script(say(String.raw`{ "\ud800": "\udc00", path: "\\ud800" }`)) },
    deep: { once: true, needs: ["odd"], restarts: 0, command: script(nested) },
  });
  expect((await result).bringup.why).toMatch(/"deep".*nested at most 16/);
  const { seal, nodes } = readBringup(out);
  expect([typeof seal, nodes.odd.lives[0].ready.evidence.path]).toEqual(["string", "\\ud800"]);
});

it("names a missing program and a port in use before it starts anything", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { port } = server.address();
  const cell = cellOf({
    lost: { command: ["no-such-program"] },
    late: { command: script(""), ports: [port] },
  });
  await expect(bringUp({ cell, out: newFolder() })).rejects.toThrow(
    new RegExp(`"lost".*no-such-program.*\n.*"late".*${port}`),
  );
});

it("replaces a frozen process, and forces one that ignores SIGTERM", async () => {
  const { up, out } = await started({
    camera: { command: script(steady()), evidence: { maxAgeMs: 1000 } },
    deaf: { command: script(`process.on("SIGTERM", () => {}); ${steady()}`), stop: { graceS: 0.2 } },
  });
  const { pid } = await when(up, { name: "camera", state: "READY" });
  process.kill(pid, "SIGSTOP");
  await when(up, { name: "camera", state: "READY", lifecycleEpoch: 2 });
  await up.close();
  const { camera, deaf } = readBringup(out).nodes;
  expect(camera.lives[0].failure.why).toMatch(/expire/);
  expect(deaf.lives[0].exit).toMatchObject({ escalation: ["SIGTERM", "SIGKILL"], inTime: false });
  expect([...camera.lives, ...deaf.lives].filter((life) => isAlive(life.pid))).toEqual([]);
});

it("leaves an unsealed manifest that can be read when the supervisor is killed", async () => {
  const out = newFolder();
  writeFileSync(join(out, "cell.json"), JSON.stringify(cellOf({ camera: { command: script(steady()) } })));
  const host = `import { bringUp } from ${JSON.stringify(resolve("dist/src/index.js"))}; import { readFileSync } from "node:fs";
    await (await bringUp({ cell: JSON.parse(readFileSync("cell.json")), out: "." })).run();`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", host], { cwd: out, stdio: "inherit" });
  onTestFinished(() => void child.kill("SIGKILL"));
  await vi.waitFor(() => expect(readBringup(out).nodes.camera.lives[0].ready).not.toBeNull(), 20_000);
  child.kill("SIGKILL");
  await once(child, "exit");
  appendFileSync(join(out, "bringup.journal"), '[["ending"],{"ki');
  const manifest = readBringup(out);
  expect(manifest).toMatchObject({ seal: null, ending: null });
  await vi.waitFor(() => expect(isAlive(manifest.nodes.camera.lives[0].pid)).toBe(false), 10_000);
});

it("moves again only after a person's resume, and a failed recorder blocks promotion", async () => {
  const recorder = { role: "recorder", command: script(steady("{ writing: true }")) };
  const options = { attended: true, cellFile: await findCell("insert") };
  const { up, out, result } = await started({ ...insert.bringup.nodes, recorder }, options);
  const reached = (wanted) => firstValueFrom(up.state$.pipe(filter(({ state }) => state === wanted)));
  // The runtime outlives the recorder, and is replaced after the estimator.
  for (const name of ["recorder", "estimator"]) {
    await reached("PERMITTED");
    await sleep(300);
    process.kill((await when(up, { name, state: "READY" })).pid, "SIGKILL");
    await reached("AWAITING_PERSON");
    await sleep(300);
    up.human.resume();
  }
  expect(await result).toMatchObject({ ok: true, bringup: { restarts: 2 } });
  expect(readBringup(out).permits.map(({ revoked }) => revoked.why)).toEqual([
    'Node "recorder" was ended by SIGKILL.',
    'Node "estimator" was ended by SIGKILL.',
    "The run ended: succeeded.",
  ]);
  expect(await audit(out)).toMatchObject({ passed: true });
  expect(await trialStage({ options: { trial: join(out, "run-2") } })).toMatchObject([
    { status: "failed", detail: expect.stringMatching(/Recorder "recorder"/) },
  ]);
}, 90_000);
