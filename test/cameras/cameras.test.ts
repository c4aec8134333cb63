import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, describe, expect, it } from "vitest";
import { createRuntime, InputError, loadCell, readFrame, replay } from "../../dist/src/index.js";

const scratch = mkdtempSync(join(tmpdir(), "reins-cameras-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const picture = (shade: number) => ({ data: new Uint8Array(12).fill(shade), width: 2, height: 2 });

/** Ticks for `ms`, and offers the runtime what `frameAt` gives thirty times a second. */
async function film(cameras, ms: number, frameAt, record?: string) {
  // Otherwise an old picture would end the motion first, as a stale observation.
  const chunks = { maxObservationAgeMs: 2500, maxActionAgeMs: 5000 };
  const cell = await loadCell("follow", { overrides: { cameras, chunks } });
  let q = cell.robot.home;
  const write = (position) => {
    q = position;
  };
  const seen = [];
  const infer = (observation) => {
    seen.push(observation);
    return Array.from({ length: 50 }, (_, action) =>
      observation.q.with(0, observation.q[0] + 0.005 * (action + 1)),
    );
  };
  const robot = { simulated: true, read: (atMs) => ({ q, atMs }), write };
  const runtime = await createRuntime({ cell, robot, policy: { simulated: true, infer }, record });
  const commands = [];
  for (let t = 0; t < ms; t++) {
    const frame = t % 33 === 0 && frameAt(t);
    if (frame) runtime.pushFrame("front", { atMs: performance.now(), ...frame });
    commands.push(runtime.tick());
    await runtime.settled();
  }
  return { summary: await runtime.close(), commands, seen };
}

describe("a camera that stops at one second ends the motion two seconds later", () => {
  it.each([
    ["no frames", () => null],
    ["its last picture, stamped anew", () => picture(30)],
    ["two cached pictures in turn", (t) => picture(29 + ((t / 33) % 2))],
    ["new pictures under an old stamp", (t) => ({ ...picture(t / 33), atMs: 0 })],
    ["cut frames", (t) => ({ ...picture(t / 33), data: new Uint8Array(11).fill(t) })],
  ])("%s", async (_, afterwards) => {
    const frameAt = (t) => (t < 1000 ? picture(t / 33) : afterwards(t));
    const { summary, commands } = await film({ front: { maxAgeMs: 2000 } }, 3500, frameAt);
    const { reasons } = summary;
    expect(reasons).toMatchObject({ STALE_CAMERA: 1, QUEUE_PURGED: 1 });
    expect(commands.findLast(({ chunkId }) => chunkId !== null).t).toBeLessThanOrEqual(2991);
    expect(commands[2980].chunkId).not.toBeNull();
    expect(summary.cause.subject).toBe("front");
    expect(commands.at(-1).holder).toBe("fallback");
  });
});

it("names a frozen camera, drops the queue, and replays", async () => {
  const record = join(scratch, "frozen");
  const { summary } = await film(
    { front: { maxAgeMs: 300 } },
    1000,
    (t) => picture(Math.min(t, 200)),
    record,
  );
  expect(summary).toMatchObject({
    cause: { code: "STALE_CAMERA", subject: "front" },
    reasons: { QUEUE_PURGED: 1 },
  });
  expect((await replay(record)).matches).toBe(true);
});

it("starts nothing while a camera has never streamed", async () => {
  const { summary, seen } = await film({ front: {}, wrist: {} }, 1200, (t) => picture(t / 33));
  expect(seen).toEqual([]);
  expect(summary.cause.message).toContain("camera wrist: no picture at all");
});

it("takes the same pixels again from a renderer", async () => {
  const { summary } = await film({ front: { noiseless: true, maxAgeMs: 200 } }, 600, () => picture(7));
  expect(summary.reasons).not.toHaveProperty("STALE_CAMERA");
});

describe("the policy gets each image as it wants it", () => {
  const redThenBlue = { data: Uint8Array.of(255, 0, 0, 0, 0, 200), width: 2, height: 1 };
  it.each([
    [{}, [1, 2, 3], [255, 0, 0, 0, 0, 200]],
    [{ channels: "bgr" }, [1, 2, 3], [0, 0, 255, 200, 0, 0]],
    [{ layout: "chw" }, [3, 1, 2], [255, 0, 0, 0, 0, 200]],
    [{ layout: "chw", channels: "bgr" }, [3, 1, 2], [0, 200, 0, 0, 255, 0]],
    [{ rotateDeg: 180 }, [1, 2, 3], [0, 0, 200, 255, 0, 0]],
    [{ rotateDeg: 270 }, [2, 1, 3], [0, 0, 200, 255, 0, 0]],
    [{ size: [2, 3] }, [3, 2, 3], [0, 0, 0, 0, 0, 0, 255, 0, 0, 0, 0, 200, 0, 0, 0, 0, 0, 0]],
  ])("%j", async (settings, shape, bytes) => {
    const { seen } = await film({ front: { key: "image", ...settings } }, 20, () => redThenBlue);
    expect([seen[0].images.image.shape, [...seen[0].images.image.data]]).toEqual([shape, bytes]);
  });
});

it("reads a grey file with transparency as three channels, and names a file that is no image", async () => {
  const file = join(scratch, "grey.png");
  await sharp(Uint8Array.of(9, 255), { raw: { width: 1, height: 1, channels: 2 } }).toFile(file);
  expect([...(await readFrame(file)).data]).toEqual([9, 9, 9]);
  await expect(readFrame(import.meta.filename)).rejects.toThrow(InputError);
});
