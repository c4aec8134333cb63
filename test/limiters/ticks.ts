import { MotionState } from "../../actors/motion/state.ts";

/** One joint's limits per tick, in numbers that are exact in binary. */
export function limitsOf({ lower = -1000, upper = 1000, velocity = 16, acceleration = 4, jerk = 1 } = {}) {
  const vectors = Object.entries({ lower, upper, velocity, acceleration, jerk }).map(([key, value]) => [
    key,
    Float64Array.of(value),
  ]);
  return { count: 1, names: ["slide"], isGripper: [false], periodS: 1, ...Object.fromEntries(vectors) };
}

export function stateOf(position, velocity = 0, acceleration = 0) {
  const state = new MotionState([position].flat().length);
  for (const [key, value] of Object.entries({ position, velocity, acceleration }))
    state[key].set([value].flat());
  return state;
}
