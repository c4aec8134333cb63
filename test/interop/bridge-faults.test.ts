import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { byHand, DEVICE, eventually, relayTo, startBridge } from "./bridge/rig.ts";
import { midMotion, startRuntime, TTL_MS } from "./bridge/runs.ts";

/** From 0.3 rad/s, at 10 rad/s² and 500 rad/s³, in whole periods. */
const BRAKING_MS = 120;
const STALL_MS = 200;

async function expectStop(bridge, sinceMs) {
  await sleep(sinceMs + TTL_MS + BRAKING_MS + 2 * STALL_MS - Date.now());
  const [before, last] = bridge.moves().slice(-2);
  expect(last.atMs - sinceMs).toBeLessThan(TTL_MS + BRAKING_MS + STALL_MS);
  // The last step must be one that rest can follow.
  expect(Math.abs(last.q[0] - before.q[0]) * 50 ** 3).toBeLessThanOrEqual(500.001);
  expect(bridge.breaches()).toEqual([]);
}

test("a killed runtime leaves a stop, and the next one carries on from there", async () => {
  const bridge = await startBridge();
  (await midMotion(bridge)).child.kill("SIGKILL");
  await expectStop(bridge, Date.now());
  await midMotion(bridge);
  expect(bridge.breaches()).toEqual([]);
});

test("a frozen runtime leaves a stop, and wakes to find its lease dead", async () => {
  const bridge = await startBridge();
  const runtime = await midMotion(bridge);
  runtime.child.kill("SIGSTOP");
  await expectStop(bridge, Date.now());
  const moves = bridge.moves().length;
  runtime.child.kill("SIGCONT");
  expect((await runtime.summary()).reasons, runtime.said()).toHaveProperty("LEASE_EXPIRED");
  expect(bridge.moves()).toHaveLength(moves);
});

test("a runtime that is only late carries on from the stop", async () => {
  const bridge = await startBridge();
  const runtime = await midMotion(bridge);
  runtime.child.kill("SIGSTOP");
  await sleep(70);
  runtime.child.kill("SIGCONT");
  const [from] = bridge.writes().at(-1).q;
  await eventually(() => expect(bridge.writes().at(-1).q[0], runtime.said()).toBeGreaterThan(from + 0.08));
  expect(bridge.breaches()).toEqual([]);
});

test("a cut cable stops both ends", async () => {
  const bridge = await startBridge();
  const relay = await relayTo(bridge.url);
  const runtime = await midMotion(bridge, relay.url);
  relay.cut();
  await expectStop(bridge, Date.now());
  expect((await runtime.summary()).cause.message).toContain(DEVICE);
});

test.each(["SIGINT", "SIGTERM"])("%s plays the stop before it closes the driver", async (signal) => {
  const bridge = await startBridge();
  await midMotion(bridge);
  bridge.child.kill(signal);
  await expectStop(bridge, Date.now());
  expect(await bridge.ended).toBe(0);
  expect(bridge.lines.at(-1).call).toBe("close");
});

test("a killed bridge ends the run, with the device's name", async () => {
  const bridge = await startBridge();
  const runtime = await midMotion(bridge);
  bridge.child.kill("SIGKILL");
  expect((await runtime.summary()).cause.message).toContain(DEVICE);
});

test.each(["throw read", "hang read", "throw write", "hang write"])(
  "%s stops the run with the device's name, and lasts until a restart",
  async (order) => {
    const bridge = await startBridge();
    const runtime = await midMotion(bridge);
    await bridge.order(order);
    if (order.endsWith("read")) await expectStop(bridge, Date.now() + 300);
    expect((await runtime.summary()).cause.message).toContain(DEVICE);
    await eventually(() => expect(bridge.stderr).toContain(`${DEVICE}: \`${order.split(" ")[1]}\` failed`));
    await bridge.order("behave");
    const next = await byHand(bridge.url);
    const state = await next.answer({
      sent: Object.values(next.hello.holding),
      offer: { id: "new", epoch: next.hello.epoch + 1, mode: "position" },
    });
    expect(state).toMatchObject({ fault: expect.stringContaining(DEVICE), report: { lease: null } });
    expect(bridge.calls()).toEqual(["connect"]);
  },
);

test.each(["zeros", "wrapped", "frozen stamp", "frozen values"])(
  "readings with %s stop the arm inside its limits, with the device's name",
  async (order) => {
    const bridge = await startBridge();
    const runtime = await midMotion(bridge);
    await bridge.order(order);
    const { cause } = await runtime.summary();
    expect(cause.message, runtime.said()).toContain(DEVICE);
    expect(bridge.breaches()).toEqual([]);
  },
);

test("hardware with no card gets no write", async () => {
  const bridge = await startBridge();
  const runtime = await startRuntime(bridge.url, { hasCard: false, durationS: 0.5 });
  expect((await runtime.summary()).cause.code).toBe("RECEIVE_ONLY");
  bridge.child.kill("SIGTERM");
  await bridge.ended;
  expect(bridge.writes()).toEqual([]);
});
