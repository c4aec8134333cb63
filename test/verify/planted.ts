import { expect } from "vitest";
import { assign, createMachine, emit, enqueueActions } from "xstate";
import { chartsOf } from "../../actors/core.ts";
import { skillToRun } from "../../actors/episodes/cards.ts";
import { ROUTES } from "../../machines/routing.ts";
import { taskChart } from "../../machines/task.ts";
import { loadCell, runStory, verify } from "../../src/index.ts";

const copy = (part) => {
  if (Array.isArray(part)) return part.map(copy);
  if (!part || typeof part !== "object") return part;
  return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, copy(value)]));
};

// Each of these makes a faulty chart out of the real one.
const changed = (chart, change) => (charts) => ({
  [chart]: { ...charts[chart], logic: change(charts[chart].logic) },
});
const guard = (chart, name, test) => changed(chart, (logic) => logic.provide({ guards: { [name]: test } }));
const action = (chart, name, act) => changed(chart, (logic) => logic.provide({ actions: { [name]: act } }));
const edit = (chart, change) =>
  changed(chart, (logic) => {
    const config = copy(logic.config);
    change(config, config.states);
    return createMachine(config, logic.implementations);
  });
const route = (signal, hearers) => () => ({ routes: { ...ROUTES, [signal]: hearers } });
const set = Object.assign;
const nothing = () => undefined;
const notFalse = (fact) => guard("task", fact, ({ event }) => event.facts[fact] !== false);
const ackIgnoring = (field) =>
  guard("authority", "matchesOffer", ({ context: { lease }, event }) =>
    Object.entries({ lease: lease.id, epoch: lease.epoch, mode: lease.mode }).every(
      ([key, value]) => key === field || event[key] === value,
    ),
  );

/** The first promise that each breaks, how it is planted, and the cell if it is not `follow`. */
export const PLANTED = {
  "a handoff between cards that revokes nothing": [
    "P1",
    edit("authority", ({ on }) =>
      on["lease.request"].unshift({
        guard: ({ context, event }) => context.lease?.holder === "task" && event.holder === "task",
        target: ".NONE.releasing",
        actions: "noteRequest",
      }),
    ),
    "insert",
  ],
  "a skipped NONE": [
    "P1",
    edit("authority", ({ on }) => set(on["lease.request"][0], { target: ".NONE.offering" })),
  ],
  "a handoff that does not wait for rest": ["P1", guard("authority", "hasSettled", () => true)],
  "a hold that gives the arm to a person": [
    "P1",
    edit("fallback", (_, { HUMAN_RECOVERY }) => set(HUMAN_RECOVERY, { initial: "driving" })),
  ],
  "an acknowledgement of another lease accepted": ["P2", ackIgnoring("lease")],
  "an acknowledgement of another epoch accepted": ["P2", ackIgnoring("epoch")],
  "an acknowledgement of another mode accepted": ["P2", ackIgnoring("mode")],
  "a lost acknowledgement taken for one": [
    "P2",
    edit("authority", (_, { NONE }) =>
      set(NONE.states.offering.on, { "handoff.timeout": "#authority.HELD" }),
    ),
  ],
  "a stop that authority never hears of": ["P5", route("stop.latch", [])],
  "a stop that does not latch": ["P5", action("fallback", "latchStop", nothing)],
  "a trip that is not reported": ["P5", action("safety", "reportTrip", nothing)],
  "a reset that resumes": [
    "P5",
    action(
      "safety",
      "reportClear",
      enqueueActions(({ enqueue }) => {
        enqueue.emit({ type: "safety.cleared" });
        enqueue.emit({ type: "person.resume" });
      }),
    ),
  ],
  "a stop that needs no reset": [
    "P5",
    edit("safety", (_, { TRIPPED }) =>
      set(TRIPPED.on, { "inputs.clear": { target: "CLEAR", actions: "reportClear" } }),
    ),
  ],
  "a reset while the stop is on": [
    "P5",
    edit("safety", (_, { TRIPPED, AWAITING_RESET }) => set(TRIPPED.on, AWAITING_RESET.on)),
  ],
  "a second stop that the first one's reset covers": ["P5", guard("fallback", "stopsAgain", () => false)],
  "an epoch revived by a stop": [
    "P6",
    action("authority", "requireRest", assign({ mustRest: true, epoch: 0 })),
  ],
  "a proposer that never hears of a revocation": ["P6", route("lease.revoked", ["human"])],
  "a start on unknown": ["P7", notFalse("robotIsReady")],
  "a grasp on unknown": ["P7", notFalse("gripped"), "insert"],
  "success on unknown": [
    "P7",
    edit("task", (_, { RETREAT }) => set(RETREAT.states.retreat.on.evidence.at(-1), { guard: "movesDone" })),
    "insert",
  ],
  "a timeout that counts as success": [
    "P7",
    edit("task", (_, { VERIFY }) => set(VERIFY.states.verify.on, { "card.failed": "#task.SUCCEEDED" })),
    "insert",
  ],
  "contact without a fresh wrench": ["contact", guard("task", "wrenchIsFresh", () => true), "insert"],
  "contact on an unknown mode": ["contact", notFalse("modeAcknowledged"), "insert"],
  "a resume straight into contact": [
    "contact",
    edit("task", (_, { VALIDATE }) =>
      set(
        VALIDATE.on.evidence.find(({ target }) => target === "#card-approach"),
        { target: "#card-insert" },
      ),
    ),
    "insert",
  ],
  "a hold that ends without its person": ["safe-state", guard("fallback", "needsPerson", () => false)],
  "an infeasible motion that leaves the lease alone": [
    "safe-state",
    edit("fallback", (_, { REPLAN_OR_RETREAT }) => set(REPLAN_OR_RETREAT.states.stopping, { entry: [] })),
  ],
  "a hold that a driving person does not feel": ["P1", guard("fallback", "jogMustEnd", () => false)],
  "a resume that the task never hears of": ["recovery", route("task.resume", [])],
  "a reset that safety never hears of": ["recovery", route("person.reset", [])],
  "a hold with no way out": ["recovery", edit("fallback", (_, { SAFE_HOLD }) => set(SAFE_HOLD, { on: {} }))],
  "a latch that never lifts": ["recovery", action("fallback", "unlatchStop", nothing)],
  "charts that answer each other for ever": [
    "recovery",
    edit("safety", ({ on }) => set(on, { "person.reset": { actions: emit({ type: "person.reset" }) } })),
  ],
};

