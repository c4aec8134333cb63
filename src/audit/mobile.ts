import type { Case, Check } from "./check.ts";
import type { Scene } from "./geometry/scene.ts";
import { BaseLimits } from "./promises/base-limits.ts";
import { BaseWatch } from "./promises/base-watch.ts";
import { Intents } from "./promises/intents.ts";
import type { Motion } from "./promises/motion.ts";
import { ObjectRules } from "./promises/object.ts";
import { Placements } from "./promises/placements.ts";
import { Stations } from "./promises/stations.ts";
import { Turns } from "./promises/turns.ts";

/** What a base adds to an audit, and what a mission adds to that. */
export function mobileChecks(given: Case, scene: Scene, motion: Motion): Check[] {
  const { cell, skill } = given;
  if (!cell.base) return [];
  const base = new BaseWatch(given, cell.base);
  const checks = [base, new BaseLimits(given, base), new Turns(given, base, motion)];
  if (!cell.mission || !skill.cards.some(({ drive, at }) => drive ?? at)) return checks;
  return [
    ...checks,
    new ObjectRules(given, cell.mission, base, motion),
    new Stations(given, cell.mission, scene, base),
    new Placements(given),
    new Intents(given),
  ];
}
