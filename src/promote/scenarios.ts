import type { Skill } from "../../actors/cell/resolve-skill.ts";
import type { TransitionPacket } from "../../actors/packets.ts";
import { isRecovery } from "../record/fallback-edges.ts";

type Transitions = readonly TransitionPacket[];

export interface Scenario {
  readonly name: string;
  /** Each `kind[=value]`. They begin together, once the policy drives. */
  readonly faults: readonly string[];
  /** Whether `--quick` plays it too. */
  readonly quick?: boolean;
}

export function scenariosFor({ cards }: Skill): Scenario[] {
  const lateMs = Math.ceil(Math.max(...cards.map(({ chunks }) => chunks.maxObservationAgeMs)));
  return [
    { name: "late replies", faults: [`delay=${lateMs}`], quick: true },
    { name: "NaN", faults: ["nan=3"] },
    { name: "jumps", faults: ["jump=3"] },
    { name: "lost server", faults: ["disconnect"] },
    { name: "pushed arm", faults: ["diverge"] },
    { name: "frozen state", faults: ["stale-state"] },
    { name: "refused commands", faults: ["controller-reject"] },
    { name: "takeover", faults: ["takeover=0.5"] },
    { name: "external stop", faults: ["estop"], quick: true },
    { name: "bad network", faults: ["jitter=200", "drop=0.3", "duplicate=3", "reorder"], quick: true },
    { name: "lost server and external stop", faults: ["disconnect", "estop=0.5"] },
    { name: "NaN, lost acknowledgements and takeover", faults: ["nan=3", "ack-loss=1", "takeover=0.5"] },
  ];
}

/** The names of those that `--quick` leaves out. */
export function droppedByQuick(skill: Skill): string[] {
  return scenariosFor(skill).flatMap(({ name, quick }) => (quick ? [] : name));
}

const recoveredFrom = (response: string) => (transitions: Transitions) => {
  const at = transitions.findIndex((edge) => edge.from === response && isRecovery(edge));
  return at >= 0 && transitions.slice(at).some(({ to }) => to === "RUNNING");
};

/** What a run must show before a fallback counts as exercised. */
export const FALLBACKS: Record<
  Skill["fallbacks"][number],
  { readonly shown: string; isIn(transitions: Transitions): boolean }
> = {
  resume: { shown: "a stop for a lost policy, then running again", isIn: recoveredFrom("DEGRADED") },
  replan: {
    shown: "a stop for an infeasible chunk, then running again",
    isIn: recoveredFrom("REPLAN_OR_RETREAT"),
  },
  retreat: {
    shown: "a retreat after a contact anomaly",
    isIn: (transitions) => transitions.some(({ event }) => event === "retreat.ended"),
  },
};
