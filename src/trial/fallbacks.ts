import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";

/** The first card on which a contact anomaly can arise. */
export function contactCard({ cards }: Skill): Card | undefined {
  return cards.find(({ holder }) => holder === "contact") ?? cards.find(({ mode }) => mode !== "position");
}

/** Those of the skill's fallbacks that something in it can call for. */
export function reachableFallbacks(skill: Skill): Skill["fallbacks"] {
  return skill.fallbacks.filter((fallback) => fallback !== "retreat" || contactCard(skill));
}
