import type { ReasonCode } from "../../machines/reasons.ts";
import type { Work } from "../work.ts";
import type { StepLimits } from "./limits.ts";
import type { Path } from "./path.ts";

// The shares of each limit that a path may use. The rest is for the tracker to close errors with.
export const VELOCITY_SHARE = 0.95;
export const BEND_SHARE = 0.75;
/** For bends and changes of rate together. */
const ACCELERATION_SHARE = 0.9;
export const JERK_SHARE = 0.5;
/** For the jerk that a change of rate adds in a bend. */
const CROSS_JERK_SHARE = 0.4;

/** Even where nothing moves, the rate takes 40 ms to go from rest to full. */
const MAX_PUSH_PER_S = 25;
const MIN_RATE = 1e-3;
const LONGEST_CELL_MS = 17;
const FEWEST_CELLS = 32;
const MAX_CELLS_PER_KNOT = 32;
const NODES_PER_SLICE = 128;
/** Slowing is reported once it adds this share to the path's duration. */
const MATERIAL_SLOWING = 0.05;

const CAUSES = ["VELOCITY_LIMIT", "ACCELERATION_LIMIT", "JERK_LIMIT", "TOOL_SPEED_LIMIT"] as const;

/**
 * How fast the clock may run along a path, on a grid of nodes with cells between them.
 * A rate of 1 is the path's own pace, and a push is a change of rate per second.
 */
export class Timing {
  readonly end: number;
  readonly stepS: number;
  readonly cellsPerKnot: number;
  readonly cells: number;
  /** The square of the highest rate from which every later cap, and rest at the end, can be met. */
  readonly squareRate: Float64Array;
  /** The push allowed at rest, and how it falls with the square of the rate down to `leastPush`. */
  readonly restPush: Float64Array;
  readonly pushLoss: Float64Array;
  readonly leastPush: Float64Array;
  /** The time from each node to the end. */
  readonly toGoS: Float64Array;
  weakestPush = MAX_PUSH_PER_S;

  constructor(path: Path) {
    this.end = path.end;
    this.stepS = path.stepMs / 1000;
    const wanted = Math.max(2, path.stepMs / LONGEST_CELL_MS, FEWEST_CELLS / path.end);
    this.cellsPerKnot = Math.min(MAX_CELLS_PER_KNOT, Math.ceil(wanted));
    this.cells = path.end * this.cellsPerKnot;
    const nodes = this.cells + 1;
    const store = new Float64Array(5 * nodes);
    this.squareRate = store.subarray(0, nodes);
    this.restPush = store.subarray(nodes, 2 * nodes);
    this.pushLoss = store.subarray(2 * nodes, 3 * nodes);
    this.leastPush = store.subarray(3 * nodes, 4 * nodes);
    this.toGoS = store.subarray(4 * nodes);
  }

  get cellS(): number {
    return this.stepS / this.cellsPerKnot;
  }

  cellAt(place: number): number {
    return Math.min(this.cells - 1, Math.floor(place * this.cellsPerKnot));
  }

  topRateAt(place: number): number {
    return Math.sqrt(Math.max(0, this.between(this.squareRate, place)));
  }

  toGoAt(place: number): number {
    return this.between(this.toGoS, place);
  }

  pushIn(cell: number, squareRate: number): number {
    return Math.min(this.pushAt(cell, squareRate), this.pushAt(cell + 1, squareRate));
  }

  /** How long braking along the path takes. */
  stopS(place: number, rate: number): number {
    let cell = this.cellAt(place);
    let lengthS = (cell + 1 - place * this.cellsPerKnot) * this.cellS;
    let left = rate;
    let timeS = 0;
    for (; cell < this.cells && left > 0; cell++) {
      const push = this.pushIn(cell, left * left);
      const next = Math.sqrt(Math.max(0, left * left - 2 * push * lengthS));
      timeS += (left - next) / push;
      left = next;
      lengthS = this.cellS;
    }
    return timeS;
  }

  private pushAt(node: number, squareRate: number): number {
    return Math.max(this.leastPush[node], this.restPush[node] - this.pushLoss[node] * squareRate);
  }

  private between(perNode: Float64Array, place: number): number {
    const cell = this.cellAt(place);
    return perNode[cell] + (place * this.cellsPerKnot - cell) * (perNode[cell + 1] - perNode[cell]);
  }
}

/** Sets the path's timing and `slowedBy`. Grippers have no say. */
export function* retimePath(path: Path, limits: StepLimits): Work<void> {
  const timing = new Timing(path);
  const survey = new Survey(path, timing, limits);
  for (let node = 0; node <= timing.cells; node += NODES_PER_SLICE) {
    const last = Math.min(timing.cells, node + NODES_PER_SLICE - 1);
    survey.cap(node, last);
    yield ((last - node + 1) * limits.count) / 30;
  }
  brakeBackwards(timing);
  yield timing.cells / 100;
  sumTimeToGo(timing);
  path.timing = timing;
  path.slowedBy = survey.mainCause();
}

/** Measures the path against the limits, node by node. */
class Survey {
  private readonly path: Path;
  private readonly timing: Timing;
  private readonly limits: StepLimits;
  /** Per joint: the first and second derivative at the present node, as shares of the acceleration limit. */
  private readonly slope: Float64Array;
  private readonly bend: Float64Array;
  /** At the present node: the worst share of the velocity, acceleration and jerk limits, then bend over jerk. */
  private readonly load = new Float64Array(4);
  private readonly addedCells = new Float64Array(CAUSES.length);

