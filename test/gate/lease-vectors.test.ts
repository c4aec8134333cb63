import { readFileSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { Player } from "../../src/serve/player.ts";

const file = new URL("../../bridge/vectors/leases.json", import.meta.url);
const { joints, leaseTtlMs, cases } = JSON.parse(readFileSync(file, "utf8"));
const each = (value) => joints.map(() => value);
/** Limits so wide that only the lease's rules bind. */
const cell = {
  name: "vectors",
  robot: { rateHz: 100, leaseTtlMs },
  limits: {
    ...{ joints, isGripper: each(false), lower: each(-1e3), upper: each(1e3) },
    ...{ velocity: each(1e4), acceleration: each(1e8), jerk: each(1e12) },
  },
};

afterEach(() => vi.restoreAllMocks());

it.each(cases)("$name", ({ events }) => {
  let event = events[0];
  let written = null;
  vi.spyOn(performance, "now").mockImplementation(() => event.atMs);
  const write = () => {
    if (event.writeFails) throw new Error("refused");
  };
  const player = new Player({ read: () => null, write }, cell, "position", (position) => {
    written = position;
  });
  for (event of events) {
    const { atMs, command, hello, state } = event;
    if (event.do === "close") player.executor.abandon();
    else if (event.do === "connect") {
      expect(player.legacy, `at ${atMs} ms`).toEqual(hello);
      player.begin(leaseTtlMs);
    } else {
      written = null;
      player.play(
        command ? { ...command, stop: command.stop && Float64Array.from(command.stop.flat()) } : null,
      );
      expect(written, `at ${atMs} ms`).toEqual(event.written?.map((at) => expect.closeTo(at, 9)) ?? null);
      const { report, taken, stopSteps } = player.executor;
      if (state)
        expect({ ...report, fault: report.fault?.code ?? null, taken, stopSteps }, `at ${atMs} ms`).toEqual(
          state,
        );
    }
  }
});
