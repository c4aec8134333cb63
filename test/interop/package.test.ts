import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { drawn, PATIENCE, useBrowser } from "./console/browser.ts";
import { commitCopy, Folder, manifest, ROOT } from "./package/install.ts";

const LONG_TERM_NODE = "26.15.1";
const NEWEST_NPM = "12.2.3";
const OLDEST_TYPESCRIPT = "5.7.3";
const NODE_WARNING = /\(node:\d+\)/;

const scratch = mkdtempSync(join(tmpdir(), "reins à l'essai "));
const clone = new Folder(join(scratch, "clone"));
const tools = new Folder(join(scratch, "tools"));
const packed = new Folder(join(scratch, "packed"));
const cloned = new Folder(join(scratch, "cloned"), tools.at("node_modules/.bin"));
const tarball = clone.at(`reins-${manifest.version}.tgz`);
const installed = (host: Folder, file = "") => host.at("node_modules/reins", file);
const open = useBrowser();

async function installTarball() {
  clone.write("dist/src/since-deleted.js", "");
  clone.write("bridge/src/reins_bridge/__pycache__/cli.pyc", "");
  await clone.runGently("npm", "pack");
  await packed.install([tarball, "--ignore-scripts", "@types/node@20", `typescript@${OLDEST_TYPESCRIPT}`]);
}

async function installFromGit() {
  await tools.install([`node@${LONG_TERM_NODE}`, `npm@${NEWEST_NPM}`], { allowScripts: { node: true } });
  const typescript = `typescript@${manifest.devDependencies.typescript}`;
  cloned.write(".npmrc", "allow-git=root\n");
  await cloned.install([`git+${pathToFileURL(clone.path)}`, "@types/node@26", typescript]);
  const versions = JSON.parse((await cloned.run("npm", "version", "--json")).stdout);
  expect(versions).toMatchObject({ node: LONG_TERM_NODE, npm: NEWEST_NPM });
}

beforeAll(async () => {
  await commitCopy(clone);
  await Promise.all([installTarball(), installFromGit()]);
}, 600_000);

function filesOf(host: Folder) {
  const entries = readdirSync(installed(host), { recursive: true, encoding: "utf8" });
  const isOwn = (file: string) =>
    !file.startsWith("node_modules") && statSync(installed(host, file)).isFile();
  return entries.filter(isOwn).sort();
}

