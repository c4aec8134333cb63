import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sealFor } from "../../dist/src/audit/bringup/seal.js";
import { audit, createRuntime, loadCell, simulate, standIn } from "../../dist/src/index.js";
import { reins } from "../cli/reins.ts";
import { quickSite, siteWith } from "./bringup/sites.ts";

test.concurrent("a bring-up that left no record says why once, is explained, and claims no promise", async (context) => {
  const site = siteWith(context, { hen: { command: ["sh", "-c", "exit 3"], restarts: 1 } });
  const { stderr } = await site.command().ended;
  expect(stderr.match(/See logs\/hen\.log/g)).toHaveLength(1);
  expect(await reins("explain", site.out)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/failed\. Node "hen".*code 3.*Restarts: hen 1.*logs.*No runtime left/s),
  });
  const { stdout } = await reins("audit", site.out);
  expect(stdout.match(/P\d .* not checked/g)).toHaveLength(8);
  expect(stdout).not.toContain("kept every promise");
  const { promises } = JSON.parse((await reins("audit", site.out, "--json")).stdout);
  expect(Object.values(promises).map(({ held }) => held)).toEqual(Array(8).fill(null));
});

test.concurrent("an interruption is the first cause, and only a runtime with a permit must show ticks", async (context) => {
  const site = quickSite(context);
  const { pid, ended } = site.command();
  await site.moving();
  site.signal(pid, "SIGINT");
  expect(JSON.parse((await ended).stdout).cause).toMatchObject({ code: "INTERRUPTED", count: 1 });

  const [cell, tickless] = [await loadCell("follow"), join(site.out, "run-2")];
  mkdirSync(tickless);
  await (
    await createRuntime({ cell, robot: await simulate(cell), policy: standIn(cell), record: tickless })
  ).close();
  const { manifest } = site;
  const { lives } = manifest.nodes.runtime;
  lives.push({ ...lives[0], lifecycleEpoch: 2, record: "run-2" });
  writeFileSync(join(site.out, "bringup.json"), JSON.stringify({ ...manifest, seal: sealFor(manifest) }));
  expect((await audit(site.out)).promises.P8.held).toBe(true);
  expect((await reins("explain", site.out)).stdout).toMatch(
    /^The bring-up was interrupted.*First cause: INTERRUPTED/s,
  );
  cpSync(join(tickless, "record.mcap"), join(site.out, "record.mcap"));
  expect((await audit(site.out)).promises.P8.first.message).toMatch(/no ticks/);
});
