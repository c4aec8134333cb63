import type { StepLimits } from "../../motion/limits.ts";
import { DistanceSolver } from "../distance/solver.ts";
import { Kinematics } from "../kinematics.ts";
import type { RobotModel } from "../model.ts";
import { vector } from "../vector.ts";

const SLICE_UNITS = 25;
const PLACING_UNITS = 0.5;

interface Placement {
  readonly q: Float64Array;
  readonly kinematics: Kinematics;
}

/** What all pairs share: the robot placed at a joint vector, scratch space, and a count of work done. */
export class Scene {
  readonly model: RobotModel;
  readonly limits: StepLimits;
  readonly solver = new DistanceSolver();
  /** The robot with every joint at zero. */
  readonly home: Kinematics;
  readonly jacobian: Float64Array;
  readonly point = vector();
  readonly normal = vector();
  /** In the units of `Work`. */
  spent = 0;
  private latest: Placement;
  private earlier: Placement;

  constructor(model: RobotModel, limits: StepLimits) {
    const placement = (): Placement => ({
      q: new Float64Array(limits.count),
      kinematics: new Kinematics(model),
    });
    this.model = model;
    this.limits = limits;
    this.home = new Kinematics(model);
    this.jacobian = new Float64Array(6 * limits.count);
    this.latest = placement();
    this.earlier = placement();
  }

  get sliceIsOver(): boolean {
    return this.spent >= SLICE_UNITS;
  }

  takeSpent(): number {
    const { spent } = this;
    this.spent = 0;
    return spent;
  }

  /** Remembers two placements, since pair after pair asks for the two ends of one step. */
  place(q: Float64Array): Kinematics {
    if (same(q, this.latest.q)) return this.latest.kinematics;
    const reused = this.earlier;
    this.earlier = this.latest;
    this.latest = reused;
    if (!same(q, reused.q)) {
      for (let joint = 0; joint < q.length; joint++) reused.q[joint] = q[joint];
      reused.kinematics.update(reused.q);
      this.spent += PLACING_UNITS;
    }
    return reused.kinematics;
  }
}

function same(a: Float64Array, b: Float64Array): boolean {
  for (let joint = 0; joint < a.length; joint++) if (a[joint] !== b[joint]) return false;
  return true;
}
