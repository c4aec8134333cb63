import { loadCell } from "../../dist/src/index.js";
import { laggingRobot, play } from "./rig.ts";

export const TWIST = { space: "cartesian", anchor: "velocity", rotation: "none", rateHz: 20 };
export const PUSHING = {
  ...TWIST,
  wrench: { axes: ["fz", "tx"], frame: "base", maxForceN: 10, forceRateNPerS: 40 },
  stiffness: { axes: ["z"], minShare: 0.2 },
};

/** The cell `insert` at 250 Hz, with one compliant card that the policy holds. */
export function cellWith(card = {}, overrides = {}) {
  const cards = [{ name: "push", mode: "admittance", actions: PUSHING, ...card }];
  const skills = { insert: null, push: { version: "1.0.0", cards } };
  return loadCell("insert", { overrides: { robot: { rateHz: 250 }, skills, ...overrides } });
}

/** An arm in free space. Its sensor reads `feltAt`, and a little more on each tick, or it would count as frozen. */
export function playFreely(cell, answer, durationS, feltAt = (_atMs) => [0, 0, 0, 0, 0, 0]) {
  const robot = laggingRobot(cell, 1);
  robot.read = (atMs) => {
    const wrench = feltAt(atMs).map((value) => value + 1e-9 * atMs);
    return { q: robot.q, atMs, wrench, wrenchAtMs: atMs };
  };
  return play(cell, answer, durationS, robot);
}

export const still = (forceN, share = 1, torqueNm = 0) => [0, 0, 0, forceN, torqueNm, share];
export const never = { actions: [], latencyMs: 60_000 };
