import { describe, expect, test } from "vitest";
import { judgeEvidence, lifetimeMs } from "../../actors/bringup/evidence.ts";
import { fillPlaceholders } from "../../actors/bringup/placeholders.ts";
import { bringupSchema } from "../../actors/cell/bringup.ts";

const schema = {
  ok: { type: "boolean" },
  flags: { type: "booleans" },
  errorMm: { min: 0, max: 2 },
  serial: { sameAs: "bridge.robot" },
};
const { nodes } = bringupSchema.parse({
  nodes: {
    bridge: { role: "bridge" },
    estimator: { role: "estimator", needs: ["bridge"] },
    policy: { role: "policy" },
    runtime: { role: "runtime", needs: ["bridge", "policy"] },
    recorder: { role: "recorder" },
    step: { once: true, needs: ["bridge"], evidence: { schema } },
    lax: { role: "policy", evidence: { schema: { dummy: { type: "boolean" } } } },
    zeroed: { role: "bridge", evidence: { allowZeros: true } },
  },
});
const GOOD = {
  bridge: {
    ...{ endpoint: "bridge://a:1", robot: "arm", hardwareMode: "position", tickEpoch: "e", tick: 0 },
    ...{ robotEpoch: 2, position: [0, -1.57], stateAgeMs: 500, commandsEnabled: false },
  },
  estimator: {
    ...{ inputEndpoint: "bridge://a:1", inputAgeMs: 3, robotEpoch: 2, configGeneration: 7 },
    ...{ clockOffsetMs: -4, frame: "base", units: "rad", state: [0, 1], uncertainty: 0.1 },
  },
  policy: {
    ...{ endpoint: "ws://a:2", configGeneration: 7, checkpointHash: "c", jointManifestHash: "j" },
    ...{ actionDimensions: 6, warmedUp: true, dummy: false },
  },
  runtime: {
    ...{ authorityEpoch: 0, safeControllerConnected: true, recorderWriting: true, leaseHeld: false },
    ...{ configGeneration: 7, robotEpoch: 2, robotEndpoint: "bridge://a:1", policyEndpoint: "ws://a:2" },
    ...{ queueBound: 100, stalePolicy: "hold", robot: "arm" },
  },
  recorder: { writing: true },
  step: { ok: false, flags: [true, false], errorMm: 2, serial: "arm" },
};
const terms = { configGeneration: 7, robotEpoch: 2, jointManifestHash: "j", actionDimensions: 6 };
const judge = (name: string, evidence: Record<string, unknown>, wasReady = false) =>
  judgeEvidence(nodes[name], evidence, { ...terms, wasReady, nodes, evidence: GOOD });

describe.each(Object.entries(GOOD))("%s", (name, good) => {
  test("holds when whole, and names each field that is missing or of another type", () => {
    expect(judge(name, good)).toEqual([]);
    for (const [field, value] of Object.entries(good)) {
      const mistyped = { boolean: Number(value), number: String(value), string: 1 }[typeof value as string];
      for (const wrong of [undefined, null, mistyped ?? ["1"], {}])
        expect(judge(name, { ...good, [field]: wrong })).toEqual([expect.stringContaining(`${field} is`)]);
    }
  });
});

test.each([
  ["bridge", { stateAgeMs: 2001 }, "fresh feedback"],
  ["bridge", { stateAgeMs: -1 }, "fresh feedback"],
  ["bridge", { position: [0, -0] }, "all zeros"],
  ["bridge", { position: [] }, "a valid packet"],
  ["bridge", { robotEpoch: 1 }, "robotEpoch is 1, and must be 2"],
  ["bridge", { commandsEnabled: true }, "commands to be disabled"],
  ["estimator", { inputAgeMs: 2001 }, "fresh feedback"],
  ["estimator", { state: [0, 0] }, "all zeros"],
  ["estimator", { state: [1, Infinity] }, "a finite state"],
  ["estimator", { uncertainty: 0.11 }, "from 0 to 0.1"],
  ["estimator", { inputEndpoint: "bridge://a:9" }, 'the same as bridge.endpoint ("bridge://a:1")'],
  ["estimator", { configGeneration: 8 }, "this config generation"],
  ["policy", { dummy: true }, "not a dummy"],
  ["policy", { actionDimensions: 7 }, "must be 6"],
  ["policy", { jointManifestHash: "k" }, "the cell's joints"],
  ["policy", { problem: "the checkpoint to load" }, "the checkpoint to load"],
  ["policy", { problem: { code: 3 } }, '{"code":3}'],
  ["runtime", { leaseHeld: true }, "no lease holder"],
  ["runtime", { policyEndpoint: "ws://a:3" }, "policy.endpoint"],
  ["runtime", { robot: "other" }, "bridge.robot"],
  ["step", { flags: [1, 0] }, "a list of true or false"],
  ["step", { errorMm: [1, 3] }, "from 0 to 2"],
  ["step", { robotEpoch: 1 }, "this robot epoch"],
] as const)("%s with %j waits", (name, change, words) => {
  expect(judge(name, { ...GOOD[name], ...change })).toEqual([expect.stringContaining(words)]);
});

test("a lease is no fault once a node has been ready, and zeros are none where they are allowed", () => {
  expect(judge("bridge", { ...GOOD.bridge, commandsEnabled: true }, true)).toEqual([]);
  expect(judge("runtime", { ...GOOD.runtime, leaseHeld: true }, true)).toEqual([]);
  expect(judge("zeroed", { ...GOOD.bridge, position: [0, 0] })).toEqual([]);
});

test("a schema cannot lift a role's rule", () => {
  expect(judge("lax", { ...GOOD.policy, dummy: true })).toHaveLength(1);
});

test("old feedback has less time left, and a step's never expires", () => {
  expect(lifetimeMs(nodes.bridge, GOOD.bridge)).toBe(1500);
  expect(lifetimeMs(nodes.step, GOOD.step)).toBe(Infinity);
});

test("placeholders are filled once, and other braces stay", () => {
  const fixed = { node: "n", reins: "r", cell: "c", out: "o" };
  const text = `{a.url} {a.port} {out} {{out}} $\{HOME} {"k":1} {a.list} {a.constructor}`;
  expect(fillPlaceholders(text, fixed, { a: { url: "{cell}$&", port: 0, list: [] } })).toEqual({
    text: `{cell}$& 0 o {out} $\{HOME} {"k":1} {a.list} {a.constructor}`,
    missing: ["a.list", "a.constructor"],
  });
});
