import type { Finding } from "../../../machines/reasons.ts";
import type { MotionState } from "../../motion/state.ts";
import { type Shape, toolsOf } from "../model.ts";
import { length, subtract, vector } from "../vector.ts";
import { Body } from "./body.ts";
import { Chain } from "./chain.ts";
import { toolTooFast } from "./findings.ts";
import type { Scene } from "./scene.ts";
import type { StopPath } from "./stop-path.ts";
import { StopSpeed } from "./stop-speed.ts";

/** One tool's point, as the workspace and the speed cap see it. */
export class ToolPoint {
  readonly moving: Body;
  readonly chain: Chain;
  private readonly bound: StopSpeed;
  private readonly moved = vector();

  private constructor(
    private readonly scene: Scene,
    name: string,
  ) {
    const { link, pose } = scene.model.frames[name];
    // Stryker disable next-line ObjectLiteral,StringLiteral: a shape of no kind is a point too
    const shape: Shape = { kind: "sphere", radiusM: 0 };
    this.moving = new Body(name, link, { shape, pose });
    this.chain = new Chain(this.moving, -1, scene);
    this.bound = new StopSpeed(scene);
  }

  static allOf(scene: Scene): ToolPoint[] {
    return toolsOf(scene.model).map((name) => new ToolPoint(scene, name));
  }

  /** How far it moves between two joint vectors. */
  stepM(from: Float64Array, to: Float64Array): number {
    const { moved, moving, scene } = this;
    moved.set(moving.place(scene.place(from)).subarray(9));
    subtract(moving.place(scene.place(to)).subarray(9), moved, moved);
    return length(moved);
  }

  /**
   * Joints brake each by itself. Where their motions were cancelling at the tool, it gains speed in a stop,
   * so the whole stop is checked: by levers, then by the Jacobian, and only then tick by tick.
   */
  checkStop(state: MotionState, stop: StopPath, limitMps: number): Finding | null {
    const { periodS } = this.scene.limits;
    const limitM = limitMps * periodS;
    // Stryker disable next-line ConditionalExpression,EqualityOperator: a shortcut, and the exact stop agrees
    if (this.longestStepM(state) <= limitM) return null;
    stop.simulate(state);
    this.bound.forgetStop();
    // Stryker disable next-line ConditionalExpression: a shortcut, and the exact stop agrees
    if (this.bound.staysUnder(this, stop, limitMps)) return null;
    const { points, last } = stop;
    for (let tick = 0; tick < last; tick++) {
      this.chain.measure(points[tick], points[tick + 1]);
      // Stryker disable next-line ConditionalExpression,EqualityOperator: a shortcut, since no step exceeds its travel
      const stepM = this.chain.travelM > limitM ? this.stepM(points[tick], points[tick + 1]) : 0;
      if (stepM > limitM) return toolTooFast(this.moving.name, stepM / periodS, limitMps);
    }
    return null;
  }

  // Stryker disable next-line BlockStatement: with no bound, the exact stop decides
  private longestStepM({ velocity, acceleration }: MotionState): number {
    const { sources, leversM } = this.chain;
    const { jerk } = this.scene.limits;
    let stepM = 0;
    // Stryker disable next-line EqualityOperator: with a bound of NaN, the exact stop decides
    for (let at = 0; at < sources.length; at++) {
      const joint = sources[at];
      stepM += leversM[at] * (Math.abs(velocity[joint]) + acceleration[joint] ** 2 / (2 * jerk[joint]));
    }
    return stepM;
  }
}
