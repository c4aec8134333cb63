import { describe, expect, it } from "vitest";
import { fallbackChart } from "../../machines/fallback.ts";
import { answers, expectAfter, granted, play, STAYS } from "./table.ts";

const input = { maxRecoveries: 1, maxReplans: 2, mayRetreat: true };
const fault = (reason) => ({ type: "fault", reason });
const lease = (holder) => ({ type: "lease.request", holder, mode: "position", settle: "rest" });
const [takes, gives] = [lease("fallback"), lease("human")];
const [suspend, forPerson] = [false, true].map((forPerson) => ({ type: "task.suspend", forPerson }));
const events = {
  ...{ lost: fault("POLICY_LOST"), infeasible: fault("COLLISION") },
  ...{ diverged: fault("STATE_DIVERGED"), hold: fault("HOLD_REQUESTED"), jam: fault("CONTACT_JAM") },
  ...{ watchdog: fault("STALE_STATE"), stop: fault("EXTERNAL_STOP") },
  ...{ held: granted({ holder: "fallback" }), othersLease: granted({ holder: "task" }) },
};
/** From the least severe to the most. */
const RESPONSES = Object.entries({
  lost: ["DEGRADED.draining", suspend, "policy.close"],
  infeasible: ["REPLAN_OR_RETREAT.stopping", suspend, takes],
  diverged: ["SAFE_HOLD.stopping", suspend, takes],
  hold: ["HUMAN_RECOVERY.holding", forPerson, takes],
  jam: ["CONTACT_FALLBACK.stopping", suspend, takes],
  watchdog: ["CONTROLLER_STOP.latched", "stop.latch", suspend],
  stop: ["E_STOP.latched", "stop.latch", suspend],
});
const above = (name) =>
  Object.fromEntries(RESPONSES.slice(RESPONSES.findIndex(([each]) => each === name) + 1));
const under = (name) => ({ ...above(name), "person.takeover": ["HUMAN_RECOVERY.driving", forPerson, gives] });
const validate = ["VALIDATE", "task.resume"];
const byPerson = { "person.resume": validate };
const tooLate = { "window.passed": ["SAFE_HOLD.awaitingPerson", fault("RESUME_WINDOW_PASSED"), suspend] };
const inContact = { ...under("jam"), hold: ["HUMAN_RECOVERY.holding", forPerson, takes] };
const afterReset = {
  "person.resume": ["VALIDATE", "stop.unlatch", "task.resume"],
  "person.takeover": ["HUMAN_RECOVERY.driving", "stop.unlatch", forPerson, gives],
};
const degraded = ["lost", "queue.drained", "held"];
const ready = { ...under("lost"), ...tooLate, "rest.confirmed": validate };
const named = (way) => way.map((name) => events[name] ?? name);
const after = (way, bounds = input) => play(fallbackChart, named(way), bounds);

