import { expect } from "vitest";
import { acknowledge, causedBy, enter } from "../causes.ts";

function comply(world) {
  if (world.core.bus.card === "comply") return;
  world.connect();
  enter(world, "comply");
  acknowledge(world);
  world.until(() => world.is("contact", "APPROACH"), "a compliant lease");
}

/** A force that goes on pushing as it eases, as a late one does, until the chart has answered. */
const pump = (until) => (world) => {
  comply(world);
  let tick = 0;
  world.until(() => {
    world.forceN = [0, 0, Math.min(0, -24 + 2 * (tick++ % 40))];
    return world.is("energy", until);
  }, until);
  if (until === "ACTIVE") world.forceN = [0, 0, 0];
};

export const energy = {
  chart: "energy",
  ...causedBy({
    "energy.gained": pump("DAMPING"),
    "energy.persisted": pump("ACTIVE"),
    "account.broken": (world) => {
      comply(world);
      world.lateByMs = 30;
      world.tick();
      world.lateByMs = 0;
    },
    "lease.revoked": (world) => world.person("hold"),
    "lease.granted": acknowledge,
  }),
  finally(world, { event }) {
    if (event.type !== "energy.persisted") return;
    expect(world.codes).toContain("UNEXPLAINED_ENERGY");
    expect(world.is("contact", "RETREAT") && world.is("fallback", "CONTACT_FALLBACK")).toBe(true);
  },
};
