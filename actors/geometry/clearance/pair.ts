import { Gap } from "../distance/gap.ts";
import type { Touch } from "../model.ts";
import { carry, carryBack, relativeTransform, rotate, rotateBack } from "../transform.ts";
import { cross, type Vector } from "../vector.ts";
import type { Body } from "./body.ts";
import type { Chain } from "./chain.ts";
import type { JointBox } from "./joint-box.ts";
import type { Scene } from "./scene.ts";

export type PairCode = "COLLISION" | "SELF_COLLISION" | "KEEP_OUT" | "WORKSPACE_LIMIT";

const BOUND_UNITS = 0.05;
const LOOK_UNITS = 0.2;
const RATES_UNITS = 0.3;
const PROBE_UNITS = 0.3;
const CONTACT_ROUNDS = 3;

interface Memory {
  readonly gap: Gap;
  /** Where `gap` was measured. */
  readonly anchor: Float64Array;
  /** Per joint of the chain: the middle and half width of the rates at which points of the body recede. */
  readonly rates: Float64Array;
  readonly spreads: Float64Array;
}

/**
 * Two bodies that must stay apart. A pair remembers its last measurement and how each joint changes it,
 * which bounds the distance over a whole box of joint vectors for a few multiplications.
 */
export class Pair {
  readonly moving: Body;
  readonly other: Body;
  readonly code: PairCode;
  readonly clearanceM: number;
  readonly chain: Chain;
  /** Its place in the list of pairs. */
  index = 0;
  touch: Touch | null = null;
  /** The distance at the taught rest pose, or infinity if that earns the pair nothing. */
  restM = Infinity;
  private readonly scene: Scene;
  private remembered: Memory | null = null;
  /** An unmeasured gap bounds nothing, whatever the rates. */
  private ratesAreFresh = true;

  constructor(moving: Body, other: Body, code: PairCode, clearanceM: number, chain: Chain, scene: Scene) {
    this.moving = moving;
    this.other = other;
    this.code = code;
    this.clearanceM = clearanceM;
    this.scene = scene;
    this.chain = chain;
  }

  get gap(): Gap {
    return this.memory.gap;
  }

  /** Made at first use, since most pairs of a crowded world are never looked at. */
  private get memory(): Memory {
    this.remembered ??= {
      gap: new Gap(this.moving.convex, this.other.convex),
      anchor: new Float64Array(this.scene.limits.count),
      rates: new Float64Array(this.chain.sources.length),
      spreads: new Float64Array(this.chain.sources.length),
    };
    return this.remembered;
  }

  /** The least distance allowed. Negative for a touch. */
  get requiredM(): number {
    return this.touch ? -this.touch.depthM : this.clearanceM;
  }

  forget(): void {
    if (!this.remembered) return;
    this.gap.atLeastM = -Infinity;
    this.gap.atMostM = Infinity;
    this.ratesAreFresh = true;
  }

  /** The separation along the remembered direction, which turns with `other`. Never above the distance. */
  glance(q: Float64Array): number {
    this.moveTo(q);
    this.gap.restart(this.scene.point);
    return this.gap.atLeastM;
  }

  /** The signed distance. Its direction is remembered. */
  measure(q: Float64Array): number {
    this.moveTo(q);
    this.scene.solver.solve(this.gap);
    this.scene.spent += PROBE_UNITS * this.gap.probes;
    return this.gap.atLeastM;
  }

  /** The distance if it is under `enoughM`, or else a lower bound that is not. */
  measureUnder(q: Float64Array, enoughM: number): number {
    const rememberedM = this.boundOver(q, q);
    if (rememberedM >= enoughM) return rememberedM;
    return this.glance(q) >= enoughM ? this.gap.atLeastM : this.measure(q);
  }

  /** Whether the distance is at least `neededM` all over a box, looking afresh from `q` only if it must. */
  clears({ lower, upper }: JointBox, q: Float64Array, neededM: number): boolean {
    if (this.boundOver(lower, upper) >= neededM) return true;
    this.glance(q);
    if (this.boundOver(lower, upper) >= neededM) return true;
    if (this.gap.settled) return false;
    return this.measure(q) >= neededM && this.boundOver(lower, upper) >= neededM;
  }

