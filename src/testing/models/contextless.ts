import type { ContactEvent } from "../../../machines/contact.ts";
import type { EnergyEvent } from "../../../machines/energy.ts";
import type { FeasibilityEvent } from "../../../machines/feasibility.ts";
import type { HumanEvent } from "../../../machines/human.ts";
import type { SafetyEvent } from "../../../machines/safety.ts";
import type { Abstraction } from "../model.ts";
import { bare, findingOf, grantTo, leaseOf } from "./samples.ts";

// These charts have no context, so their state is their key.
const contextKey = (): null => null;

export const contactModel: Abstraction = {
  contextKey,
  samples: (): ContactEvent[] => [
    grantTo("proposer", "admittance"),
    grantTo("fallback", "position"),
    ...bare("touch.sensed", "touch.faded", "touch.confirmed"),
    ...bare("part.misaligned", "part.aligned", "part.seated"),
    ...bare("hole.missed", "hole.found", "part.wedged", "part.freed"),
    { type: "anomaly", finding: findingOf("FORCE_LIMIT") },
  ],
  kindOf: (event: ContactEvent) => (event.type === "lease.granted" ? event.lease.mode : undefined),
};

export const energyModel: Abstraction = {
  contextKey,
  samples: (): EnergyEvent[] => [
    grantTo("fallback", "position"),
    { type: "lease.revoked", lease: leaseOf("contact") },
    ...bare("account.broken", "energy.gained"),
    { type: "energy.persisted", finding: findingOf("UNEXPLAINED_ENERGY") },
  ],
};

export const feasibilityModel: Abstraction = {
  contextKey,
  samples: (): FeasibilityEvent[] => [
    ...(["fits", "slowed", "bent"] as const).map((fit) => ({ type: "path.checked", fit }) as const),
    { type: "motion.blocked", finding: findingOf("COLLISION") },
    grantTo("proposer"),
  ],
  kindOf: (event: FeasibilityEvent) => (event.type === "path.checked" ? event.fit : undefined),
};

export const humanModel: Abstraction = {
  contextKey,
  samples: (): HumanEvent[] => [
    ...bare("hold", "takeover", "handback", "resume", "reset", "abort"),
    { type: "switch", resource: "base" },
    grantTo("human"),
    grantTo("fallback"),
    { type: "lease.revoked", lease: leaseOf("human") },
  ],
  kindOf: (event: HumanEvent) => (event.type === "lease.granted" ? event.lease.holder : undefined),
};

export const safetyModel: Abstraction = {
  contextKey,
  samples: (): SafetyEvent[] => [
    { type: "trip", finding: findingOf("EXTERNAL_STOP") },
    { type: "trip", finding: findingOf("STALE_STATE") },
    ...bare("inputs.clear", "person.reset"),
  ],
  kindOf: (event: SafetyEvent) => (event.type === "trip" ? event.finding.code : undefined),
};
