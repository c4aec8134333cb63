import { expect, test } from "vitest";
import { byHand, dial, eventually, launch, PYTHON, START, startBridge } from "./bridge/rig.ts";

test("tells of a stop whose reading was replaced before the next state", async () => {
  const played = launch(PYTHON, ["brief_stop.py"]);
  expect(await played.ended, played.stderr).toBe(0);
  expect(played.lines.flatMap(({ stop }) => stop ?? [])).toEqual([true, false]);
});

test("refuses timing that would have it wait for ever, and serves the next runtime", async () => {
  const bridge = await startBridge();
  for (const timing of [{ rateHz: 1e-9 }, { leaseTtlMs: 1e12 }, { seed: 1e300 }]) {
    const peer = await dial(bridge.url);
    await eventually(() => expect(peer.heard).not.toEqual([]));
    peer.send({ ...START, ...timing });
    await peer.closed;
    expect(peer.heard.at(-1).message).toContain(Object.keys(timing)[0]);
  }
  expect((await byHand(bridge.url)).hello.type).toBe("hello");
});

test("drops the white space around its token, as a runtime does", async () => {
  const bridge = await startBridge([], { env: { REINS_BRIDGE_TOKEN: "bench\n" } });
  expect(await dial(bridge.url, { headers: { Authorization: "Bearer bench" } })).toHaveProperty("socket");
});

test("prints a back end's own help", async () => {
  const helped = launch(PYTHON, ["-m", "reins_bridge", "ros2", "--help"]);
  expect(await helped.ended, helped.stderr).toBe(0);
  expect(helped.lines.map(({ text }) => text).join("\n")).toMatch(/--port.*--joints/s);
});
