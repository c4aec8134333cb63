import { describe, expect, it } from "vitest";
import { authorityChart } from "../../machines/authority.ts";
import { answers, faultOf, finding, play, STAYS } from "./table.ts";

const request = (fields) => ({
  type: "lease.request",
  holder: "task",
  mode: "position",
  settle: "clear",
  ...fields,
});
const ack = (fields) => ({
  type: "executor.acknowledged",
  lease: "arm-1",
  epoch: 1,
  mode: "position",
  ...fields,
});
const released = (atRest) => ({ type: "executor.released", atRest });
const lease = { id: "arm-1", epoch: 1, holder: "task", mode: "position", resource: "arm" };
const [offered, granted, revoked] = ["offered", "granted", "revoked"].map((what) => ({
  type: `lease.${what}`,
  lease,
}));
const fault = faultOf(finding);
const events = {
  ...{ ask: request(), askNobody: request({ holder: null }), released: released(true), ack: ack() },
  ...{ otherId: ack({ lease: "arm-2" }), otherEpoch: ack({ epoch: 2 }), otherMode: ack({ mode: "force" }) },
  ...{ timeout: { type: "handoff.timeout", finding }, unpermitted: { type: "permit.ended", finding } },
};
const leaving = (...said) => ({
  ask: ["NONE.releasing", ...said],
  askNobody: ["NONE.idle", ...said],
  "stop.latch": ["NONE.latched", ...said],
  unpermitted: ["NONE.idle", ...said, fault],
  "run.end": ["NONE.closed", ...said],
});
const deaf = { ask: STAYS, askNobody: STAYS };
const held = ["ask", "released", "ack"];
const after = (...way) =>
  play(
    authorityChart,
    way.map((event) => events[event] ?? event),
  );

describe("every change of holder goes through NONE", () => {
  answers(authorityChart, {
    events,
    always: leaving(),
    rows: {
      "NONE.idle": [[], {}],
      "NONE.releasing": [["ask"], { released: ["NONE.offering", offered], timeout: ["NONE.idle", fault] }],
      "NONE.offering": [
        ["ask", "released"],
        { ...leaving(revoked), ack: ["HELD", granted], timeout: ["NONE.idle", revoked, fault] },
      ],
      HELD: [held, leaving(revoked)],
      "NONE.latched": [
        [...held, "stop.latch"],
        { ...deaf, unpermitted: [STAYS, fault], "stop.unlatch": "NONE.idle" },
      ],
      "NONE.closed": [[...held, "run.end"], { ...deaf, "stop.latch": STAYS, unpermitted: STAYS }],
    },
  });

  it.each([
    ["a handoff", [], 2],
    ["an ended permit", ["unpermitted"], 3],
    ["a permit that ended in a stop", ["stop.latch", "unpermitted", "stop.unlatch"], 3],
  ])("offers a new epoch after %s", (_, between, epoch) => {
    const wanted = { holder: "human", mode: "guarded", resource: "base" };
    expect(after(...held, ...between, request(wanted), "released").said).toEqual([
      { type: "lease.offered", lease: { id: `base-${epoch}`, epoch, ...wanted } },
    ]);
  });

  const heldAs = (fields, acknowledged) => [request(fields), "released", ack(acknowledged)];
  const inContact = heldAs({ mode: "admittance" }, { mode: "admittance" });
  it.each([
    ["at the start", false, ["ask"]],
    ["at the start, if asked to", true, [request({ settle: "rest" })]],
    ["between two cards", false, [...held, "ask"]],
    ["once an earlier rest is over", false, [...heldAs({ settle: "rest" }), "ask"]],
    ["after a fault, whoever asks next", true, [...held, request({ settle: "rest" }), "ask"]],
    ["after a stop", true, [...held, "stop.latch", "stop.unlatch", "ask"]],
    ["from a person", true, [...heldAs({ holder: "human" }), "ask"]],
    ["from the base", true, [...heldAs({ resource: "base" }, { lease: "base-1" }), "ask"]],
    ["to the base", true, [...held, request({ resource: "base" })]],
    ["in contact, where a jammed arm may never rest", false, [...inContact, request({ settle: "rest" })]],
    ["from contact to the base", true, [...inContact, request({ resource: "base" })]],
  ])("%s, waiting for measured rest is %s", (_, waits, way) => {
    expect(after(...way, released(false)).state).toBe(waits ? "NONE.releasing" : "NONE.offering");
  });
});
