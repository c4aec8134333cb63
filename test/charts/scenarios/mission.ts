import { expect } from "vitest";
import { acknowledge, ask, causedBy, set } from "../causes.ts";
import { HOLDS } from "./task.ts";

export const authorityOverBase = {
  chart: "authority",
  ...causedBy(
    {
      "lease.request task base": (world) => world.connect(),
      "executor.released at rest": (world) => {
        world.run(100);
        acknowledge(world);
      },
      "executor.released moving": set({ reportsArrive: true, trembling: true }),
      "executor.acknowledged": acknowledge,
      "stop.latch": set({ stopInput: true }),
    },
    ({ event, before, taken }) =>
      event.type === "lease.request"
        ? before.matches("NONE.idle")
        : taken.length > 0 || (event.type === "executor.released" && before.matches("NONE.releasing")),
  ),
  goalsOf: ({ before, label }) =>
    (before.context.wanted ?? before.context.lease)?.resource === "base"
      ? [`${JSON.stringify(before.value)} hears ${label} for the base`]
      : [],
  mustBeLast: ({ event }) => event.type === "stop.latch",
  finally: (world, { after }) => expect(world.command.resource).toBe(after.matches("HELD") ? "base" : null),
};

export const humanOverBase = {
  chart: "human",
  ...causedBy(
    {
      takeover: ask("takeover"),
      "lease.granted human": acknowledge,
      switch: (world) => world.person("jog", { space: "base", velocity: [0.1, 0, 0], forMs: 500 }),
    },
    ({ event, before }) => event.type !== "lease.granted" || before.matches("CLAIMING"),
  ),
  goalsOf: ({ taken }) => taken.filter((name) => name.includes("switch")),
  finally(world) {
    acknowledge(world);
    world.until(() => world.baseVelocity[0] > 0, "the base move");
    expect(world.command).toMatchObject({ holder: "human", resource: "base" });
  },
};

function tell(world, { event }) {
  if (event.type === "start") world.connect();
  world.inputs.push({ type: "script.event", chart: "task", event });
}
const TOLD = ["start", "evidence", "card.failed", "intent.durable", "mission.resumed", "recover"];

/** The task's own events are scripted. Holds, resumes and all that the other charts make of them are real. */
export const missionTask = {
  chart: "task",
  isScripted: true,
  ...causedBy(
    { ...HOLDS, ...Object.fromEntries(TOLD.map((type) => [type, tell])) },
    // An aborted task is already held for a person.
    ({ taken, before, label }) =>
      taken.length > 0 && !(before.matches("ABORT") && label.includes("for a person")),
  ),
  finally(world, { after, event }) {
    const authority = world.core.snapshotOf("authority");
    if (after.context.awaitsLedger) expect(authority.value).toEqual({ NONE: "idle" });
    if (event.type === "intent.durable") expect(authority.context.wanted.holder).toBe("task");
    if (!after.matches("RECOVER_REQUIRED")) return;
    Object.assign(world, { reportsArrive: true }).run(200);
    expect(world.is("task", "RECOVER_REQUIRED")).toBe(true);
    expect(world.core.snapshotOf("fallback").hasTag("awaitingPerson")).toBe(true);
  },
};
