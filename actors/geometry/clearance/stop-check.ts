import type { Finding } from "../../../machines/reasons.ts";
import type { MotionState } from "../../motion/state.ts";
import { notFinite, stopTooLong, touchTooFast } from "./findings.ts";
import { Floors, GATE_TOLERANCE_M } from "./floors.ts";
import { JointBox } from "./joint-box.ts";
import type { Pair } from "./pair.ts";
import type { PairList } from "./pairs.ts";
import type { Scene } from "./scene.ts";
import { StopPath } from "./stop-path.ts";
import { StopSpeed } from "./stop-speed.ts";
import { Walk } from "./walk.ts";

/** The watched box is drawn to last about this many ticks, and is redrawn after twice as many. */
const WATCH_TICKS = 24;
const WATCH_PADDING = 0.001;

/** Draws a roomy box around a stop's, and further ahead than behind. */
export function drawAround({ lower, upper }: JointBox, velocity: Float64Array, watched: JointBox): void {
  // Stryker disable next-line EqualityOperator: a typed array drops a write past its end
  for (let joint = 0; joint < velocity.length; joint++) {
    const padding = WATCH_PADDING + (upper[joint] - lower[joint]) / 8;
    watched.lower[joint] = lower[joint] + Math.min(0, WATCH_TICKS * velocity[joint]) - padding;
    watched.upper[joint] = upper[joint] + Math.max(0, WATCH_TICKS * velocity[joint]) + padding;
  }
}

/**
 * The gate's check, in three tiers. Pairs that clear a roomy box around the motion are not looked at
 * until it leaves that box. The others try the box around this stop. Only those left need the exact stop.
 */
export class StopCheck {
  private readonly scene: Scene;
  private readonly list: PairList;
  private readonly floors: Floors;
  private readonly stop: StopPath;
  private readonly speed: StopSpeed;
  private readonly walk: Walk;
  private readonly watched: JointBox;
  private readonly stretch: JointBox;
  // Stryker disable next-line ArrayDeclaration: only `nearCount` entries are read
  private readonly near: Pair[] = [];
  private nearCount = 0;
  private ticksLeft = 0;

  constructor(scene: Scene, list: PairList) {
    const { limits } = scene;
    this.scene = scene;
    this.list = list;
    this.floors = new Floors(list, limits.isGripper, GATE_TOLERANCE_M);
    this.stop = new StopPath(limits);
    this.speed = new StopSpeed(scene);
    this.walk = new Walk(this.floors, limits.count);
    this.watched = new JointBox(limits.count);
    this.stretch = new JointBox(limits.count);
    this.renew(list.pairs);
  }

  /** Starts afresh with these pairs. The others keep their floors, or tolerances would add up. */
  renew(pairs: readonly Pair[]): void {
    for (const pair of pairs) this.floors.want(pair, pair.requiredM);
    this.ticksLeft = 0;
  }

  check(state: MotionState, toolSpeedMps: number): Finding | null {
    const broken = this.stop.enclose(state);
    if (broken >= 0) return notFinite(this.scene.limits.names[broken]);
    // Stryker disable next-line ConditionalExpression: a shortcut, since nothing closes or speeds at rest
    if (state.atRest) return null;
    // Stryker disable next-line ConditionalExpression,UpdateOperator: a redraw by age only saves work
    if (this.ticksLeft-- <= 0 || !this.watched.contains(this.stop.box)) this.watch(state);
    this.speed.forgetStop();
    for (let i = 0; i < this.nearCount; i++) {
      const finding = this.checkDistance(this.near[i], state) ?? this.checkApproach(this.near[i], state);
      if (finding) return finding;
    }
    const { tools } = this.list;
    for (let i = 0; i < tools.length; i++) {
      const finding = tools[i].checkStop(state, this.stop, toolSpeedMps);
      if (finding) return finding;
    }
    return null;
  }

