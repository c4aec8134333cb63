import { expect } from "vitest";
import { acknowledge, causedBy, enter, set, wait } from "../causes.ts";

const pressing = (forceN) => set({ forceN });

/** Contact's own lease, which is the only one under which a part is judged. */
const inserting = (forceN) => (world) => {
  world.forceN = forceN;
  if (world.core.bus.card !== "push") enter(world, "push");
  acknowledge(world);
};

/** Lets the part go in this much further, and then stops it. */
const stoppingAfter = (furtherM) => (world) => {
  const startM = world.toolM[2];
  world.until(() => startM - world.toolM[2] >= furtherM, "the part go in");
  Object.assign(world, { forceN: [world.forceN[0], 0, -12], gripStopsAt: 0.024 });
};

function grantCompliance(world, { before }) {
  world.connect();
  if (before.matches("RETREAT")) {
    // Only if fallback never got its stiff lease does a compliant one come next.
    world.forceN = [0, 0, 0];
    world.until(() => world.is("fallback", "CONTACT_FALLBACK.awaitingPerson"));
    world.person("resume");
  } else {
    world.reportsArrive = false;
    enter(world, "comply");
  }
  acknowledge(world);
}

const causes = {
  "lease.granted admittance": grantCompliance,
  "lease.granted position": (world, { before }) => {
    if (!before.matches("RETREAT")) world.person("hold");
    acknowledge(world);
  },
  "touch.sensed": pressing([0, 0, -3]),
  "touch.confirmed": pressing([0, 0, -3]),
  "touch.faded": pressing([0, 0, 0]),
  "part.misaligned": inserting([3, 0, -3]),
  "part.aligned": inserting([0, 0, -3]),
  "part.seated": stoppingAfter(0.028),
  "hole.missed": stoppingAfter(0),
  "hole.found": pressing([0, 0, -3]),
  "part.wedged": stoppingAfter(0.014),
  "part.freed": wait,
  anomaly: pressing([0, 0, -100]),
};

export const contact = {
  chart: "contact",
  ...causedBy(causes),
  finally(world, { event }) {
    if (event.type !== "anomaly") return;
    expect(world.codes).toContain("FORCE_LIMIT");
    expect(world.command).toMatchObject({ holder: "NONE", stopping: true });
    expect(world.is("fallback", "CONTACT_FALLBACK")).toBe(true);
  },
};
