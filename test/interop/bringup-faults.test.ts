import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { policyCommand, robotCommand } from "../../dist/bench/upsets/graph.js";
import { lastMotionMs, livesOf, packets, started } from "./bringup/sites.ts";

const ONCE = { restarts: 0 };
const ESTIMATOR = join(import.meta.dirname, "../../dist/src/bringup/example/estimator.js");

/** The example's estimator, after a line of mischief. */
const estimatorAfter = (line) => ({
  command: ["{node}", "-e", `${line}; import(process.argv[1])`, ESTIMATOR, "{robot.endpoint}"],
  ...ONCE,
});

/** It must be refused for that reason, and nothing may start on it. */
async function expectRefused({ site, up }, node, reason) {
  const refused = () => site.manifest.nodes[node].lives[0]?.refusals.some(({ why }) => reason.test(why));
  await site.until(`a refusal of ${node}`, refused);
  await sleep(300);
  await up.close();
  expect(site.manifest.nodes[node].lives[0].ready).toBeNull();
  await expectNeverActive(site);
}

async function expectNeverActive(site) {
  expect(site.manifest).toMatchObject({ permits: [], nodes: { runtime: { lives: [] } } });
  expect(site.writes).toEqual([]);
  expect(await site.faults()).toEqual({});
}

/** Its one permit was revoked for that reason, and the robot came to rest. */
async function expectRevoked({ site, ended }, reason) {
  expect((await ended).bringup).toMatchObject({ kind: "failed", why: expect.stringMatching(reason) });
  expect(site.manifest.permits).toMatchObject([{ revoked: { why: expect.stringMatching(reason) } }]);
  expect(site.isMoving).toBe(false);
  expect(await site.faults()).toEqual({});
}

/** Kills a node mid-motion. All restarts, the robot stays still, and only a resume moves it. */
async function killAndResume({ site, up }, node) {
  await site.moving();
  site.signal(site.pidOf(node), "SIGKILL");
  await site.until("the restart", () => site.state === "AWAITING_PERSON");
  await sleep(700);
  expect(lastMotionMs(site)).toBeLessThan(site.manifest.transitions.at(-1).atMs);
  expect(site.manifest.nodes[node].lives[0].failure.why).toContain("SIGKILL");
  const blamed = new RegExp(`^Node "${node}"`);
  expect(site.manifest.permits).toMatchObject([{ revoked: { why: expect.stringMatching(blamed) } }]);
  up.human.resume();
  await site.moving();
  await up.close();
  expect(site.manifest.permits).toHaveLength(2);
  return site.manifest;
}

