import type { Cell } from "../../actors/cell/cell.ts";
import type { Physics } from "./physics.ts";

const SHARE_OF_LIMIT = 0.75;
const RAMP_S = 0.3;
const DURATION_S = 2;

/** A snagged cable, which pulls the tool back along its axis and then lets go. Returns what acts before each step. */
export function tugOn(physics: Physics, { robot, contact }: Cell): () => void {
  const site = physics.idOf("site", robot.tool);
  const body: number = physics.model.site_bodyid[site];
  const forceN = SHARE_OF_LIMIT * (contact?.maxForceN ?? 0);
  let elapsedS = 0;
  return () => {
    if (elapsedS > DURATION_S) return;
    elapsedS += physics.stepS;
    const share = Math.max(0, Math.min(1, elapsedS / RAMP_S, (DURATION_S - elapsedS) / RAMP_S));
    const applied: Float64Array = physics.data.xfrc_applied;
    for (let axis = 0; axis < 3; axis++) {
      applied[6 * body + axis] = -share * forceN * physics.views.siteRotations[9 * site + 3 * axis + 2];
    }
  };
}
