import { expect, it } from "vitest";
import { Exchange } from "../../machines/exchange.ts";

/** Two charts that hear every signal. `replies` says what a chart answers to an event. */
function rig(replies) {
  const log = [];
  const exchange = new Exchange({
    hearersOf: () => ["a", "b"],
    step: (chart, event) => {
      log.push(`${chart} hears ${event}`);
      return replies(chart, event, exchange) ?? [];
    },
    announce: (source, signal) => log.push(`${source} says ${signal}${exchange.busy ? "" : " while idle"}`),
    settle: (looping) => log.push(looping ? "loops" : "settles"),
  });
  return { exchange, log };
}

it("delivers first in, first out, and all that follows from one event before the next", () => {
  const { exchange, log } = rig((chart, event) => ({ "a go": ["x"], "a x": ["y"] })[`${chart} ${event}`]);
  expect(exchange.busy).toBe(false);
  exchange.send("a", "go");
  exchange.say("host", "z");
  expect(log.join(", ")).toBe(
    "a hears go, a says x, a hears x, a says y, b hears x, a hears y, b hears y, settles, " +
      "host says z, a hears z, b hears z, settles",
  );
  expect(exchange.busy).toBe(false);
});

it("queues an event that is sent during a delivery", () => {
  const { exchange, log } = rig((chart, _, self) => void (chart === "a" && self.send("b", "late")));
  exchange.send("a", "go");
  expect(log).toEqual(["a hears go", "b hears late", "settles"]);
});

it.each([
  [1000, "settles"],
  [1001, "loops"],
])("with %i events in one cascade, delivers a thousand and %s", (count, verdict) => {
  const { exchange, log } = rig((_, at, self) => void (at < count && self.send("a", at + 1)));
  exchange.send("a", 1);
  expect(log.slice(999)).toEqual(["a hears 1000", verdict]);
});
