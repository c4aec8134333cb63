import { join } from "node:path";
import { expect, test } from "vitest";
import { openRunView } from "../../../dist/src/console/data/run-view.js";
import { explainBringup, openConsole } from "../../../dist/src/index.js";
import { packets, quickSite, siteWith, started } from "../bringup/sites.ts";
import { answer, ask, served, untilStatus } from "./clients.ts";

async function liveConsole({ onTestFinished }, run: string) {
  const { url, close } = await openConsole({ run, live: true });
  onTestFinished(close);
  return url;
}

async function statusOf(run: string) {
  const opened = await openRunView(run);
  return opened.status().finally(() => opened.close());
}

const timesOf = ({ bringup }, state: string) =>
  bringup
    .find(({ role }) => role === "runtime")
    .transitions.filter(({ to }) => to === state)
    .map(({ t }) => t);

test.concurrent("`reins up --view` shows the run live, with the nodes on its clock", async (context) => {
  const site = quickSite(context);
  const args = ["up", join(site.folder, "cell.yaml"), "--view", "--out", site.out];
  const { url, child, ended } = await served(args, {}, context.onTestFinished);
  const { bringup } = await untilStatus(url, ({ state }) => state === "live");
  expect(bringup.map(({ name }) => name)).toEqual(Object.keys(site.manifest.nodes));
  await site.moving();
  expect((await statusOf(site.out)).state).toBe("live");
  child.kill("SIGINT");
  await ended;
  const status = await statusOf(site.out);
  const firstLease = (await packets(site.out, "command")).find(({ lease }) => lease !== null);
  expect(status.state).toBe("sealed");
  expect(timesOf(status, "STARTING")[0]).toBeLessThan(0);
  expect(timesOf(status, "READY")[0]).toBeGreaterThan(0);
  expect(timesOf(status, "READY")[0]).toBeLessThanOrEqual(firstLease.t);
  expect(timesOf(status, "STOPPED")[0]).toBeGreaterThan(status.endMs);
});

test.concurrent("the console follows a runtime's restart, live and afterwards", async (context) => {
  const { site, up } = await started(context);
  const url = await liveConsole(context, site.out);
  await site.moving();
  await untilStatus(url, ({ state }) => state === "live");
  site.signal(site.pidOf("policy"), "SIGKILL");
  await site.until("the restart", () => site.state === "AWAITING_PERSON");
  // Until it may move again, the stop is what a person needs to see.
  const waiting = await answer(url, "/api/status");
  expect([waiting.state, waiting.cause === null]).toEqual(["live", false]);
  up.human.resume();
  await site.moving();
  const restarted = await answer(url, "/api/status");
  expect(restarted).toMatchObject({ state: "live", outcome: null });
  expect(timesOf(restarted, "READY").map(Math.sign)).toEqual([-1, 1]);
  await up.close();
  const last = (await packets(join(site.out, "run-2"), "command")).at(-1);
  for (const status of [await answer(url, "/api/status"), await statusOf(site.out)])
    expect(status).toMatchObject({ state: "sealed", endMs: expect.closeTo(last.t, 2) });
  expect((await answer(url, `/api/moment?t=${last.t}`)).t).toBe(last.t);
});

test.concurrent("says why a bring-up has no record, also to a page that waits for one", async (context) => {
  const site = siteWith(context, {
    arm: { role: "bridge", command: ["sh", "-c", "exit 3"], restarts: 0 },
    runtime: { role: "runtime", needs: ["arm"] },
  });
  const waiting = ask(await liveConsole(context, site.out), "/api/run");
  await (await site.open()).run();
  const why = `no record to show. ${explainBringup(site.out)?.ending?.why}`;
  expect(JSON.parse((await waiting).body).error).toContain(why);
  await expect(openRunView(site.out)).rejects.toThrow(why);
});
