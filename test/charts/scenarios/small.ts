import { expect } from "vitest";
import { acknowledge, ask, causedBy, replyWith, set, startFollowing } from "../causes.ts";
import { transitionsAnd } from "../play.ts";

export const safety = {
  chart: "safety",
  goalsOf: transitionsAnd(() => true),
  ...causedBy(
    {
      "trip EXTERNAL_STOP": (world) => {
        if (world.is("safety", "CLEAR")) startFollowing(world);
        world.stopInput = true;
      },
      "trip STALE_STATE": (world) => {
        world.tick();
        world.powered = false;
      },
      "inputs.clear": set({ stopInput: false, powered: true }),
      "person.reset": ask("reset"),
    },
    // The owner tells of each cause once, and of their end only when there was one.
    ({ label, before }) =>
      before.matches("TRIPPED") ? label !== "trip EXTERNAL_STOP" : label !== "inputs.clear",
  ),
};

/** An abort is a hold first, and a person is given the lease only on asking. */
const ONLY_IN = { abort: "WATCHING", "lease.granted": "CLAIMING", "lease.revoked": "DRIVING" };

export const human = {
  chart: "human",
  goalsOf: transitionsAnd(() => true),
  ...causedBy(
    {
      ...Object.fromEntries(
        ["hold", "takeover", "handback", "resume", "reset", "abort"].map((as) => [as, ask(as)]),
      ),
      "lease.granted human": acknowledge,
      "lease.revoked": set({ stopInput: true }),
    },
    ({ event, before }) => !(event.type in ONLY_IN) || before.matches(ONLY_IN[event.type]),
  ),
  /** A jog counts in `DRIVING` and nowhere else. */
  finally(world, { after }) {
    const from = world.robot.q[0];
    world.person("jog", { space: "joint", velocity: [-0.2, 0, 0, 0, 0, 0, 0], forMs: 100 });
    world.run(100);
    expect(world.robot.q[0] < from).toBe(after.matches("DRIVING"));
  },
};

const HEARD_WHILE_BLOCKED = ["path.checked fits", "lease.granted"];

export const feasibility = {
  chart: "feasibility",
  goalsOf: transitionsAnd(
    ({ before, label }) => before.matches("BLOCKED") && HEARD_WHILE_BLOCKED.includes(label),
  ),
  ...causedBy({
    "path.checked fits": (world) => replyWith(world, (seconds) => 0.1 * seconds ** 2),
    "path.checked slowed": (world) => replyWith(world, (seconds) => 3 * Math.min(seconds, 0.08)),
    "path.checked bent": (world) => replyWith(world, (seconds) => 0.35 * seconds),
    "motion.blocked": (world, { event }) => {
      startFollowing(world);
      // Paths are checked with more margin than the gate asks, so no chunk gets the arm blocked.
      world.inject("feasibility", event);
    },
    "lease.granted": (world) => {
      if (world.is("fallback", "RUNNING")) world.person("hold");
      acknowledge(world);
    },
  }),
  // A block ends the lease, and with it the check of any path.
  injects: ({ event, before }) => event.type === "path.checked" && before.matches("BLOCKED"),
  finally(world, { event, after }) {
    world.tick();
    const { chunkId } = world.command;
    if (after.matches("BLOCKED"))
      expect([chunkId, world.is("fallback", "REPLAN_OR_RETREAT")]).toEqual([null, true]);
    else if (event.type === "path.checked") expect(chunkId).toBe("C1");
    if (after.matches("BENDING")) expect(world.chunks[0]).toMatchObject({ binding: "POSITION_LIMIT" });
    if (after.matches("SLOWING")) expect(world.chunks[0].binding).not.toBeNull();
  },
};