describe("the tarball", () => {
  it("passes publint", async () => {
    const { messages } = await publint({ pkgDir: installed(packed), pack: false, strict: true });
    expect(messages).toEqual([]);
  });

  it("holds what a fresh clone builds, with nothing left over, in under 3 MB", () => {
    expect(filesOf(packed)).toEqual(filesOf(cloned));
    expect(statSync(tarball).size).toBeLessThan(3e6);
  });

  it("holds every file that its pages link to", () => {
    const links = filesOf(packed)
      .filter((file) => file.endsWith(".md"))
      .flatMap((page) =>
        [...readFileSync(installed(packed, page), "utf8").matchAll(/\]\((?!\w+:)([^)#]+)/g)].map(([, to]) =>
          join(dirname(page), to),
        ),
      );
    expect(links).toContain("docs/console.png");
    expect(links.filter((file) => !existsSync(installed(packed, file)))).toEqual([]);
  });

  it("holds the licences of what the console bundles", () => {
    const licences = readFileSync(installed(packed, "dist/src/console/page/licenses.md"), "utf8");
    const bundled = [...licences.matchAll(/^## (\S+) - \d/gm)].map(([, name]) => name);
    expect(bundled).toEqual(["elkjs", "preact", "three", "uplot"]);
  });

  it("leaves the clone's bin executable, which `npm link` relies on", async () => {
    const { stdout } = await clone.run(clone.at(manifest.bin.reins), "--version");
    expect(stdout).toBe(`${manifest.version}\n`);
  });
});

const HOST = `
import { test } from "node:test";
import { createWorkerRuntime, loadCell, simulate, standIn } from "reins";
import { policyCases, robotCases, taskCases } from "reins/testing";

const cell = await loadCell("follow", { overrides: { robot: { rateHz: 100 } } });
const cases = [
  ...(await robotCases({ cell, robot: simulate })),
  ...policyCases({ cell, policy: standIn }),
  ...taskCases({ cell }).cases,
];
for (const { name, skip, run } of cases) test(name, { skip }, run);
test("a worker", async () => {
  await (await createWorkerRuntime({ cell, policy: standIn(cell) })).run({ durationS: 0.2 });
});
`;

async function view(host: Folder, run: string) {
  const child = spawn(host.at("node_modules/.bin/reins"), ["view", run], { cwd: host.path, env: host.env });
  onTestFinished(() => void child.kill());
  let printed = "";
  while (!/http:\S+\s/.test(printed)) printed += await once(child.stdout, "data");
  return /http:\S+/.exec(printed)?.[0] ?? "";
}

const HOSTS = [
  ["from the tarball with no install scripts, with the oldest TypeScript", packed],
  ["from a git URL on the long-term Node, with the newest npm and TypeScript", cloned],
] as const;

describe.each(HOSTS)("installed %s", (_, host) => {
  it("runs the default cell with no warning", async () => {
    const { stdout, stderr } = await host.reins("run", "--out", "first");
    expect(stdout).toContain("insert succeeded");
    expect(stderr).not.toMatch(NODE_WARNING);
  });

  it("draws that run in the console, and plays a story of the gallery", async () => {
    const url = await view(host, "first");
    const page = await open(url);
    await drawn(page);
    await page.getByRole("region", { name: "Scene" }).locator("canvas").waitFor();
    await page.goto(`${url}?stories`);
    await page.getByText("stale-state", { exact: true }).click();
    const cause = page.getByRole("region", { name: "First cause" });
    await expect.poll(() => cause.textContent(), PATIENCE).toContain("STALE_STATE");
  });

  it("compiles in a strict host without skipLibCheck", async () => {
    const compilerOptions = {
      strict: true,
      target: "ES2023",
      lib: ["ES2023"],
      module: "NodeNext",
      types: ["node"],
    };
    host.write("tsconfig.json", { compilerOptions, files: ["host.ts"] });
    host.write("host.ts", HOST);
    await host.runGently("npx", "--no", "--", "tsc");
  }, 180_000);
});

// The rest of the suite does these two on Node 20.

it("passes the host's cases under node:test on the long-term Node", async () => {
  const { stdout } = await cloned.run("node", "--test-reporter=tap", "host.js");
  expect(stdout).toMatch(/^ok \d+ - covers every transition$/m);
  expect(stdout).toMatch(/^# fail 0\n# cancelled 0\n# skipped 1$/m);
}, 180_000);

it("brings up the ready example on the long-term Node", async () => {
  const { stdout, stderr } = await cloned.reins("up", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ skill: "insert", outcome: "succeeded" });
  expect(stderr).not.toMatch(NODE_WARNING);
});

it("replays a record of Node 20 on the long-term Node, only with its way of taking powers", async (context) => {
  context.skip(!process.version.startsWith("v20."), "The record must be made on Node 20.");
  await packed.reins("run", "follow", "--duration", "1", "--json", "--out", "old");
  const refused = cloned.reins("replay", packed.at("old"));
  await expect(refused).rejects.toThrow(`The record was made on Node ${process.versions.node}`);
  const bin = installed(cloned, manifest.bin.reins);
  const { stdout } = await cloned.run("node", "--no-use-std-math-pow", bin, "replay", packed.at("old"));
  expect(stdout).toMatch(/^All \d+ ticks gave the same commands/);
});

it.each([
  ["the package's folder", installed(packed, "bridge")],
  ["a git URL", `git+${pathToFileURL(clone.path)}#subdirectory=bridge`],
])("installs the Python bridge from %s", async (name, source) => {
  const site = new Folder(join(scratch, name));
  const uv = join(ROOT, ".venv/bin/uv");
  await site.run(uv, "venv", "--python", join(ROOT, ".venv/bin/python"), "venv");
  await site.runGently(uv, "pip", "install", "--python", "venv", source);
  expect((await site.run("venv/bin/reins-bridge", "--help")).stdout).toContain("usage: reins-bridge");
});
