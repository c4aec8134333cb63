import { describe, expect, it } from "vitest";
import { lifecycleChart } from "../../machines/lifecycle.ts";
import { answers, play } from "./table.ts";

const events = { exits: { type: "exited", isClean: true }, crashes: { type: "exited", isClean: false } };
const [open, valid, late] = ["needs.open", "evidence.valid", "start.timedOut"];
const fails = ["FAILING", "fail", "stop"];
const lapses = ["FAILING", "close", "fail", "stop"];
const alive = {
  exits: fails,
  crashes: fails,
  [late]: fails,
  recycle: ["RECYCLING", "stop"],
  shutdown: ["STOPPING", "stop"],
};
const failed = [open, late];
const failedAgain = [...failed, "gone", "backoff.over", ...failed];
const service = { once: false, maxRestarts: 1 };

describe("a node opens its edges on evidence alone, and restarts a bounded number of times", () => {
  answers(lifecycleChart, {
    input: service,
    events,
    rows: {
      WAITING: [[], { [open]: ["STARTING", "start"], shutdown: "STOPPED" }],
      STARTING: [[open], { ...alive, [valid]: ["READY", "open"] }],
      READY: [
        [open, valid],
        {
          ...{ exits: lapses, crashes: lapses, "evidence.refused": lapses, "evidence.expired": lapses },
          ...{ recycle: ["RECYCLING", "close", "stop"], shutdown: ["STOPPING", "close", "stop"] },
        },
      ],
      FAILING: [failed, { gone: ["BACKING_OFF", "backOff"], shutdown: "STOPPING" }],
      BACKING_OFF: [[...failed, "gone"], { "backoff.over": "WAITING", shutdown: "STOPPED" }],
      "FAILING with no restart left": [failedAgain, { gone: ["FAILED", "giveUp"], shutdown: "STOPPING" }],
      FAILED: [[...failedAgain, "gone"], {}],
      RECYCLING: [[open, "recycle"], { gone: "WAITING", shutdown: "STOPPING" }],
      STOPPING: [[open, "shutdown"], { gone: "STOPPED" }],
      STOPPED: [["shutdown"], {}],
    },
  });

  it("restarts twice if it may", () => {
    expect(play(lifecycleChart, [...failedAgain, "gone"], { ...service, maxRestarts: 2 }).state).toBe(
      "BACKING_OFF",
    );
  });

  it("gives each start a new epoch", () => {
    expect(
      [[open], failedAgain].map((way) => play(lifecycleChart, way, service).context.lifecycleEpoch),
    ).toEqual([1, 2]);
  });
});

describe("a step needs both evidence and a clean exit", () => {
  answers(lifecycleChart, {
    input: { once: true, maxRestarts: 0 },
    events,
    rows: {
      STARTING: [[open], { ...alive, [valid]: "FINISHING" }],
      FINISHING: [[open, valid], { ...alive, exits: ["CLEARING", "stop"], "evidence.refused": "STARTING" }],
      CLEARING: [
        [open, valid, "exits"],
        { gone: ["DONE", "open"], recycle: "RECYCLING", shutdown: "STOPPING" },
      ],
      DONE: [
        [open, valid, "exits", "gone"],
        { recycle: ["WAITING", "close"], shutdown: ["STOPPED", "close"] },
      ],
    },
  });
});
