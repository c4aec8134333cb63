import { expect } from "vitest";
import { acknowledge, ask, causedBy, enter, resume, set, wait } from "../causes.ts";
import { transitionsAnd } from "../play.ts";

const garbled = (change) =>
  set({
    reportsArrive: true,
    garble: (report) => (report.lease ? { ...report, ...change(report) } : report),
  });

const toCard = (card) => (world) => {
  world.connect();
  enter(world, card);
};

const causes = {
  "lease.request proposer position": toCard("drain"),
  "lease.request proposer admittance": toCard("comply"),
  "lease.request fallback position": ask("hold"),
  "lease.request human position": ask("takeover"),
  "lease.request nobody": (world, { before }) =>
    before.matches("NONE.latched") ? world.person("abort") : toCard("idle")(world),
  "executor.released at rest": (world) => {
    world.run(50);
    acknowledge(world);
  },
  "executor.released moving": set({ reportsArrive: true, trembling: true }),
  "executor.acknowledged": acknowledge,
  "executor.acknowledged of another lease": garbled(() => ({ lease: "other" })),
  "executor.acknowledged of another epoch": garbled(({ epoch }) => ({ epoch: epoch - 1 })),
  "executor.acknowledged of another mode": garbled(() => ({ mode: "admittance" })),
  "handoff.timeout ACK_TIMEOUT": wait,
  "handoff.timeout NOT_AT_REST": set({ reportsArrive: true, trembling: true }),
  "permit.ended": (world, { event }) => world.inject("authority", event),
  "stop.latch": set({ stopInput: true }),
  "stop.unlatch": resume,
  "run.end": (world) => world.end(),
};

function possible({ event, label, before }) {
  if (event.type === "stop.latch") return !before.matches("NONE.latched");
  if (event.type === "run.end") return !before.matches("NONE.closed");
  // A takeover asks for fallback's hold first.
  if (event.holder === "human") return before.matches("NONE.releasing");
  // In a stop only an abort asks for a lease, and after the end only a person does.
  if (event.type === "lease.request" && before.matches("NONE.latched")) return event.holder === null;
  if (event.type === "lease.request" && before.matches("NONE.closed")) return event.holder === "fallback";
  if (label === "handoff.timeout NOT_AT_REST")
    return before.matches("NONE.releasing") && before.context.mustRest;
  if (event.type === "executor.released") return before.matches("NONE.releasing");
  return event.type !== "executor.acknowledged" || before.matches("NONE.offering");
}

const heardEverywhere = transitionsAnd(({ before, event }) =>
  event.type === "handoff.timeout" ? before.matches("NONE.releasing") : event.type !== "stop.unlatch",
);

export const authority = {
  chart: "authority",
  ...causedBy(causes, possible),
  goalsOf(step) {
    const { mustRest, compliant } = step.before.context;
    const movingArm = `a moving arm, ${JSON.stringify({ mustRest, compliant })}`;
    return [...heardEverywhere(step), ...(step.label === "executor.released moving" ? [movingArm] : [])];
  },
  mustBeLast: ({ event }) => ["handoff.timeout", "stop.unlatch"].includes(event.type),
  finally(world, { event, label }) {
    if (event.type === "executor.acknowledged")
      expect(world.command.holder === "NONE").toBe(label.includes("another"));
    if (event.type === "handoff.timeout") expect(world.codes).toContain(event.finding.code);
  },
};