  private watch({ velocity }: MotionState): void {
    const { watched, stop } = this;
    drawAround(stop.box, velocity, watched);
    this.nearCount = 0;
    // Stryker disable next-line ArithmeticOperator: a redraw by age only saves work
    this.ticksLeft = 2 * WATCH_TICKS;
    const pairs = this.floors.withLowered(this.list.crowd.within(watched));
    for (let i = 0; i < pairs.length; i++) {
      const pair = pairs[i];
      // Stryker disable next-line ConditionalExpression: a far pair that is kept passes
      const isFar = !this.floors.isLowered(pair) && pair.clears(watched, stop.points[0], pair.clearanceM);
      // Stryker disable next-line ConditionalExpression: a far pair that is kept passes
      if (!isFar) this.near[this.nearCount++] = pair;
    }
  }

  private checkDistance(pair: Pair, state: MotionState): Finding | null {
    const { floors, stop } = this;
    const { lower, upper } = stop.box;
    // Stryker disable next-line ConditionalExpression: a shortcut, and the exact stop agrees
    if (!floors.isLowered(pair) && pair.clears(stop.box, stop.points[0], pair.requiredM)) return null;
    pair.chain.measure(lower, upper);
    // Stryker disable next-line ConditionalExpression: a shortcut, since a still pair gets no nearer
    if (pair.chain.travelM === 0) return null;
    pair.measure(stop.points[0]);
    floors.follow(pair);
    // Stryker disable next-line ConditionalExpression,EqualityOperator: a shortcut, and the exact stop agrees
    if (pair.boundOver(lower, upper) >= floors.over(pair, lower, upper)) return null;
    return stop.simulate(state) ? this.distanceOver(pair, 0, stop.last) : this.tooLong();
  }

  private distanceOver(pair: Pair, first: number, last: number): Finding | null {
    const { stretch, walk } = this;
    const { points } = this.stop;
    if (last === first + 1) {
      walk.begin(points[first]);
      while (!walk.isOver) walk.advance(pair, points[first], points[last], 1);
      return walk.finding;
    }
    const middle = (first + last) >> 1;
    stretch.surround(points, first, last);
    // Stryker disable next-line ConditionalExpression: a shortcut, and the halves agree
    if (pair.clears(stretch, points[middle], this.floors.over(pair, stretch.lower, stretch.upper)))
      return null;
    return this.distanceOver(pair, first, middle) ?? this.distanceOver(pair, middle, last);
  }

  private checkApproach(pair: Pair, state: MotionState): Finding | null {
    const { stop } = this;
    if (!pair.touch) return null;
    // Stryker disable next-line ConditionalExpression,EqualityOperator: it only says when to try the shortcut
    const wasOutside = pair.gap.atLeastM >= pair.clearanceM;
    // Stryker disable next-line ConditionalExpression: a shortcut, and the exact stop agrees
    if (wasOutside && pair.clears(stop.box, stop.points[0], pair.clearanceM)) return null;
    if (!stop.simulate(state)) return this.tooLong();
    // Stryker disable next-line ConditionalExpression: a shortcut, and the exact stop agrees
    if (this.speed.staysUnder(pair, stop, pair.touch.speedMps)) return null;
    return this.approachOver(pair, pair.touch.speedMps, 0, stop.last);
  }

  private approachOver(pair: Pair, limitMps: number, first: number, last: number): Finding | null {
    const { points } = this.stop;
    if (last === first + 1) {
      // Along one direction, so that the error of two searches does not pass for speed.
      const closingM = pair.measure(points[first]) - pair.glance(points[last]);
      const speedMps = closingM / this.scene.limits.periodS;
      const isTooFast =
        speedMps > limitMps && pair.measureUnder(points[last], pair.clearanceM) < pair.clearanceM;
      return isTooFast ? touchTooFast(pair, speedMps, limitMps) : null;
    }
    const middle = (first + last) >> 1;
    this.stretch.surround(points, first, last);
    // Stryker disable next-line ConditionalExpression,EqualityOperator: it only says when to try the shortcut
    const mayClear = pair.glance(points[middle]) >= pair.clearanceM;
    // Stryker disable next-line ConditionalExpression: a shortcut, and the halves agree
    if (mayClear && pair.clears(this.stretch, points[middle], pair.clearanceM)) return null;
    return (
      this.approachOver(pair, limitMps, first, middle) ?? this.approachOver(pair, limitMps, middle, last)
    );
  }

  private tooLong(): Finding {
    return stopTooLong(this.stop.last * this.scene.limits.periodS);
  }
}
