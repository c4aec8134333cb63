import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { bringupChart } from "../../machines/bringup.ts";
import { lifecycleChart } from "../../machines/lifecycle.ts";
import { nodesOf } from "../../machines/structure.ts";
import { virtualBringUp } from "./virtual-host.ts";

const GRAPH = {
  calibrate: { once: true },
  bridge: { role: "bridge" },
  estimator: { role: "estimator", needs: ["bridge", "calibrate"] },
  policy: { role: "policy" },
  fallback: { role: "policy" },
  recorder: { role: "recorder" },
  runtime: { role: "runtime", needs: ["bridge", "estimator", "policy"] },
  dashboard: { role: "dashboard", needs: ["bridge"] },
};
const NAMES = Object.keys(GRAPH);
const changed = (name, settings) => ({ ...GRAPH, [name]: { ...GRAPH[name], ...settings } });
const permitted = (graph = GRAPH, options = {}) => virtualBringUp(graph, options).pass(100);
const restarted = (world) => NAMES.filter((name) => world.epochs()[name] > 1);
const interrupt = { kind: "interrupted", why: "Asked." };

it.each([lifecycleChart, bringupChart])("describes each state of $id, and has no timer", (chart) => {
  for (const { description, after, invoke } of nodesOf(chart.root).filter(({ parent }) => parent))
    expect([typeof description, after, invoke]).toEqual(["string", [], []]);
});

describe("a reader of a bridge that is heard to fail first", () => {
  const failBoth = (graph, gapMs) => {
    const world = permitted(graph, { attended: false });
    world.programs.estimator.exit(1);
    world.pass(gapMs).programs.bridge.exit(9);
    return world.pass(5000);
  };

  it.each([3, 0])("is not blamed for the bridge's death, with %i restarts", (restarts) => {
    const { manifest, ending } = failBoth(changed("estimator", { restarts }), 2);
    expect(manifest.permits[0].revoked.why).toMatch(/^Node "bridge" exited with code 9.*"estimator"/);
    expect(ending.why).toMatch(/^Node "bridge" exited with code 9/);
  });

  it("is blamed if the bridge lives on for a while", () => {
    const world = permitted();
    world.programs.estimator.exit(1);
    world.pass(1000).programs.bridge.exit(9);
    expect(world.manifest.permits[0].revoked.why).toBe('Node "estimator" exited with code 1.');
  });
});

describe("starting", () => {
  it("takes the critical path, and says what each node waits for", () => {
    const world = virtualBringUp(GRAPH, {
      loadMs: { bridge: 300, estimator: 200, policy: 400, fallback: 900 },
    });
    expect(world.pass(350).views.runtime.waitingFor).toBe("estimator, policy to be ready");
    expect(world.views.policy.waitingFor).toBe("its first evidence");
    expect(world.pass(300).views.runtime.waitingFor).toBe("a permit, which needs fallback");
    expect(world.pass(300).manifest.permits).toMatchObject([{ issuedAtMs: 900, revoked: null }]);
    expect(world.manifest.nodes.runtime.lives[0].startedAtMs).toBe(500);
  });

  it("starts nothing after a step that exits with 0 and the wrong evidence", () => {
    const world = virtualBringUp(
      changed("calibrate", { evidence: { schema: { robotEpoch: { type: "boolean" } } } }),
    );
    expect(world.pass(5000).ending).toMatchObject({
      kind: "failed",
      why: expect.stringMatching(/"calibrate".*true or false/),
    });
    expect(world.calls).not.toContain("launch estimator");
  });

  it("restarts a node that is never ready after growing pauses, and then gives up by name", () => {
    const world = virtualBringUp(changed("policy", { startTimeoutS: 1 }), { loadMs: { policy: 1e6 } }).pass(
      8000,
    );
    const { lives } = world.manifest.nodes.policy;
    expect(lives.slice(1).map((life, at) => life.startedAtMs - lives[at].exit.atMs)).toEqual([200, 400, 800]);
    expect(world.ending.why).toMatch(/"policy" waited over 1 s for its first evidence/);
    expect(world.manifest.permits).toEqual([]);
  });

  it("opens nothing on evidence that has expired before its timer has fired", () => {
    const world = virtualBringUp({ a: {}, b: {}, c: { needs: ["a", "b"] } }, { loadMs: { b: 1e6 } }).pass(20);
    world.nowMs = 3000;
    world.programs.b.listener.reported({});
    expect(world.calls).not.toContain("launch c");
    world.programs.a.listener.reported({});
    expect(world.calls).toContain("launch c");
  });

  it("gives no permit on evidence that no longer agrees with another node's", () => {
    const world = virtualBringUp(GRAPH, { loadMs: { fallback: 1e6 } }).pass(100);
    const { evidence } = world.manifest.nodes.bridge.lives[0].ready;
    world.programs.bridge.listener.reported({ ...evidence, endpoint: "moved" });
    world.programs.fallback.listener.reported(world.manifest.nodes.policy.lives[0].ready.evidence);
    expect([world.hasPermit, world.views.estimator.state]).toEqual([false, "FAILING"]);
  });
});