/** The task's chart, built from cards of which one is changed. */
const card = (name, change) => (_, skill) => {
  const cards = skill.cards.map((one) => (one.name === name ? { ...one, ...change(one) } : one));
  return { task: { logic: taskChart({ ...skill, cards }) } };
};
const notNeeding = (name, fact) =>
  card(name, ({ needs }) => ({ needs: needs.filter((one) => one !== fact) }));
const notEndedBy = (name, code) =>
  card(name, ({ recovers }) => ({ recovers: recovers.filter((one) => one.code !== code) }));

export const PLANTED_IN_MISSION = {
  "a drive that needs no stow": ["stow", notNeeding("to-pick", "stowVerified")],
  "a drive that goes on out of its stow": ["stow", notEndedBy("to-pick", "NOT_STOWED")],
  "a grasp that does not ask for the basin": ["basin", notNeeding("grasp", "inBasin")],
  "a grasp that goes on outside the basin": ["basin", notEndedBy("grasp", "BASIN_MISSED")],
  "a second realignment": [
    "basin",
    edit("task", (_, { BASIN_CHECK }) =>
      BASIN_CHECK.states["to-pick-recheck"].entry.push(emit({ type: "fault", reason: "POSITION_LIMIT" })),
    ),
  ],
  "a mission that gives up and goes on with no person": [
    "safe-state",
    card("to-pick", ({ recovers }) => ({
      recovers: recovers.map((one) => ({ ...one, code: "POSITION_LIMIT" })),
    })),
  ],
  "a drive that goes on with the object unknown": ["object", notEndedBy("to-pick", "OBJECT_UNKNOWN")],
  "a start on an object that is not known to be known": ["object", notFalse("objectKnown")],
  "a lease asked for ahead of the ledger": [
    "intent",
    edit("task", (_, { NAVIGATE }) => {
      const drive = NAVIGATE.states["to-pick"];
      drive.entry.push(drive.on["intent.durable"].actions.at(-1));
    }),
  ],
  "a base that is offered its lease while the arm moves": [
    "P1",
    guard("authority", "hasSettled", ({ context: { wanted, mustRest }, event }) =>
      wanted.resource === "base" ? true : event.atRest || !mustRest,
    ),
  ],
  "a RECOVER_REQUIRED that ends by itself": [
    "safe-state",
    edit("task", (_, { RECOVER_REQUIRED }) => set(RECOVER_REQUIRED.on, { "task.suspend": "VALIDATE" })),
  ],
};

async function plant(name) {
  const [promise, change, source = name in PLANTED ? "follow" : "deliver"] =
    PLANTED[name] ?? PLANTED_IN_MISSION[name];
  const cell = await loadCell(source);
  const skill = skillToRun(cell);
  return { promise, cell, charts: change(chartsOf(cell, skill), skill) };
}

/** `verify` finds the fault, and its story breaks the same promise on the faulty charts alone. */
export async function expectCaught(name) {
  const { promise, cell, charts } = await plant(name);
  const { result, counterexample } = await verify(cell, { charts });
  expect([result, counterexample?.promise], counterexample?.message).toEqual(["failed", promise]);
  const faulty = await runStory(counterexample.story, { charts });
  expect(faulty.failures[0]).toContain(`promises: ${promise} was broken`);
  expect((await runStory(counterexample.story)).failures).toEqual([]);
  return counterexample;
}
