import type { Finding } from "../../../machines/reasons.ts";
import type { Work } from "../../work.ts";
import { vector } from "../vector.ts";
import { toolTooFast, touchTooFast } from "./findings.ts";
import type { Pair } from "./pair.ts";
import type { Scene } from "./scene.ts";
import type { ToolPoint } from "./tools.ts";

/** A path uses this share of a touch's speed, from this far outside the clearance. */
const TOUCH_SPEED_SHARE = 0.8;
const TOUCH_LEAD_M = 0.003;

/** Works out, segment by segment, how much a path's clock must slow for the tool and for touches. */
export class SpeedCaps {
  private readonly scene: Scene;
  private readonly stepS: number;
  private readonly normal = vector();
  private lowestCap = 1;
  private binding: Finding | null = null;

  constructor(
    scene: Scene,
    stepS: number,
    private readonly tools: readonly ToolPoint[],
  ) {
    this.scene = scene;
    this.stepS = stepS;
  }

  /** Each point gets the lower cap of the two segments that meet at it. */
  *run(
    touching: readonly Pair[],
    points: readonly Float64Array[],
    toolSpeedMps: number,
    out: Float64Array,
  ): Work<Finding | null> {
    out.fill(1, 0, points.length);
    for (let index = 1; index < points.length; index++) {
      const [from, to] = [points[index - 1], points[index]];
      let cap = 1;
      if (toolSpeedMps < Infinity)
        for (const tool of this.tools) cap = Math.min(cap, this.toolCap(tool, from, to, toolSpeedMps));
      for (const pair of touching) {
        cap = Math.min(cap, this.touchCap(pair, from, to));
        if (this.scene.sliceIsOver) yield this.scene.takeSpent();
      }
      out[index - 1] = Math.min(out[index - 1], cap);
      out[index] = cap;
      if (this.scene.sliceIsOver) yield this.scene.takeSpent();
    }
    return this.binding;
  }

  private toolCap(tool: ToolPoint, from: Float64Array, to: Float64Array, limitMps: number): number {
    const speedMps = tool.stepM(from, to) / this.stepS;
    const cap = speedMps > limitMps ? limitMps / speedMps : 1;
    if (this.binds(cap)) this.binding = toolTooFast(tool.moving.name, speedMps, limitMps);
    return cap;
  }

  private touchCap(pair: Pair, from: Float64Array, to: Float64Array): number {
    const zoneM = pair.clearanceM + TOUCH_LEAD_M;
    if (!pair.touch || pair.boundOver(from, to) >= zoneM) return 1;
    pair.chain.measure(from, to);
    const startM = pair.measure(from);
    const stoppingM = this.closingInStop(pair, from, to);
    const endM = pair.glance(to);
    if (Math.min(startM, endM) - pair.chain.curveM / 8 >= zoneM) return 1;
    const speedMps = Math.max(startM - endM, stoppingM) / this.stepS;
    const allowedMps = TOUCH_SPEED_SHARE * pair.touch.speedMps;
    const cap = speedMps > allowedMps ? allowedMps / speedMps : 1;
    if (this.binds(cap)) this.binding = touchTooFast(pair, speedMps, pair.touch.speedMps);
    return cap;
  }

  /**
   * The fastest closing, per step, during a stop from this segment. Joints brake each by itself, so a
   * slide along a surface turns towards it as they come to rest one by one. The gate checks that too.
   */
  private closingInStop(pair: Pair, from: Float64Array, to: Float64Array): number {
    const { normal } = this;
    const { jacobian, limits } = this.scene;
    const { count, acceleration } = limits;
    pair.contact(normal, jacobian);
    let fastestM = 0;
    for (let stopped = 0; stopped < count; stopped++) {
      const elapsed = Math.abs(to[stopped] - from[stopped]) / acceleration[stopped];
      let closingM = 0;
      for (let joint = 0; joint < count; joint++) {
        const step = to[joint] - from[joint];
        const left = Math.sign(step) * Math.max(0, Math.abs(step) - acceleration[joint] * elapsed);
        for (let axis = 0; axis < 3; axis++) closingM -= normal[axis] * jacobian[axis * count + joint] * left;
      }
      fastestM = Math.max(fastestM, closingM);
    }
    return fastestM;
  }

  private binds(cap: number): boolean {
    if (cap >= this.lowestCap) return false;
    this.lowestCap = cap;
    return true;
  }
}