  constructor(path: Path, timing: Timing, limits: StepLimits) {
    this.path = path;
    this.timing = timing;
    this.limits = limits;
    this.slope = new Float64Array(limits.count);
    this.bend = new Float64Array(limits.count);
  }

  cap(first: number, last: number): void {
    for (let node = first; node <= last; node++) {
      this.measure(node);
      this.capRate(node);
      this.capPush(node);
    }
  }

  mainCause(): ReasonCode | null {
    const added = this.addedCells;
    if (added[0] + added[1] + added[2] + added[3] <= MATERIAL_SLOWING * this.timing.cells) return null;
    return CAUSES[added.indexOf(Math.max(added[0], added[1], added[2], added[3]))];
  }

  private measure(node: number): void {
    const { path, limits, timing, load } = this;
    const knot = Math.min(path.end - 1, Math.floor(node / timing.cellsPerKnot));
    const part = node / timing.cellsPerKnot - knot;
    const perTick = limits.periodS / timing.stepS;
    let [speed, turn, twist, cross] = [0, 0, 0, 0];
    for (let joint = 0; joint < limits.count; joint++) {
      if (limits.isGripper[joint]) continue;
      const near = path.bendAt(knot, joint);
      const far = path.bendAt(knot + 1, joint);
      const rise = path.points[(knot + 1) * path.width + joint] - path.points[knot * path.width + joint];
      const slope = Math.abs(rise + (far * part * part - near * (1 - part) * (1 - part)) / 2) * perTick;
      const bend = Math.abs(near + part * (far - near)) * perTick * perTick;
      const behind = part === 0 && knot > 0 ? Math.abs(near - path.bendAt(knot - 1, joint)) : 0;
      this.slope[joint] = slope / limits.acceleration[joint];
      this.bend[joint] = bend / limits.acceleration[joint];
      speed = Math.max(speed, slope / limits.velocity[joint]);
      turn = Math.max(turn, this.bend[joint]);
      twist = Math.max(twist, Math.max(behind, Math.abs(far - near)) / limits.jerk[joint]);
      cross = Math.max(cross, bend / limits.jerk[joint]);
    }
    load[0] = speed / VELOCITY_SHARE;
    load[1] = turn / BEND_SHARE;
    load[2] = (twist * perTick * perTick * perTick) / JERK_SHARE;
    load[3] = (3 * cross) / CROSS_JERK_SHARE;
  }

  private capRate(node: number): void {
    const { load, timing } = this;
    const { rateCaps } = this.path;
    const place = node / timing.cellsPerKnot;
    let rate = Math.max(MIN_RATE, Math.min(1, rateCaps[Math.floor(place)], rateCaps[Math.ceil(place)]));
    let cause = 3;
    for (let order = 0, power = rate; order < 3; order++, power = rate ** (order + 1)) {
      if (load[order] * power <= 1) continue;
      rate = load[order] ** (-1 / (order + 1));
      cause = order;
    }
    timing.squareRate[node] = rate * rate;
    this.addedCells[cause] += 1 / rate - 1;
  }

  /** The true bound is concave in the square of the rate, so the straight line between its ends is safe. */
  private capPush(node: number): void {
    const { timing, slope, bend } = this;
    const { periodS } = this.limits;
    const squareRate = timing.squareRate[node];
    let atRest = MAX_PUSH_PER_S * periodS;
    let atCap = Math.min(atRest, 1 / (this.load[3] * Math.sqrt(squareRate)));
    for (let joint = 0; joint < slope.length; joint++) {
      const room = ACCELERATION_SHARE - bend[joint] * squareRate;
      if (slope[joint] * atRest > ACCELERATION_SHARE) atRest = ACCELERATION_SHARE / slope[joint];
      if (slope[joint] * atCap > room) atCap = room / slope[joint];
    }
    timing.restPush[node] = atRest / periodS;
    timing.leastPush[node] = atCap / periodS;
    timing.pushLoss[node] = (atRest - atCap) / (periodS * squareRate);
    timing.weakestPush = Math.min(timing.weakestPush, atCap / periodS);
  }
}

function brakeBackwards(timing: Timing): void {
  const { squareRate, cellS } = timing;
  squareRate[timing.cells] = 0;
  for (let cell = timing.cells - 1; cell >= 0; cell--) {
    const after = squareRate[cell + 1];
    if (squareRate[cell] <= after) continue;
    const hoped = after + 2 * timing.pushIn(cell, after) * cellS;
    squareRate[cell] = Math.min(squareRate[cell], after + 2 * timing.pushIn(cell, hoped) * cellS);
  }
}

function sumTimeToGo(timing: Timing): void {
  const { squareRate, toGoS, cellS } = timing;
  let rate = Math.sqrt(squareRate[0]);
  for (let cell = 0; cell < timing.cells; cell++) {
    const reachable = rate * rate + 2 * timing.pushIn(cell, rate * rate) * cellS;
    const next = Math.sqrt(Math.min(squareRate[cell + 1], reachable));
    toGoS[cell] = (2 * cellS) / (rate + next);
    rate = next;
  }
  for (let cell = timing.cells - 1; cell >= 0; cell--) toGoS[cell] += toGoS[cell + 1];
}
