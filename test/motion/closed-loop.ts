import { MotionQueue, type Splice } from "../../actors/motion/queue.ts";
import type { Route } from "../../actors/motion/route.ts";
import { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import { armLimits, StrictArm } from "./rig.ts";

const JOINTS = 6;
const ACTIONS = 50;

/** A noise-free motion that starts and ends at rest, tabulated each millisecond. */
class Shape {
  readonly durationMs: number;
  private readonly table: Float64Array;

  constructor(durationMs: number, at: (timeS: number, joint: number) => number) {
    this.durationMs = durationMs;
    this.table = Float64Array.from({ length: (durationMs + 1) * JOINTS }, (_, index) =>
      at(Math.floor(index / JOINTS) / 1000, index % JOINTS),
    );
  }

  at(timeMs: number, joint: number): number {
    const clamped = Math.max(0, Math.min(this.durationMs - 1e-9, timeMs));
    const index = Math.floor(clamped) * JOINTS + joint;
    return this.table[index] + (clamped % 1) * (this.table[index + JOINTS] - this.table[index]);
  }

  pose(timeMs: number): number[] {
    return Array.from({ length: JOINTS }, (_, joint) => this.at(timeMs, joint));
  }

  /** The largest joint's distance from the pose at a whole millisecond. */
  distance(pose: ArrayLike<number>, timeMs: number): number {
    let largest = 0;
    for (let joint = 0; joint < JOINTS; joint++) {
      largest = Math.max(largest, Math.abs(pose[joint] - this.table[timeMs * JOINTS + joint]));
    }
    return largest;
  }

  /** The time within a window whose pose is nearest. A weak pull to `expectedMs` settles ties. */
  progress(pose: ArrayLike<number>, fromMs: number, toMs: number, expectedMs: number): number {
    let best = fromMs;
    let least = Number.POSITIVE_INFINITY;
    for (let timeMs = fromMs; timeMs <= Math.min(toMs, this.durationMs); timeMs++) {
      let cost = (5e-5 * (timeMs - expectedMs)) ** 2;
      for (let joint = 0; joint < JOINTS; joint++)
        cost += (pose[joint] - this.table[timeMs * JOINTS + joint]) ** 2;
      if (cost < least) best = timeMs;
      least = Math.min(least, cost);
    }
    return best;
  }
}

const wave = (timeS: number, periodS: number): number =>
  (1.2 * periodS * (1 - Math.cos((2 * Math.PI * timeS) / periodS))) / (2 * Math.PI);

function legs(timeS: number, stops: readonly number[]): number {
  const leg = Math.min(stops.length - 2, Math.floor(timeS));
  const part = timeS - leg;
  return stops[leg] + (stops[leg + 1] - stops[leg]) * part ** 3 * (10 - 15 * part + 6 * part ** 2);
}

const STOPS = [
  [0, 0.64, 0, 0.64],
  [0, -0.4, 0.24, -0.2],
  [0, 0.3, 0.6, 0.1],
  [0, -0.64, -0.2, -0.7],
  [0, 0.1, -0.5, 0],
  [0, 0.5, 0.4, -0.2],
];

/** Each reverses, and peaks at 1.2 rad/s. */
export const SHAPES = {
  "a sine on one joint": new Shape(3000, (timeS, joint) => (joint === 0 ? wave(timeS, 2) : 0)),
  "sines on all joints": new Shape(
    3000,
    (timeS, joint) => wave(timeS, [2, 3, 1.5, 6, 2, 3][joint]) * (-1) ** joint,
  ),
  "legs on one joint": new Shape(3000, (timeS, joint) => (joint === 0 ? legs(timeS, STOPS[0]) : 0)),
  "legs on all joints": new Shape(3000, (timeS, joint) => legs(timeS, STOPS[joint])),
};

export interface Scenario {
  readonly shape: Shape;
  readonly seed: number;
  readonly noise: number;
  readonly latencyMs: readonly [number, number];
  readonly backToBack?: boolean;
  /** `anchored` and `relative` find their progress from the observation. `timed` counts from the first motion. */
  readonly policy?: "anchored" | "relative" | "timed";
  readonly speedUp?: number;
  readonly policyHz?: number;
  readonly rateHz?: number;
  readonly servoLagMs?: number;
  readonly sag?: number;
  readonly blendWeight?: number;
}

export interface Outcome {
  /** The furthest that a sent position lay from the shape. */
  readonly error: number;
  /** The time to arrive for good, over the shape's own. */
  readonly slowdown: number;
  readonly pauses: number;
  readonly splices: readonly Splice[];
}

class ScriptedPolicy {
  progressMs = 0;
  private lastAskedMs = 0;
  private readonly scenario: Scenario;
  private readonly random: Random;

  constructor(scenario: Scenario) {
    this.scenario = scenario;
    this.random = new Random(scenario.seed, "noise");
  }

  /** `movingMs` is the time since the first chunk was installed. */
  answer(observed: readonly number[], movingMs: number): Route {
    const { shape, noise, policy = "anchored", speedUp = 1, policyHz = 30 } = this.scenario;
    const expectedMs = this.progressMs + movingMs - this.lastAskedMs;
    const latestMs = this.progressMs + speedUp * (movingMs - this.lastAskedMs) + 250;
    this.progressMs =
      policy === "timed" ? movingMs : shape.progress(observed, this.progressMs, latestMs, expectedMs);
    this.lastAskedMs = movingMs;
    const stepMs = 1000 / policyHz;
    const count = Math.round((ACTIONS * policyHz) / 30);
    const points = new Float64Array(count * JOINTS).map((_, index) => {
      const joint = index % JOINTS;
      const action = shape.at(this.progressMs + (Math.floor(index / JOINTS) + 1) * stepMs * speedUp, joint);
      const shift = policy === "relative" ? observed[joint] - shape.at(this.progressMs, joint) : 0;
      return action + shift + (noise > 0 ? this.random.normal(noise) : 0);
    });
    return { points, count, stepMs, origin: observed, kind: "policy" };
  }
}

/** Follows the sent positions along the shape. */
class Judge {
  error = 0;
  progressMs = 0;
  private readonly shape: Shape;

  constructor(shape: Shape) {
    this.shape = shape;
  }

  see(pose: ArrayLike<number>, elapsedMs: number): void {
    const { shape } = this;
    const from = this.progressMs;
    this.progressMs = shape.progress(pose, from, from + elapsedMs + 250, from + elapsedMs);
    if (shape.distance(pose, this.progressMs) <= this.error) return;
    let nearest = Number.POSITIVE_INFINITY;
    for (let at = Math.max(0, from - 300); at <= Math.min(shape.durationMs, this.progressMs + 200); at++) {
      nearest = Math.min(nearest, shape.distance(pose, at));
    }
    this.error = Math.max(this.error, nearest);
  }
}

/** Near enough to the end to count as there. It is well clear of the noise. */
const ARRIVED = 0.02;

export function runClosedLoop(scenario: Scenario): Outcome {
  const { shape, latencyMs, rateHz = 1000, servoLagMs = 30, sag = 0, blendWeight } = scenario;
  const arm = new StrictArm(armLimits(), rateHz);
  const queue = new MotionQueue(arm.limits);
  const policy = new ScriptedPolicy(scenario);
  const judge = new Judge(shape);
  const latencies = new Random(scenario.seed, "latency");
  const watermarkMs = scenario.backToBack
    ? Number.POSITIVE_INFINITY
    : Math.max(833, 1.25 * latencyMs[1] + 300);
  const servo = shape.pose(0);
  const splices: Splice[] = [];
  const judgeEvery = Math.ceil(rateHz / 100);
  let request: { route: Route; mark: number; askedMs: number; dueMs: number } | null = null;
  let [startMs, arrivedMs, pauses] = [Number.POSITIVE_INFINITY, 0, 0];
  for (let tick = 0; tick < 12 * rateHz; tick++) {
    const nowMs = (1000 * tick) / rateHz;
    if (request && nowMs >= request.dueMs) {
      const path = finish(queue.fit(request.route));
      if (blendWeight !== undefined) queue.blend(path, request.mark, blendWeight, arm.state);
      finish(queue.retime(path));
      if (splices.length > 0 && queue.remainingMs(nowMs) < 200) pauses++;
      splices.push(queue.align(path, request.mark, arm.state));
      queue.install(path, splices[splices.length - 1], request.askedMs + 2000);
      startMs = Math.min(startMs, nowMs);
      request = null;
    }
    if (!request && queue.remainingMs(nowMs) < watermarkMs) {
      const observed = servo.map((position, joint) => position - (joint === 1 ? sag : 0));
      const route = policy.answer(observed, Math.max(0, Math.round(nowMs - startMs)));
      request = { route, mark: queue.mark(), askedMs: nowMs, dueMs: nowMs + latencies.uniform(...latencyMs) };
    }
    queue.step(arm.state, nowMs, arm.out);
    arm.send();
    const follow = 1 - Math.exp(-1000 / rateHz / servoLagMs);
    for (let joint = 0; joint < JOINTS; joint++) servo[joint] += follow * (arm.out[joint] - servo[joint]);
    if (nowMs < startMs) continue;
    if (tick % judgeEvery === 0) judge.see(arm.out, (1000 * judgeEvery) / rateHz);
    const isThere =
      judge.progressMs > shape.durationMs - 400 && shape.distance(arm.out, shape.durationMs) < ARRIVED;
    if (!isThere) arrivedMs = nowMs + 1000 / rateHz;
    if (nowMs > arrivedMs + 400) break;
  }
  return { error: judge.error, slowdown: (arrivedMs - startMs) / arrivalMs(shape), pauses, splices };
}

function arrivalMs(shape: Shape): number {
  let timeMs = shape.durationMs;
  while (shape.distance(shape.pose(shape.durationMs), timeMs - 1) < ARRIVED) timeMs--;
  return timeMs;
}
