import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { BASE_AXES, stopBytes } from "../../src/remote/vectors.ts";
import { BasePost } from "../../src/serve/base-post.ts";
import { SeenKeys } from "../../src/serve/seen-keys.ts";

const file = new URL("../../bridge/vectors/base.json", import.meta.url);
const { rateHz, leaseTtlMs, accelerationMps2, stillBelow, cases } = JSON.parse(readFileSync(file, "utf8"));
const cell = {
  name: "vectors",
  robot: { rateHz, leaseTtlMs },
  base: {
    ...{ speedMps: 10, yawRateRadps: 10, accelerationMps2, yawAccelerationRadps2: 100 },
    ...{ stillBelowMps: stillBelow[0], stillBelowRadps: stillBelow[1] },
  },
};

it.each(cases)("a base $name", ({ events }) => {
  let [event, written] = [events[0], null];
  const base = {
    read: (atMs) => ({ pose: [0, 0, 0], velocity: [event.speed ?? 0, 0, 0], atMs }),
    write() {
      if (event.writeFails) throw new Error("refused");
    },
  };
  const post = new BasePost(base, cell, { nowMs: () => event.atMs }, new SeenKeys(), (velocity) => {
    written = velocity;
  });
  for (event of events) {
    const { atMs, command } = event;
    if (event.do === "connect") {
      post.begin({ kind: "velocity", joints: BASE_AXES, rateHz, leaseTtlMs, maxLateMs: 20 });
      continue;
    }
    written = null;
    post.read(atMs);
    if (command)
      post.hear({ ...command, stop: command.stop && stopBytes(Float64Array.from(command.stop.flat())) });
    post.play();
    const { lease, epoch, fault } = post.state(0).report;
    expect(written, `at ${atMs} ms`).toEqual(event.written?.map((at) => expect.closeTo(at, 9)) ?? null);
    expect({ lease, epoch, fault: fault?.code ?? null }, `at ${atMs} ms`).toEqual(event.state);
  }
});

it("remembers only the newest 4096 keys", () => {
  const keys = new SeenKeys();
  for (let count = 0; count <= 4096; count++) keys.add(`k${count}`);
  expect([keys.size, keys.has("k0"), keys.has("k1")]).toEqual([4096, false, true]);
});
