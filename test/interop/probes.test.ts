import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { type Evidence, judgeEvidence } from "../../actors/bringup/evidence.ts";
import { bringupSchema } from "../../actors/cell/bringup.ts";
import { policyContractOf } from "../../src/bringup/policy-contract.ts";
import { Probe } from "../../src/bringup/probes/probe.ts";
import { loadCell, robotAt, serveRobot } from "../../src/index.ts";
import { type MockOptions, SERVERS, sleep, WIRES, type WireName } from "../wires/servers.ts";

const follow = await loadCell("follow");
const cwd = mkdtempSync(join(tmpdir(), "probes-"));
const until = (check: () => void) => vi.waitFor(check, { timeout: 15_000, interval: 10 });

function probing(settings: object, pid = process.pid, cell = follow) {
  const { nodes } = bringupSchema.parse({ nodes: { a: { evidence: { maxAgeMs: 200 }, ...settings } } });
  const terms = { configGeneration: 7, robotEpoch: 1 };
  const context = { ...terms, ...policyContractOf(cell), wasReady: false, nodes, evidence: {} };
  const probe = new Probe({ cell, node: nodes.a, fill: (text) => text, cwd, ...terms });
  const seen = { valid: [] as Evidence[], lacks: "" };
  probe.start({
    pid,
    isReady: () => seen.valid.length > 0,
    onEvidence(evidence) {
      seen.lacks = judgeEvidence(nodes.a, evidence, context).join("; ");
      if (!seen.lacks) seen.valid.push(evidence);
    },
  });
  onTestFinished(() => probe.stop());
  return {
    seen,
    reports: (count = 1) => until(() => expect(seen.valid.length, seen.lacks).toBeGreaterThanOrEqual(count)),
    async waitsFor(words: string) {
      await until(() => expect(seen.lacks).toContain(words));
      expect(seen.valid).toEqual([]);
    },
    async fallsSilent() {
      await sleep(150);
      const count = seen.valid.length;
      await sleep(250);
      expect(seen.valid).toHaveLength(count);
    },
  };
}

function child(...argv: string[]) {
  const started = spawn(argv[0], argv.slice(1), { detached: true });
  const pid = started.pid as number;
  onTestFinished(() => void process.kill(-pid, "SIGKILL"));
  return { pid, stdout: started.stdout };
}