describe.concurrent("the faults of a bring-up", () => {
  test("1: a policy server that is alive but ready late is waited for", async (context) => {
    const { site, up, waits } = await started(context, {
      policy: { command: policyCommand({ loadMs: 4000 }) },
    });
    await site.moving();
    await up.close();
    const { policy, runtime } = site.manifest.nodes;
    expect(policy.lives).toHaveLength(1);
    expect(runtime.lives[0].startedAtMs).toBeGreaterThan(policy.lives[0].startedAtMs + 4000);
    expect(waits).toContainEqual(expect.stringMatching(/^runtime: .*policy to be ready/));
    expect(await site.faults()).toEqual({});
  });

  test.for([
    ["stale", { isStale: true }, /fresh feedback/],
    ["all zeros", { poweredAfterMs: 1e9 }, /all zeros/],
  ])("2: feedback that is %s starts no estimator", async ([, quirks, reason], context) => {
    const run = await started(context, { robot: { command: robotCommand(quirks) } });
    await expectRefused(run, "robot", reason);
    expect(run.site.manifest.nodes.estimator.lives).toEqual([]);
  });

  test("2: feedback from another robot epoch is refused", async (context) => {
    const estimator = estimatorAfter("process.env.REINS_ROBOT_EPOCH = 7");
    await expectRefused(await started(context, { estimator }), "estimator", /robotEpoch is 7/);
  });

  test("2: feedback that goes stale mid-motion revokes the permit", async (context) => {
    const run = await started(context, { robot: ONCE, estimator: ONCE, runtime: ONCE });
    await run.site.moving();
    run.site.signal(run.site.pidOf("robot"), "SIGUSR2");
    // Three nodes see it, and any may be heard first.
    await expectRevoked(run, /lacks (fresh feedback|a valid state)/);
  });

  test("3: an estimator that reads another robot is refused", async (context) => {
    const run = await started(context, {
      other: { command: robotCommand() },
      estimator: { needs: ["robot", "other"], command: ["{node}", ESTIMATOR, "{other.endpoint}"] },
    });
    await expectRefused(run, "estimator", /a matching endpoint/);
  });

  test("3: an active estimator whose config generation changes revokes the permit", async (context) => {
    const estimator = estimatorAfter("process.on('SIGUSR2', () => process.env.REINS_CONFIG_GENERATION++)");
    const run = await started(context, { estimator });
    await run.site.moving();
    run.site.signal(run.site.pidOf("estimator"), "SIGUSR2");
    await expectRevoked(run, /"estimator" lacks this config generation/);
  });

  test("4: a checkpoint that fails to load is retried, and then ends the bring-up", async (context) => {
    const policy = { command: policyCommand({ checkpoint: "lost.json" }), restarts: 1 };
    const { site, ended } = await started(context, { policy });
    expect(await ended).toMatchObject({
      ok: false,
      bringup: { why: expect.stringMatching(/"policy" exited/) },
    });
    expect(site.manifest.nodes.policy.lives).toMatchObject([{ ready: null }, { ready: null }]);
    expect(readFileSync(join(site.out, "logs/policy.log"), "utf8")).toContain("lost.json");
    await expectNeverActive(site);
  });

  test("4: a dummy policy is refused", async (context) => {
    const policy = { command: policyCommand({ isDummy: true }) };
    await expectRefused(await started(context, { policy }), "policy", /not a dummy/);
  });

  test("5: a critical node's exit with code 0 before activation opens nothing", async (context) => {
    const { site, ended } = await started(context, { estimator: estimatorAfter("process.exit(0)") });
    expect((await ended).bringup.why).toMatch(/"estimator" exited with code 0/);
    await expectNeverActive(site);
  });

  test("5: a policy's exit after activation restarts it and the runtime", async (context) => {
    const run = await started(context);
    const manifest = await killAndResume(run, "policy");
    expect(livesOf(manifest)).toEqual({
      ports: 1,
      robot: 1,
      estimator: 1,
      policy: 2,
      runtime: 2,
      dashboard: 1,
    });
    expect(await run.site.faults()).toEqual({});
  });

  test("5: a bridge's exit after activation restarts everything under a new robot epoch", async (context) => {
    const run = await started(context);
    const manifest = await killAndResume(run, "robot");
    expect(Object.values(livesOf(manifest))).toEqual([2, 2, 2, 2, 2, 2]);
    expect(manifest.permits.map(({ robotEpoch }) => robotEpoch)).toEqual([1, 2]);
    expect(await run.site.faults()).toEqual({});
  });

  test("6: a dashboard's restart leaves a gap, and the same lease", async (context) => {
    const { site, up } = await started(context);
    await site.moving();
    await site.until("the dashboard", () => site.manifest.nodes.dashboard.lives[0].ready);
    site.signal(site.pidOf("dashboard"), "SIGKILL");
    await site.until("the gap's end", () => site.manifest.gaps[0]?.toMs);
    await site.moving();
    await up.close();
    expect(livesOf(site.manifest)).toEqual({
      ports: 1,
      robot: 1,
      estimator: 1,
      policy: 1,
      runtime: 1,
      dashboard: 2,
    });
    expect(site.manifest.permits).toHaveLength(1);
    const leased = (await packets(site.out, "command")).filter(({ holder }) => holder === "proposer");
    expect(new Set(leased.map(({ epoch }) => epoch)).size).toBe(1);
    expect(await site.faults()).toEqual({});
  });

  test("7: an estimator's restart inherits nothing, and restores no authority", async (context) => {
    const run = await started(context);
    const manifest = await killAndResume(run, "estimator");
    expect(livesOf(manifest)).toEqual({
      ports: 1,
      robot: 1,
      estimator: 2,
      policy: 1,
      runtime: 2,
      dashboard: 1,
    });
    expect(manifest.permits[1].snapshot).toContainEqual(
      expect.objectContaining({ node: "estimator", lifecycleEpoch: 2 }),
    );
    expect(await run.site.faults()).toEqual({});
  });

  test("8: a shutdown hook that hangs is ended with its grandchild", async (context) => {
    const hook = "trap '' TERM; (sleep 600 & touch grandchild; wait) & wait";
    const { site, up } = await started(context, {
      estimator: { stop: { command: ["sh", "-c", hook], graceS: 1 } },
    });
    await site.moving();
    await up.close();
    expect(existsSync(join(site.folder, "grandchild"))).toBe(true);
    const { nodes, shutdown } = site.manifest;
    expect(nodes.estimator.lives[0].exit).toMatchObject({
      inTime: false,
      escalation: expect.arrayContaining(["hook", "SIGTERM"]),
    });
    const step = shutdown.find(({ step }) => step === "STOPPING_ESTIMATORS");
    expect(step.inTime).toBe(false);
    expect(lastMotionMs(site)).toBeLessThan(step.fromMs);
    expect(await site.faults()).toEqual({});
  });
});

describe.concurrent("Placeholder zeros taken as the pose", () => {
  const pose = [0, -1.57, 1.57, 0, 1, 0];

  test("nothing is ready or sent until the robot is powered, and the first command is its pose", async (context) => {
    const { site, up } = await started(context, {
      robot: { command: robotCommand({ pose, poweredAfterMs: 3000 }) },
    });
    await site.until("a command", () => site.writes[0]);
    await up.close();
    const [{ startedAtMs, ready, refusals }] = site.manifest.nodes.robot.lives;
    expect(refusals[0].why).toContain("all zeros");
    expect(ready.heardAtMs).toBeGreaterThan(startedAtMs + 3000);
    expect(site.writes[0].q).toEqual(pose);
    expect((await packets(site.out, "command"))[0].sent).toEqual(pose);
    expect(await site.faults()).toEqual({});
  });

  test("waiting too long fails, naming the robot", async (context) => {
    const robot = { command: robotCommand({ pose, poweredAfterMs: 1e9 }), startTimeoutS: 5, ...ONCE };
    const { site, ended } = await started(context, { robot });
    expect((await ended).bringup).toMatchObject({
      kind: "failed",
      why: expect.stringMatching(/"robot" waited over 5 s/),
    });
    await expectNeverActive(site);
  });
});