describe("a supervisor that was not reading", () => {
  it.each([
    ["bridge", "launch estimator"],
    ["fallback", "permit"],
  ])("takes no old report of the %s for a %s", (name, call) => {
    const { evidence } = permitted().manifest.nodes[name].lives[0].ready;
    const world = virtualBringUp(GRAPH, { loadMs: { [name]: 1e6 } }).pass(3000);
    world.unreadSinceMs = 100;
    world.programs[name].listener.reported(evidence);
    expect(world.calls).not.toContain(call);
    world.unreadSinceMs = 2900;
    world.programs[name].listener.reported(evidence);
    expect(world.calls).toContain(call);
    expect(world.manifest.nodes[name].lives[0].ready).toMatchObject({ heardAtMs: 2900, expiresAtMs: 4900 });
  });

  it("fails no healthy node for it", () => {
    const world = permitted(changed("policy", { evidence: { maxAgeMs: 100 } }));
    world.unreadSinceMs = 100;
    world.pass(120).unreadSinceMs = null;
    expect([world.pass(1000).hasPermit, restarted(world)]).toEqual([true, []]);
  });
});

describe("a permit", () => {
  it("is backed until the first expiry among critical nodes", () => {
    const world = permitted();
    world.programs.dashboard.isFrozen = true;
    world.pass(600).programs.policy.isFrozen = true;
    expect(world.pass(1000).backedUntilMs()).toBe(world.programs.policy.validUntilMs);
  });

  it("is not sent if writing it failed", () => {
    const failed = { kind: "failed", why: "The disk is full." };
    const onNote = ({ supervisor }, [key]) => key === "permits" && supervisor.end(failed);
    const world = permitted(GRAPH, { onNote }).pass(100);
    expect([world.calls.includes("permit"), world.ending]).toEqual([false, failed]);
  });
});

describe("a failure", () => {
  it.each([
    ["dashboard", ["dashboard"], 1],
    ["recorder", ["recorder"], 1],
    ["policy", ["policy", "runtime"], 1],
    ["fallback", ["fallback"], 1],
    ["estimator", ["estimator", "runtime"], 1],
    ["runtime", ["runtime"], 1],
    ["bridge", NAMES, 2],
  ])("of the %s restarts %j under robot epoch %d", (name, names, robotEpoch) => {
    const world = permitted();
    world.calls.length = 0;
    world.programs[name].exit();
    expect(world.calls[0]).toBe(name === "dashboard" ? "stop dashboard" : `revoke ${name}`);
    world.pass(1000);
    expect([restarted(world), world.manifest.robotEpoch]).toEqual([names, robotEpoch]);
    expect(world.state).toBe(name === "dashboard" ? "PERMITTED" : "AWAITING_PERSON");
    expect(world.manifest.promotionBlocked !== null).toBe(restarted(world).includes("recorder"));
  });

  it("takes its domain with it, and a sound bridge stays until the runtime is gone", () => {
    const world = permitted({
      ...changed("bridge", { domain: "arm" }),
      fallback: { role: "policy", domain: "arm" },
    });
    world.programs.fallback.exit();
    expect(world.calls).not.toContain("stop bridge");
    expect([restarted(world.pass(1000)), world.manifest.robotEpoch]).toEqual([NAMES, 2]);
  });

  it("of a recorder that may be missed leaves the permit, a gap and no promotion", () => {
    const world = permitted(changed("recorder", { onFailure: "continue" }));
    world.programs.recorder.exit();
    expect(world.pass(1000).manifest).toMatchObject({
      permits: [{ revoked: null }],
      gaps: [{ node: "recorder", fromMs: 100, toMs: 315 }],
      promotionBlocked: 'Recorder "recorder" exited with code 1.',
    });
  });

  it("by freezing shows when the evidence expires, and the successor inherits nothing", () => {
    const world = permitted(GRAPH, { loadMs: { estimator: 20 } });
    const old = world.programs.estimator;
    const { evidence, expiresAtMs } = world.manifest.nodes.estimator.lives[0].ready;
    old.isFrozen = true;
    world.pass(expiresAtMs + 210 - world.nowMs);
    expect(world.manifest.permits[0].revoked.atMs).toBe(expiresAtMs);
    expect(world.manifest.nodes.runtime.lives[0].edges[1].closedAtMs).toBe(expiresAtMs);
    old.listener.reported(evidence);
    expect(world.views.estimator).toMatchObject({ state: "STARTING", lifecycleEpoch: 2 });
  });

  it("leaves authority to a person, whose early resume is not saved up", () => {
    const world = permitted();
    world.programs.policy.exit();
    world.supervisor.resume();
    expect([world.pass(5000).hasPermit, world.views.runtime.waitingFor]).toEqual([
      false,
      "a person to resume",
    ]);
    world.supervisor.resume();
    expect(world.manifest.permits.map(({ serial, revoked }) => [serial, revoked === null])).toEqual([
      [1, false],
      [2, true],
    ]);
  });

  it("of a driver that reconnects behind a living bridge begins a new robot epoch", () => {
    const world = permitted();
    world.programs.bridge.changes = { tickEpoch: "anew" };
    expect([world.pass(500).hasPermit, world.manifest.robotEpoch]).toEqual([false, 2]);
  });

  it("of the last node that runs ends the bring-up, though it only watches", () => {
    const world = virtualBringUp({ step: { once: true }, view: { role: "dashboard", restarts: 0 } }).pass(
      100,
    );
    world.programs.view.exit();
    expect(world.pass(100).ending).toMatchObject({ kind: "failed", why: expect.stringMatching(/"view"/) });
  });

  it("ends a bring-up that nobody attends", () => {
    const world = permitted(GRAPH, { attended: false });
    world.programs.policy.exit();
    expect(world.pass(1000).ending).toMatchObject({
      kind: "failed",
      why: expect.stringMatching(/"policy".*person/),
    });
  });
});

