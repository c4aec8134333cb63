import type { Cell } from "../../actors/cell/cell.ts";
import { resolveWorld } from "../../actors/cell/resolve-world.ts";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { finish } from "../../actors/work.ts";

/** Joint positions at a time in seconds. */
export type JointPath = (timeS: number) => number[];

const LAP_S = 2.6;
const EASE_IN_S = 1.5;
const LARGEST_SWING = 0.5;
const SAMPLES = 200;

/** The minimum-jerk way from 0 to 1. */
export function ease(part: number): number {
  return part ** 3 * (10 - 15 * part + 6 * part ** 2);
}

function sway({ robot, limits }: Cell, scale: number): JointPath {
  const rate = (2 * Math.PI) / LAP_S;
  const swings = robot.home.map((home, joint) => {
    const room = 0.8 * Math.min(home - limits.lower[joint], limits.upper[joint] - home);
    const byRates = Math.min(
      (0.6 * limits.velocity[joint]) / rate,
      (0.4 * limits.acceleration[joint]) / rate ** 2,
    );
    return limits.isGripper[joint] ? 0 : scale * Math.max(0, Math.min(LARGEST_SWING, room, byRates));
  });
  return (timeS) => {
    const share = ease(Math.min(1, timeS / EASE_IN_S));
    return robot.home.map((home, joint) => home + share * swings[joint] * Math.sin(rate * timeS + joint));
  };
}

/** An endless sway about the home pose, as wide as the cell leaves room for. */
export function swayAboutHome(cell: Cell): JointPath {
  const limits = new StepLimits(cell.limits, cell.robot.rateHz);
  const clearance = new Clearance(cell.model, resolveWorld(cell), limits, { rest: cell.robot.rest });
  for (let scale = 1; scale > 0.01; scale *= 0.6) {
    const wider = sway(cell, 1.1 * scale);
    const points = Array.from({ length: SAMPLES }, (_, at) => wider((at * (EASE_IN_S + LAP_S)) / SAMPLES));
    if (!finish(clearance.sweep(Float64Array.from(points.flat()), SAMPLES))) return sway(cell, scale);
  }
  return sway(cell, 0);
}

/** From `start` through each waypoint, at rest at every one, and then still. */
export function easeThrough(
  start: readonly number[],
  waypoints: readonly { readonly q: readonly number[]; readonly inS: number }[],
): JointPath {
  return (timeS) => {
    let [from, leftS] = [start, timeS];
    for (const { q, inS } of waypoints) {
      if (leftS < inS)
        return from.map((position, joint) => position + ease(leftS / inS) * (q[joint] - position));
      [from, leftS] = [q, leftS - inS];
    }
    return [...from];
  };
}
