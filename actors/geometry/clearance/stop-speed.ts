import { carry } from "../transform.ts";
import { length, vector } from "../vector.ts";
import type { Body } from "./body.ts";
import type { Pair } from "./pair.ts";
import type { Scene } from "./scene.ts";
import type { StopPath } from "./stop-path.ts";

type Mover = Pick<Pair, "moving" | "chain">;

/** The Jacobian is kept until the body may have turned this far. */
const STALE_RAD = 0.01;

/** Bounds how fast any point of a body moves during a stop, and so how fast it can close on anything. */
export class StopSpeed {
  private readonly scene: Scene;
  private readonly jacobian: Float64Array;
  private readonly anchor: Float64Array;
  private readonly centre = vector();
  private body: Body | null = null;
  /** For `body` and the present stop, or negative. */
  private longestStepM = -1;

  constructor(scene: Scene) {
    this.scene = scene;
    this.jacobian = new Float64Array(6 * scene.limits.count);
    this.anchor = new Float64Array(scene.limits.count);
  }

  forgetStop(): void {
    this.longestStepM = -1;
  }

  /** `pair` must be with an obstacle. Pairs of one body come in a row, and share the answer. */
  staysUnder(pair: Mover, stop: StopPath, speedMps: number): boolean {
    if (pair.moving !== this.body || this.longestStepM < 0) {
      this.linearise(pair, stop.points[0]);
      this.findLongestStep(pair, stop);
    }
    return this.longestStepM <= speedMps * this.scene.limits.periodS;
  }

  private linearise({ moving, chain }: Mover, q: Float64Array): void {
    chain.measure(this.anchor, q);
    if (moving === this.body && chain.turnRad < STALE_RAD && chain.travelM < STALE_RAD) return;
    const kinematics = this.scene.place(q);
    carry(moving.place(kinematics), moving.convex.centre, this.centre);
    kinematics.pointJacobian(moving.link, this.centre, this.jacobian);
    this.anchor.set(q);
    this.body = moving;
  }

  private findLongestStep({ moving, chain }: Mover, { points, last, box }: StopPath): void {
    const { jacobian: j, anchor } = this;
    const n = anchor.length;
    const radiusM = length(moving.convex.halfSizeM);
    chain.measure(anchor, box.lower);
    let driftM = chain.travelM;
    let driftRad = chain.turnRad;
    chain.measure(anchor, box.upper);
    driftM += chain.travelM;
    driftRad += chain.turnRad;
    this.longestStepM = 0;
    for (let tick = 0; tick < last; tick++) {
      const from = points[tick];
      const to = points[tick + 1];
      let x = 0;
      let y = 0;
      let z = 0;
      let roll = 0;
      let pitch = 0;
      let yaw = 0;
      for (let joint = 0; joint < n; joint++) {
        const step = to[joint] - from[joint];
        x += j[joint] * step;
        y += j[n + joint] * step;
        z += j[2 * n + joint] * step;
        roll += j[3 * n + joint] * step;
        pitch += j[4 * n + joint] * step;
        yaw += j[5 * n + joint] * step;
      }
      chain.measure(from, to);
      // The last two terms cover the Jacobian's change since it was taken.
      const stepM =
        Math.sqrt(x * x + y * y + z * z) +
        radiusM * Math.sqrt(roll * roll + pitch * pitch + yaw * yaw) +
        driftRad * chain.travelM +
        driftM * chain.turnRad;
      if (stepM > this.longestStepM) this.longestStepM = stepM;
    }
  }
}
