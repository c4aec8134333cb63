import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { LEROBOT_SERVER, runPython, type Server, startServer } from "../../dist/examples/act/python.js";
import { policyAt } from "../../dist/src/index.js";
import { drive, expectRecovery, PEERS, PIXELS, peerCell, readJson, SHAPE, scratch } from "./peers/rig.ts";

const STATE = [0.3, -0.2, 0.1, 0, 1, -0.7];
const cell = await peerCell();
let server: Server;

beforeAll(async () => {
  const asked = { state: STATE, pixels: [...PIXELS], shape: SHAPE };
  writeFileSync(join(scratch, "asked.json"), JSON.stringify(asked));
  [server] = await Promise.all([
    startServer(LEROBOT_SERVER, scratch),
    runPython([join(PEERS, "tiny_act.py")], scratch),
  ]);
}, 120_000);
afterAll(() => server?.stop());

const url = (checkpoint = "checkpoint") => `lerobot://127.0.0.1:${server.port}?checkpoint=${checkpoint}`;

async function connected(address: string) {
  const policy = policyAt(address, cell);
  onTestFinished(() => policy.close());
  const { signal } = new AbortController();
  await policy.connect(signal);
  return (images: object) =>
    policy.infer(
      { state: STATE, stateNames: cell.limits.joints, images, prompt: "", wants: "actions" },
      signal,
    );
}

test("LeRobot's server answers a state and an image as its model does when called directly", async () => {
  const infer = await connected(url());
  const expected = readJson("expected.json").flat();
  const largestMiss = async (data: Uint8Array) => {
    const actions = (await infer({ front: { data, shape: SHAPE } })).flat();
    expect(actions).toHaveLength(50 * 6);
    return Math.max(...expected.map((value, at) => Math.abs(value - actions[at])));
  };
  expect(await largestMiss(PIXELS)).toBeLessThan(1e-8);
  // The server would drop this one as too like the last, were it not marked.
  expect(await largestMiss(PIXELS.toReversed())).toBeGreaterThan(1e-7);
  await expect(infer({})).rejects.toThrow(/empty/);
});

test("a checkpoint that LeRobot's server cannot load is named", async () => {
  await expect(connected(url(scratch))).rejects.toThrow(/did not load the act checkpoint/);
});

test("LeRobot's server takes a state that is not the joints", async () => {
  const observation = { vectors: { state: ["tool.position", "tool.rotvec"] } };
  await (await drive(url(), await peerCell({ observation }))).follows();
});

test("a run follows LeRobot's server, and again after a restart has emptied it", async () => {
  const run = await drive(url(), cell);
  await run.follows();
  await expectRecovery(run, server, async () => {
    server = await startServer(LEROBOT_SERVER, scratch, server.port);
  });
}, 120_000);