it("shuts down in the safe order, and goes on when the hold is never acknowledged", () => {
  const world = permitted();
  world.calls.length = 0;
  world.programs.runtime.isFrozen = true;
  world.supervisor.end(interrupt);
  expect(world.pass(1999).calls).toEqual(["revoke supervisor"]);
  const order = ["runtime", "policy", "fallback", "estimator", "bridge", "recorder", "dashboard"];
  expect(world.pass(100).calls.slice(1)).toEqual(order.map((name) => `stop ${name}`));
  expect(world.manifest.shutdown.map(({ inTime }) => inTime)).toEqual([false, true, true, true, true, true]);
  expect(world.ending).toEqual(interrupt);
});

it("writes nothing under steady evidence, and does as much for one node among 10 as among 100", () => {
  const work = [10, 100].map((count) => {
    const others = Array.from({ length: count - 1 }, (_, at) => [`n${at}`, {}]);
    const world = virtualBringUp({ one: {}, ...Object.fromEntries(others) }).pass(20);
    world.work = 0;
    expect(world.pass(1100).work).toBe(0);
    world.programs.one.exit();
    return world.pass(300).work;
  });
  expect(work[1]).toBe(work[0]);
});

it("opens no edge and keeps no permit wrongly, whatever befalls whichever node", () => {
  const isSound = (world, name) => {
    const { validUntilMs, robotEpoch, isAlive } = world.programs[name] ?? {};
    const isThere = GRAPH[name].once ? !isAlive : isAlive;
    return isThere && validUntilMs >= world.nowMs && robotEpoch === world.manifest.robotEpoch;
  };
  const allSound = (world) => NAMES.every((name) => name === "dashboard" || isSound(world, name));
  const blow = fc.tuple(
    fc.constantFrom("exit", "exit 0", "freeze", "lie", "resume", "resume"),
    fc.constantFrom(...NAMES),
    fc.constantFrom(0, 1, 4, 10, 25, 210, 600, 2100),
  );
  const property = fc.property(fc.array(blow, { maxLength: 14, size: "max" }), (blows) => {
    let mayPermit = true;
    const onCall = (world, what, name) => {
      if (what === "launch") {
        const isClear = world.programs[name]?.isGone ?? true;
        expect(isClear && world.nodes[name].needs.every((need) => isSound(world, need))).toBe(true);
      }
      if (what === "permit") expect(mayPermit && allSound(world)).toBe(true);
    };
    const world = virtualBringUp(GRAPH, { onCall });
    for (const [kind, name, thenMs] of blows) {
      const program = world.programs[name] ?? { exit() {} };
      if (kind.startsWith("exit")) program.exit(kind === "exit" ? 1 : 0);
      if (kind === "freeze") program.isFrozen = true;
      if (kind === "lie") program.changes = { robotEpoch: 99 };
      mayPermit = kind === "resume" || world.manifest.permits.length === 0;
      if (kind === "resume") world.supervisor.resume();
      mayPermit = world.manifest.permits.length === 0;
      expect(!world.hasPermit || allSound(world)).toBe(true);
      expect(!world.pass(thenMs).hasPermit || allSound(world)).toBe(true);
    }
    world.supervisor.end(interrupt);
    expect([world.pass(2100).state, world.hasPermit]).toEqual(["SEALED", false]);
    expect(Object.values(world.programs).every(({ isGone }) => isGone)).toBe(true);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
