import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { readBringup } from "../../src/index.ts";
import { CELL, writeCell } from "../cell/fixture.ts";
import { DIST, reins, start } from "../cli/reins.ts";

const page = readFileSync(new URL("../../docs/bringup.md", import.meta.url), "utf8");
const snippet = (language: string) =>
  new RegExp(`### Reporting.*?\`\`\`${language}\\n(.*?)\`\`\``, "s").exec(page)?.[1] ?? "";
const saying = (evidence: object) => ({
  command: ["sh", "-c", 'printf "%s\\n" "$0" >&$REINS_EVIDENCE_FD; exec sleep 60', JSON.stringify(evidence)],
  evidence: { maxAgeMs: 60_000 },
});
const HOSTILE = { problem: "a \x1b[2J\x1b]0;title\x07\x9b31m\r\nforged\u202e" };

function cellWith(nodes: object) {
  const file = writeCell(`${CELL}bringup: ${JSON.stringify({ nodes })}\n`);
  const out = join(dirname(file), "out");
  return { out, args: ["up", file, "--out", out] };
}

function up(nodes: object) {
  const { out, args } = cellWith(nodes);
  const started = start("src/cli/main.js", [...args, "--json"]);
  onTestFinished(() => void started.child.kill());
  const says = (words: RegExp) => vi.waitFor(() => expect(started.output.stderr).toMatch(words), 20_000);
  return { ...started, out, says };
}

test("the page's three programs report evidence", async () => {
  const evidence = { schema: { calibrated: { equals: true }, configGeneration: { type: "integer" } } };
  const { says, child, ended } = up({
    sh: { evidence, command: ["sh", "-c", snippet("sh")] },
    python: { evidence, command: ["python3", "-c", snippet("python")] },
    js: { evidence, command: ["{node}", "--input-type=module", "-e", snippet("js")] },
  });
  for (const name of ["sh", "python", "js"]) await says(new RegExp(` ${name} +ready`));
  child.kill();
  expect(JSON.parse((await ended).stdout).bringup.restarts).toBe(0);
});

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "%s shuts down and seals the manifest",
  async (signal) => {
    const { says, child, ended, out } = up({ a: saying(HOSTILE), b: { ...saying({}), needs: ["a"] } });
    await says(/forged/);
    child.kill(signal);
    const { code, stdout, stderr } = await ended;
    expect([code, JSON.parse(stdout).bringup.kind]).toEqual([1, "interrupted"]);
    expect(readBringup(out).seal).not.toBeNull();
    expect(stderr).toContain(`b           waiting for a to be ready (log: ${join(out, "logs/b.log")})`);
    expect(stderr).not.toMatch(/[^ -~\n]|^forged/m);
  },
);

test("a step counts by the file that it wrote, and not by one that was there", async () => {
  const step = { once: true, restarts: 0, probe: { file: "made" } };
  const good = await up({ a: { ...step, command: ["touch", "made"] } }).ended;
  expect([good.code, JSON.parse(good.stdout).bringup.kind]).toEqual([0, "finished"]);
  const stale = await up({ a: { ...step, command: ["true"], probe: { file: "{cell}" } } }).ended;
  expect([stale.code, JSON.parse(stale.stdout).bringup.why]).toEqual([
    1,
    expect.stringContaining("from before it started"),
  ]);
});

test("a probe's port that is in use, or a cell with no graph, is bad input", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const { ended, out } = up({ web: { command: ["true"], probe: { http: `http://127.0.0.1:${port}` } } });
  const { code, stdout } = await ended;
  expect([code, JSON.parse(stdout).error]).toEqual([2, expect.stringContaining(`"web" needs port ${port}`)]);
  expect(existsSync(out)).toBe(false);
  expect(await reins("up", "follow")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no `bringup`"),
  });
});

const IN_TERMINAL = `
import fcntl, os, pty, struct, sys, termios
pid, fd = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 12, 60, 0, 0))
    os.execve(sys.argv[1], sys.argv[1:], {**os.environ, "TERM": "xterm"})
seen = b""
try:
    while part := os.read(fd, 65536):
        if b"forged" not in seen and b"forged" in seen + part:
            os.write(fd, b"q")
        seen += part
except OSError:
    pass
sys.stdout.buffer.write(seen)
`;

test("on a terminal the table fits the screen, puts what waits first, and q ends it", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 15 }, (_, at) => [`n${at}`, { ...saying({}), needs: ["last"] }]),
  );
  const { args, out } = cellWith({ ...many, last: saying(HOSTILE) });
  const argv = ["-c", IN_TERMINAL, process.execPath, join(DIST, "src/cli/main.js"), ...args];
  const { stdout } = await promisify(execFile)("python3", argv, { timeout: 20_000 });
  const text = stdout.replaceAll("\x1b", "^").replaceAll("\r", "");
  const pictures = [...text.matchAll(/\^\[\?7l(.*?)\^\[\?7h\n(?:\^\[(\d+)A\^\[J)?/gs)];
  for (const [, picture, erased] of pictures.slice(0, -1)) {
    expect(Number(erased)).toBe(picture.split("\n").length);
    expect(Number(erased)).toBeLessThan(12);
    expect(picture).not.toMatch(/\^|[^ -~\n]/);
  }
  expect(text).toContain(`The logs are in ${join(out, "logs")}`);
  expect(text).toMatch(/log\n +last +other +starting +0 +last\.log\n +waiting for a .*forged/);
  expect(readBringup(out).ending?.kind).toBe("interrupted");
});