describe("a response gives way only to a more severe one, and the way back is through VALIDATE", () => {
  answers(fallbackChart, {
    input,
    events,
    rows: {
      RUNNING: [[], under()],
      VALIDATE: [["hold", "person.resume"], { ...under(), "task.validated": "RUNNING" }],
      "DEGRADED.draining": [["lost"], { ...under("lost"), "queue.drained": ["DEGRADED.stopping", takes] }],
      "DEGRADED.stopping": [["lost", "queue.drained"], { ...under("lost"), held: "DEGRADED.recovering" }],
      "DEGRADED.recovering": [degraded, { ...ready, "rest.confirmed": STAYS }],
      "DEGRADED.recovering after a handshake": [[...degraded, "policy.restored"], ready],
      "REPLAN_OR_RETREAT.stopping": [
        ["infeasible"],
        { ...under("infeasible"), held: "REPLAN_OR_RETREAT.recovering" },
      ],
      "REPLAN_OR_RETREAT.recovering": [
        ["infeasible", "held"],
        { ...under("infeasible"), ...tooLate, "rest.confirmed": validate },
      ],
      "SAFE_HOLD.stopping": [
        ["diverged"],
        { ...under("diverged"), ...byPerson, held: "SAFE_HOLD.recovering" },
      ],
      "SAFE_HOLD.recovering": [
        ["diverged", "held"],
        {
          ...{ ...under("diverged"), ...byPerson, "rest.confirmed": validate },
          "window.passed": ["SAFE_HOLD.awaitingPerson", fault("RESUME_WINDOW_PASSED")],
        },
      ],
      "SAFE_HOLD.awaitingPerson": [
        ["diverged", "held", "window.passed"],
        { ...under("diverged"), ...byPerson },
      ],
      "HUMAN_RECOVERY.holding": [["hold"], { ...under("hold"), ...byPerson }],
      "HUMAN_RECOVERY.driving": [
        ["person.takeover"],
        { ...under("hold"), ...byPerson, hold: ["HUMAN_RECOVERY.holding", takes] },
      ],
      "CONTACT_FALLBACK.stopping": [["jam"], { ...inContact, held: "CONTACT_FALLBACK.retreating" }],
      "CONTACT_FALLBACK.retreating": [
        ["jam", "held"],
        { ...inContact, "retreat.ended": "CONTACT_FALLBACK.awaitingPerson" },
      ],
      "CONTACT_FALLBACK.awaitingPerson": [["jam", "held", "retreat.ended"], { ...inContact, ...byPerson }],
      "CONTROLLER_STOP.latched": [
        ["watchdog"],
        { ...above("watchdog"), "safety.cleared": "CONTROLLER_STOP.reset" },
      ],
      "CONTROLLER_STOP.reset": [
        ["watchdog", "safety.cleared"],
        { ...above("watchdog"), ...afterReset, watchdog: "CONTROLLER_STOP.latched" },
      ],
      "E_STOP.latched": [["stop"], { "safety.cleared": "E_STOP.reset" }],
      "E_STOP.reset": [
        ["stop", "safety.cleared"],
        { ...afterReset, watchdog: "E_STOP.latched", stop: "E_STOP.latched" },
      ],
    },
  });

  it.each([
    ["SAFE_HOLD.awaitingPerson", [fault("ARM_DISPLACED"), "held"]],
    ["SAFE_HOLD.awaitingPerson", ["diverged", fault("PROPOSER_FAILED"), "diverged", "held"]],
    ["SAFE_HOLD.awaitingPerson", ["diverged", fault("ACK_TIMEOUT")]],
    ["SAFE_HOLD.recovering", ["hold", "person.resume", "diverged", "held"]],
    ["CONTACT_FALLBACK.awaitingPerson", ["jam", fault("NOT_AT_REST")]],
    ["CONTACT_FALLBACK.retreating", ["jam", "held", fault("ARM_DISPLACED")]],
    ["DEGRADED.stopping", [fault("PROPOSER_FAILED")]],
    ["DEGRADED.recovering", ["policy.restored", "policy.down", ...degraded, "rest.confirmed"]],
    ...["HUMAN_FAILED", "PERMIT_ENDED", "ARM_DISPLACED"].map((code) => [
      "HUMAN_RECOVERY.holding",
      ["person.takeover", fault(code)],
    ]),
  ])("is in %s after %j", (state, way) => expect(after(way).state).toBe(state));

  it("does not retreat where the skill forbids it", () => {
    expect(after(["jam", "held"], { ...input, mayRetreat: false }).state).toBe(
      "CONTACT_FALLBACK.awaitingPerson",
    );
  });

  it.each([
    [[], []],
    [["diverged", "held"], ["recovering"]],
    [["jam", "held"], ["retreating"]],
    ...[["diverged", "held", "window.passed"], ["hold"], ["jam", "held", "retreat.ended"], ["stop"]].map(
      (way) => [way, ["awaitingPerson"]],
    ),
  ])("after %j, tells its owner %j", (way, tags) => expect(after(way).tags).toEqual(tags));
});

describe.each([
  ["DEGRADED", ["policy.restored", ...degraded], 1],
  ["SAFE_HOLD", ["diverged", "held"], 1],
  ["REPLAN_OR_RETREAT", ["infeasible", "held"], 2],
])("recovery from %s", (response, trouble, budget) => {
  const spent = Array(budget)
    .fill([...trouble, "rest.confirmed", "task.validated"])
    .flat();

  it("waits for a person once its budget is spent", () => {
    expect(after(spent).state).toBe("RUNNING");
    const said = [...(response === "SAFE_HOLD" ? [] : [suspend]), fault("RECOVERIES_SPENT")];
    const { state, said: signals } = after([...spent, ...trouble]);
    expect([state, new Set(signals)]).toEqual(["SAFE_HOLD.awaitingPerson", new Set(said)]);
  });

  it.each([
    [["episode.started"]],
    [["hold", "person.resume"]],
    [["stop", "safety.cleared", "person.resume"]],
  ])("has a new budget after %j", (renewal) =>
    expectAfter(fallbackChart, named([...spent, ...renewal, ...trouble]), [`${response}.recovering`], input),
  );
});
