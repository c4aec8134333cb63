import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { publint } from "publint";
import { afterAll, beforeAll, expect, it } from "vitest";

const root = resolve(import.meta.dirname, "../..");
const host = mkdtempSync(join(tmpdir(), "reins-host-"));
const unpacked = join(host, "node_modules/reins");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

async function run(program: string, args: string[], cwd = host) {
  const { stdout } = await promisify(execFile)(program, args, { cwd }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

// The host sees only what the package declares, so an import of a development dependency fails.
beforeAll(async () => {
  await run("npm", ["pack", "--ignore-scripts", "--silent", "--pack-destination", host], root);
  mkdirSync(unpacked, { recursive: true });
  await run("tar", ["-xzf", `reins-${manifest.version}.tgz`, "-C", unpacked, "--strip-components=1"]);
  for (const name of [...Object.keys(manifest.dependencies), "@types/node"]) {
    const link = join(host, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(root, "node_modules", name), link);
  }
  writeFileSync(join(host, "package.json"), '{ "type": "module" }');
}, 120_000);
afterAll(() => rmSync(host, { recursive: true }));

it("passes publint", async () => {
  const { messages } = await publint({ pkgDir: unpacked, pack: false, strict: true, level: "warning" });
  expect(messages).toEqual([]);
});

it.each(["follow", "insert", "wipe"])("runs and records the %s cell from its bin", async (cell) => {
  const bin = join(unpacked, manifest.bin.reins);
  const printed = await run(process.execPath, [bin, "run", cell, "--duration", "0.5", "--json"]);
  expect(JSON.parse(printed)).toMatchObject({ cell, record: expect.stringContaining("record.mcap") });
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

it("compiles in a strict host without skipLibCheck, whose cases then pass under node:test", async () => {
  const compilerOptions = {
    strict: true,
    target: "ES2023",
    lib: ["ES2023"],
    module: "NodeNext",
    types: ["node"],
  };
  writeFileSync(join(host, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["host.ts"] }));
  writeFileSync(join(host, "host.ts"), HOST);
  await run(join(root, "node_modules/.bin/tsc"), ["-p", "."]);
  const report = await run(process.execPath, ["--test-reporter=tap", "host.js"]);
  expect(report).toMatch(/^ok \d+ - covers every transition$/m);
  expect(report).toMatch(/^# fail 0\n# cancelled 0\n# skipped 1$/m);
}, 180_000);