async function web(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

describe("an HTTP probe", () => {
  test("waits through an error, a redirect and a hang, and then gives the reply's fields", async () => {
    let status = 503;
    const http = await web((_, reply) => status && reply.writeHead(status, { location: "/" }).end('{"a":1}'));
    const probe = probing({ probe: { http, timeoutMs: 300 } });
    await probe.waitsFor("status is 503");
    status = 302;
    await probe.waitsFor("status is 302");
    status = 0;
    await probe.waitsFor("no answer within 300 ms");
    status = 200;
    await probe.reports(2);
    expect(probe.seen.valid[0]).toMatchObject({ a: 1, endpoint: http });
    status = 500;
    await probe.fallsSilent();
  });

  test("stops reading a reply with no end", async () => {
    await probing({ probe: { http: await web((_, reply) => reply.write(Buffer.alloc(2 ** 20))) } }).reports();
  });

  test("asks nothing of a stranger on its port, unless any owner will do", async () => {
    const asked = vi.fn<RequestListener>((_, reply) => reply.end());
    const [http, { pid }] = [await web(asked), child("sleep", "60")];
    await probing({ probe: { http } }, pid).waitsFor("which another process holds");
    expect(asked).not.toHaveBeenCalled();
    await probing({ probe: { http, anyOwner: true } }, pid).reports();
  });

  test("takes a grandchild's port, and falls silent when that is frozen", async () => {
    const script = `const s = http.createServer((_, r) => r.end()).listen(0, "127.0.0.1", () => console.log("%s", s.address().port))`;
    const { pid, stdout } = child("sh", "-c", '"$0" -e "$1"; :', process.execPath, script);
    const probe = probing({ probe: { http: `http://127.0.0.1:${Number(await once(stdout, "data"))}` } }, pid);
    await probe.reports();
    process.kill(-pid, "SIGSTOP");
    await probe.fallsSilent();
  });
});

describe("a policy probe", () => {
  async function served(wire: WireName, options: MockOptions, cell = follow) {
    const server = await SERVERS[wire](options);
    onTestFinished(() => server.close().catch(() => undefined));
    return { server, ...probing({ role: "policy", probe: { policy: server.url } }, process.pid, cell) };
  }

  test.each(WIRES)("warms %s up once, leaves it alone, and notices its end", async (wire) => {
    const answer = vi.fn(() => [follow.robot.home]);
    const probe = await served(wire, { answer });
    await probe.reports();
    const heard = probe.server.seen.length;
    await probe.reports(5);
    expect([answer.mock.calls.length, probe.server.seen.length]).toEqual([1, heard]);
    await probe.server.close();
    await probe.fallsSilent();
  });

  test.each(["insert", "wipe", "deliver"])("makes a request for %s", async (name) => {
    const cell = await loadCell(name);
    const row = Array(policyContractOf(cell).actionDimensions ?? 7).fill(0.1);
    await (
      await served("openpi", { answer: () => [row], metadata: { reins: { poses: true } } }, cell)
    ).reports();
  });

  test("sends a picture for each camera", async () => {
    const cell = await loadCell("follow", { overrides: { cameras: { wrist: { size: [32, 24] } } } });
    const probe = await served("openpi", { answer: () => [cell.robot.home] }, cell);
    await probe.reports();
    expect(probe.server.seen.at(-1)?.body.wrist["b:shape"]).toEqual([24, 32, 3]);
  });

  test.each<[string, MockOptions]>([
    ["not a dummy", { answer: () => [[0, 0, 0, 0, 0, 0]] }],
    ["not a dummy", { answer: (state) => [state], metadata: { reins: { checkpoint: "dummy_v1" } } }],
    ["actionDimensions is 2, and must be 6", { answer: () => [[1, 2]] }],
    ["not finite", { answer: (state) => [state.with(0, Number.NaN)] }],
    ["no such checkpoint", { answer: () => new Error("no such checkpoint") }],
  ])("waits for: %s", async (words, options) => (await served("openpi", options)).waitsFor(words));
});

describe("an executor probe", () => {
  test("moves nothing, and leaves the one seat to the runtime", async () => {
    const onWrite = vi.fn();
    const served = await serveRobot(
      standing(() => follow.robot.home),
      { cell: follow, port: 0, onWrite },
    );
    onTestFinished(() => served.close());
    const probe = probing({ role: "bridge", probe: { executor: served.url } });
    await probe.reports();
    const remote = await robotAt(served.url, follow);
    await probe.reports(5);
    expect(probe.seen.valid[4]).toMatchObject({
      endpoint: remote.executor.url,
      robot: remote.executor.device,
    });
    await remote.close();
    expect(onWrite).not.toHaveBeenCalled();
  });

  test("waits through no state and placeholder zeros for the true pose", async () => {
    let q: number[] | null = null;
    const served = await serveRobot(
      standing(() => q),
      { cell: follow, port: 0 },
    );
    onTestFinished(() => served.close());
    const probe = probing({ role: "bridge", probe: { executor: served.url, timeoutMs: 500 } });
    await probe.waitsFor("a valid state from");
    q = [0, 0, 0, 0, 0, 0];
    await probe.waitsFor("all zeros");
    q = follow.robot.home;
    await probe.reports();
    expect(probe.seen.valid[0].position).toEqual(q);
  });

  test("gives up in time on a server that never greets", async () => {
    const executor = (await web(() => undefined)).replace("http", "bridge");
    await probing({ role: "bridge", probe: { executor, timeoutMs: 100 } }).waitsFor(
      "no answer within 100 ms",
    );
  });

  function standing(pose: () => number[] | null) {
    const read = (atMs: number) => {
      const q = pose();
      return q && { q, atMs };
    };
    return { read, write() {} };
  }
});

describe("a file probe", () => {
  test("takes no file from an earlier run, nor half of one", async () => {
    const write = (text: string) => writeFileSync(join(cwd, "a.json"), text);
    write('{"ok":true}');
    const probe = probing({ probe: { file: "a.json" }, evidence: { schema: { ok: { equals: true } } } });
    await probe.waitsFor("from before it started");
    write('{"ok":');
    await probe.waitsFor("a JSON object");
    write('{"ok":1}');
    await probe.waitsFor("ok is 1, and must be true");
    write('{"ok":true}');
    await probe.reports();
  });

  test("does not renew feedback by reading it again", async () => {
    const probe = probing({ role: "estimator", probe: { file: "b.json" } });
    const state = { state: [1], frame: "base", units: "rad", uncertainty: 0, clockOffsetMs: 0 };
    writeFileSync(
      join(cwd, "b.json"),
      JSON.stringify({ ...state, inputEndpoint: "a", inputAgeMs: 0, robotEpoch: 1 }),
    );
    await probe.reports();
    await probe.fallsSilent();
  });
});
