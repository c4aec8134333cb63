import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadCell, replay } from "../../dist/src/index.js";
import { reins } from "../cli/reins.ts";
import { limitBreaches } from "../stories/promises.ts";
import { lastMotionMs, quickSite, siteWith } from "./bringup/sites.ts";

const sh = (script) => ({ command: ["sh", "-c", script], evidence: { maxAgeMs: 600_000 } });
const READY = "echo {} >&$REINS_EVIDENCE_FD";

test("the ready example completes insert", async (context) => {
  const site = siteWith(context, {});
  const { ended } = site.command([]);
  const { evidence } = await site.until(
    "the dashboard",
    () => site.manifest?.nodes.dashboard.lives[0]?.ready,
  );
  expect(await (await fetch(evidence.endpoint)).text()).toMatch(/waist +-0\.\d+ rad/);
  expect((await fetch(evidence.endpoint, { method: "POST" })).status).toBe(405);
  expect((await fetch(evidence.endpoint, { headers: { Origin: evidence.endpoint } })).status).toBe(403);

  const { code, stdout } = await ended;
  expect(JSON.parse(stdout)).toMatchObject({
    skill: "insert",
    outcome: "succeeded",
    bringup: { kind: "finished", restarts: 0 },
  });
  expect(JSON.parse(stdout).policy).toMatch(/^ws:/);
  expect(code).toBe(0);
  const { robot, estimator } = Object.fromEntries(
    site.manifest.permits[0].snapshot.map((proof) => [proof.node, proof.evidence]),
  );
  for (const [joint, position] of robot.position.entries())
    expect(estimator.state[joint]).toBeCloseTo(position, 2);
  expect(await site.faults()).toEqual({});
  expect(await reins("audit", site.out)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/B4 .* held/),
  });
  expect(await replay(site.out)).toMatchObject({ matches: true });
});

describe.concurrent("Termination signal leaves children running", () => {
  async function signalled(context, signal) {
    const site = quickSite(context, {
      polite: sh(`${READY}; exec sleep 600`),
      stubborn: sh(`trap '' TERM; ${READY}; exec sleep 600`),
      parent: sh(`(sleep 600 & wait) & ${READY}; wait`),
    });
    const { pid, ended } = site.command();
    await site.moving();
    expect(site.processes.length).toBeGreaterThan(10);
    site.signal(pid, signal);
    const result = await ended;
    if (signal === "SIGKILL") await site.until("the orphans to end", () => site.processes.length === 0);
    const positions = site.writes.map(({ q }) => q);
    const cell = await loadCell(join(site.folder, "cell.yaml"));
    expect(positions.at(-1)).toEqual(positions.at(-2));
    expect([...limitBreaches(cell, positions)]).toEqual([]);
    return { site, ...result };
  }

  test.for(["SIGINT", "SIGTERM"])(
    "%s stops the robot first, and then each child",
    async (signal, context) => {
      const { site, stdout } = await signalled(context, signal);
      expect(await site.faults()).toEqual({});
      expect(JSON.parse(stdout).bringup.kind).toBe("interrupted");
      const { nodes, shutdown } = site.manifest;
      const [polite, stubborn] = [nodes.polite.lives[0].exit, nodes.stubborn.lives[0].exit];
      const exitsMs = ["runtime", "policy", "estimator", "robot", "polite"].map(
        (name) => nodes[name].lives[0].exit.atMs,
      );
      const order = [lastMotionMs(site), ...exitsMs];
      expect(order).toEqual(order.toSorted((a, b) => a - b));
      expect(polite.escalation).toEqual(["SIGTERM"]);
      expect(stubborn.escalation).toEqual(["SIGTERM", "SIGKILL"]);
      expect(stubborn.atMs - shutdown.at(-1).fromMs).toBeGreaterThan(1990);
    },
  );

  test("after SIGKILL the robot stops, no descendant is left, and only the seal is missing", async (context) => {
    const { site } = await signalled(context, "SIGKILL");
    expect(await site.faults()).toEqual({ B5: expect.stringContaining("no seal") });
  });
});

describe.concurrent("reins up", () => {
  async function expectRefusal(context, nodes, message) {
    const site = siteWith(context, { first: sh("touch started"), ...nodes });
    const { code, stderr } = await site.command().ended;
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(code).toBe(2);
    expect(existsSync(join(site.folder, "started"))).toBe(false);
  }

  test.for([
    [
      "a cycle",
      { hen: { ...sh(""), needs: ["egg"] }, egg: { ...sh(""), needs: ["hen"] } },
      /hen.*egg.*hen|egg.*hen.*egg/,
    ],
    ["an unknown dependency", { hen: { ...sh(""), needs: ["fox"] } }, /"fox"/],
    ["a missing executable", { hen: { command: ["./no-such-program"] } }, /hen.*no-such-program/],
  ])("names %s, and starts nothing", ([, nodes, message], context) => expectRefusal(context, nodes, message));

  test("names a port in use, and starts nothing", async (context) => {
    const server = createServer().listen(0, "127.0.0.1");
    context.onTestFinished(() => void server.close());
    await once(server, "listening");
    const { port } = server.address();
    await expectRefusal(context, { hen: { ...sh(""), ports: [port] } }, new RegExp(`${port}`));
  });

  test("passes an argument with shell syntax as text", async (context) => {
    const words = ["$(touch ran); `touch ran` > ran", "* $HOME 'a  b'"];
    const script = "fs.writeFileSync('heard', JSON.stringify(process.argv.slice(1)))";
    const step = { command: ["{node}", "-e", script, ...words], once: true, probe: { file: "heard" } };
    const site = siteWith(context, { step });
    expect((await site.command().ended).code).toBe(0);
    expect(JSON.parse(readFileSync(join(site.folder, "heard"), "utf8"))).toEqual(words);
    expect(existsSync(join(site.folder, "ran"))).toBe(false);
  });
});
