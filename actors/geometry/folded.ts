import type { StepLimits } from "../motion/limits.ts";
import { PairList } from "./clearance/pairs.ts";
import { Scene } from "./clearance/scene.ts";
import type { RobotModel, World } from "./model.ts";

/** Models are wrong by a few degrees. Farther out, a rest pose is a slip that would undo the limit. */
export const MAX_REST_OVERRUN = { hinge: 0.5, slide: 0.05 } as const;

/** Tells a start pose that is a folded arm's rest: one that the model calls impossible, though the arm is in it. */
export class FoldedTest {
  private readonly own: PairList;

  constructor(
    private readonly model: RobotModel,
    world: World,
    private readonly limits: StepLimits,
  ) {
    this.own = new PairList(
      new Scene(model, limits),
      { ...world, obstacles: [], workspace: null },
      undefined,
    );
  }

  /** Only the model is doubted. A pose outside a range that the cell narrowed, or in an obstacle, earns nothing. */
  isFolded(q: readonly number[]): boolean {
    const { model, limits } = this;
    let isPastModel = false;
    for (const joint of limits.armJoints) {
      const { kind, lower, upper } = model.joints[joint];
      const overrun = Math.max(limits.lower[joint] - q[joint], q[joint] - limits.upper[joint]);
      if (overrun <= 0) continue;
      const isModelBound =
        q[joint] < limits.lower[joint] ? lower === limits.lower[joint] : upper === limits.upper[joint];
      if (!isModelBound || overrun > MAX_REST_OVERRUN[kind]) return false;
      isPastModel = true;
    }
    const pose = Float64Array.from(q);
    return (
      isPastModel || this.own.pairs.some((pair) => pair.measureUnder(pose, pair.requiredM) < pair.requiredM)
    );
  }
}
