import { expect } from "vitest";
import { RESPONSES } from "../../../machines/reasons.ts";
import { stateOf } from "../../../src/testing/moves.ts";
import {
  ask,
  awaitRequest,
  causedBy,
  clearStop,
  crashProposer,
  losePolicy,
  replyWith,
  set,
  startFollowing,
  wait,
} from "../causes.ts";
import { transitionsAnd } from "../play.ts";

/** With no actions left to play, a bad chunk stops the arm. */
const badChunk = (offsetAt) => (world) => {
  awaitRequest(world);
  world.tick();
  replyWith(world, offsetAt);
};

/** In motion, where there can be any, so that each response has an arm to stop. */
const moving = (cause) => (world, step) => {
  if (step.before.matches("RUNNING")) startFollowing(world);
  else world.tick();
  cause(world);
};

const causes = {
  "fault POLICY_LOST": moving(losePolicy),
  "fault PROPOSER_FAILED": moving(crashProposer),
  "fault POSITION_LIMIT": badChunk((seconds) => seconds),
  "fault STATE_DIVERGED": badChunk(() => -0.6),
  "fault ARM_DISPLACED": moving(set({ pushedByRad: 0.2 })),
  "fault ACK_TIMEOUT": wait,
  "fault HOLD_REQUESTED": moving(ask("hold")),
  "fault TAKEOVER": moving(ask("takeover")),
  "fault FORCE_LIMIT": (world) => {
    awaitRequest(world, "comply");
    world.forceN = [0, 0, -4];
    world.run(200);
    world.forceN = [0, 0, -100];
  },
  "fault STALE_STATE": moving(set({ powered: false })),
  "fault EXTERNAL_STOP": moving(set({ stopInput: true })),
  "lease.granted fallback": set({ reportsArrive: true, forceN: [0, 0, 0] }),
  "safety.cleared": clearStop,
  "task.validated": set({ pushedByRad: 0 }),
  // An arm at rest would go on in the same tick.
  "policy.restored": (world, { before }) => {
    world.trembling = before.matches("DEGRADED");
    world.connect();
  },
  "policy.down": (world) => losePolicy(world),
  "queue.drained": wait,
  "person.takeover": ask("takeover"),
  "person.resume": ask("resume"),
  "rest.confirmed": wait,
  "window.passed": set({ trembling: true }),
  "retreat.ended": wait,
};

const NEED_A_CARD = ["POLICY_LOST", "POSITION_LIMIT", "STATE_DIVERGED", "FORCE_LIMIT"];

function possible({ event, label, before }) {
  const state = stateOf(before);
  if (state === "VALIDATE") return label === "task.validated";
  if (NEED_A_CARD.includes(event.reason)) return state === "RUNNING";
  if (event.reason === "ACK_TIMEOUT") return state.endsWith(".stopping");
  // From a milder state, the fault that comes with a takeover has moved the chart first.
  if (event.type === "person.takeover") return before.context.severity >= RESPONSES.HUMAN_RECOVERY.severity;
  if (event.type === "policy.down") return before.context.policyUp;
  return true;
}

export const fallback = {
  chart: "fallback",
  ...causedBy(causes, possible),
  goalsOf: transitionsAnd(({ event }) => event.type.startsWith("person.")),
  // A takeover is always followed by its request for the lease, and a pushed arm stays pushed.
  mustBeLast: ({ event, after }) =>
    ["TAKEOVER", "ARM_DISPLACED"].includes(event.reason) ||
    (event.type === "policy.restored" && !after.matches("DEGRADED.recovering")),
  /** Where a person is needed, nothing moves on without one, however well the world is. */
  finally(world, { after }) {
    if (!after.hasTag("awaitingPerson")) return;
    const state = stateOf(world.core.snapshotOf("fallback"));
    world.calm().run(500);
    expect(stateOf(world.core.snapshotOf("fallback"))).toBe(state);
    expect(world.robot.atRest).toBe(true);
    const holder = /_STOP/.test(state) ? "NONE" : state.endsWith("driving") ? "human" : "fallback";
    if (!world.codes.includes("ACK_TIMEOUT")) expect(world.command.holder).toBe(holder);
  },
};
