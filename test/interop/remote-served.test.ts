import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { audit, loadCell, replay, robotAt } from "../../dist/src/index.js";
import { robotCases } from "../../dist/src/testing/api.js";
import { DIST, reins, scratch, start } from "../cli/reins.ts";

/** A ready cell with some of its text changed. */
function copyOf(name, changes) {
  const cells = join(DIST, "../cells");
  const text = changes.reduce(
    (sofar, [from, to]) => sofar.replace(from, to),
    readFileSync(join(cells, `${name}.yaml`), "utf8"),
  );
  const file = join(scratch, `${name}-${Math.random()}.yaml`);
  writeFileSync(file, text.replaceAll(": models/", `: ${cells}/models/`));
  return file;
}

async function serve(cell) {
  const { child, output } = start("src/cli/main.js", ["serve", cell, "--port", "0"]);
  onTestFinished(() => void child.kill("SIGKILL"));
  await expect.poll(() => output.stdout + output.stderr, { timeout: 30_000 }).toContain("bridge://");
  return output.stdout.trim().split(" ").at(-1);
}

it.each([
  ["position", "admittance"],
  ["torque", "impedance"],
])(
  "inserts through `reins serve` under %s commands",
  async (kind, controller) => {
    const cell = copyOf("insert", [["controller: admittance", `controller: ${controller}`]]);
    expect((await loadCell(cell)).contact.controller).toBe(controller);
    const out = join(scratch, kind);
    const { stdout } = await reins("run", cell, "--robot", await serve(cell), "--out", out, "--json");
    const summary = JSON.parse(stdout);
    expect(summary).toMatchObject({ cause: null, outcome: "succeeded", clock: "paced" });
    expect(await audit(out)).toMatchObject({ passed: true });
    expect(await replay(out)).toMatchObject({ matches: true });
  },
  120_000,
);

it("gives the conformance suite a robot", async () => {
  const file = copyOf("follow", []);
  const [cell, url] = await Promise.all([loadCell(file), serve(file)]);
  const cases = await robotCases({ cell, robot: () => robotAt(url, cell) });
  for (const { name, run, skip } of cases) if (!skip) await expect(run(), name).resolves.toBeUndefined();
}, 120_000);
