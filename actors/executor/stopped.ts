import type { InputOf } from "../inputs.ts";
import type { MotionState } from "../motion/state.ts";
import { copyOf } from "../numbers.ts";

/** Tells the core that an executor is at `played`, which is `steps` into the stop from command `afterCycle`. */
export function stoppedAt(
  played: MotionState,
  afterCycle: number,
  steps: number,
): InputOf<"executor.stopped"> {
  return {
    type: "executor.stopped",
    afterCycle,
    steps,
    position: copyOf(played.position),
    velocity: copyOf(played.velocity),
    acceleration: copyOf(played.acceleration),
  };
}