  /** A lower bound on the distance over the box with these opposite corners, by Taylor's theorem. */
  boundOver(a: Float64Array, b: Float64Array): number {
    if (!this.ratesAreFresh) this.findRates();
    const { gap, anchor, rates, spreads } = this.memory;
    const { sources, leversM, turnsRad } = this.chain;
    let lossM = 0;
    let travelM = 0;
    let curveM = 0;
    for (let i = 0; i < sources.length; i++) {
      const toA = a[sources[i]] - anchor[sources[i]];
      const toB = b[sources[i]] - anchor[sources[i]];
      const lossA = spreads[i] * Math.abs(toA) - rates[i] * toA;
      const lossB = spreads[i] * Math.abs(toB) - rates[i] * toB;
      const step = Math.max(Math.abs(toA), Math.abs(toB));
      lossM += Math.max(lossA, lossB);
      curveM += turnsRad[i] * step * (2 * travelM + leversM[i] * step);
      travelM += leversM[i] * step;
    }
    this.scene.spent += BOUND_UNITS;
    return gap.atLeastM - Math.min(travelM, lossM + curveM / 2);
  }

  /** As last measured: the normal in the base frame, and the Jacobian of about the nearest point. */
  contact(normal: Vector, jacobian: Float64Array): void {
    const { gap } = this;
    const { point } = this.scene;
    gap.leadingPoint(gap.normal, point);
    // Against a small obstacle the leading point can be a far corner of the same face.
    for (let round = 0; round < CONTACT_ROUNDS; round++) {
      gap.second.clampToBox(point);
      carryBack(gap.transform, point, point);
      gap.first.clampToBox(point);
      carry(gap.transform, point, point);
    }
    this.differentiate(normal, jacobian);
  }

  private moveTo(q: Float64Array): void {
    const { gap, anchor } = this.memory;
    const kinematics = this.scene.place(q);
    relativeTransform(this.other.place(kinematics), this.moving.place(kinematics), gap.transform);
    for (let joint = 0; joint < q.length; joint++) anchor[joint] = q[joint];
    this.ratesAreFresh = false;
    this.scene.spent += LOOK_UNITS;
  }

  /** Takes the scene's `point` and the normal from the frame of `other` to the base's. */
  private differentiate(normal: Vector, jacobian: Float64Array): void {
    const kinematics = this.scene.place(this.memory.anchor);
    const frame = this.other.place(kinematics);
    carry(frame, this.scene.point, this.scene.point);
    rotate(frame, this.gap.normal, normal);
    kinematics.pointJacobian(this.moving.link, this.scene.point, jacobian, this.other.link);
    this.scene.spent += RATES_UNITS;
  }

  private findRates(): void {
    const { scene } = this;
    const { rates, spreads } = this.memory;
    const { centre, halfSizeM } = this.moving.convex;
    const { sources } = this.chain;
    const { jacobian, point: tilt, normal } = scene;
    const { count } = scene.limits;
    carry(this.gap.transform, centre, this.scene.point);
    this.differentiate(normal, jacobian);
    const frame = this.moving.place(scene.place(this.memory.anchor));
    for (let i = 0; i < sources.length; i++) {
      let rate = 0;
      for (let axis = 0; axis < 3; axis++) {
        const at = axis * count + sources[i];
        rate += normal[axis] * jacobian[at];
        tilt[axis] = jacobian[at + 3 * count];
        // A joint and its mimic share a column, which must count once.
        jacobian[at] = jacobian[at + 3 * count] = 0;
      }
      cross(normal, tilt, tilt);
      rotateBack(frame, tilt, tilt);
      rates[i] = rate;
      spreads[i] =
        halfSizeM[0] * Math.abs(tilt[0]) +
        halfSizeM[1] * Math.abs(tilt[1]) +
        halfSizeM[2] * Math.abs(tilt[2]);
    }
    this.ratesAreFresh = true;
  }
}
