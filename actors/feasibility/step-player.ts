import type { Finding, ReasonCode } from "../../machines/reasons.ts";
import type { Clearance } from "../geometry/clearance.ts";
import { brakeStep } from "../motion/brake.ts";
import { DEMAND_WIDTH, demandAt } from "../motion/demands.ts";
import { Denoiser } from "../motion/denoise.ts";
import { fitPath } from "../motion/fit.ts";
import { limitStep } from "../motion/limiter.ts";
import type { StepLimits } from "../motion/limits.ts";
import type { Splice } from "../motion/queue.ts";
import type { Route } from "../motion/route.ts";
import type { MotionState } from "../motion/state.ts";
import { Tracker } from "../motion/tracker.ts";
import { finish, type Work } from "../work.ts";
import { checkPath, type PathBounds } from "./check-path.ts";

/** Whatever the command trails a target by is lost for good here, since the next target starts from the arm. */
const POLE_PER_S = 100;
/** A hair, so that rounding in the sum of periods never makes an action start a tick late. */
const EARLY = 1e-9;

type Retarget = NonNullable<Route["retarget"]>;

interface Playing {
  readonly route: Route;
  readonly retarget: Retarget;
  readonly bounds: PathBounds;
  readonly deadlineMs: number;
  /** The odometer when action 0 began. */
  readonly startMs: number;
  action: number;
}

/**
 * Plays actions that are relative to the state measured when each is due, and checks each target then.
 * A plain client would send a staircase. This sends the ramp through the middle of each stair, which moves a
 * lagging arm as far. In lockstep there is no time between two stairs, so each target is sent as it is, once.
 */
export class StepPlayer {
  /** The present action's target, and the same once it is made feasible. */
  readonly proposed: Float64Array;
  readonly projected: Float64Array;
  /** After `step`: the demand at the present place, if the chunk has any. */
  demand: Float64Array | null = null;
  /** Set by the robot's state on each tick. */
  measured: readonly number[] = [];
  /** Why the last chunk was cut short, if a target was refused. */
  refusal: Finding | null = null;
  expired = false;
  private readonly demandNow = new Float64Array(DEMAND_WIDTH);
  private readonly tracker: Tracker;
  private readonly denoiser: Denoiser;
  private readonly riseBefore: Float64Array;
  private readonly riseAfter: Float64Array;
  private readonly position: Float64Array;
  private readonly velocity: Float64Array;
  private readonly none: Float64Array;
  private now: Playing | null = null;
  private binding: ReasonCode | null = null;
  private odometerMs = 0;

  constructor(
    private readonly limits: StepLimits,
    private readonly clearance: Clearance,
    private readonly lockstep = false,
  ) {
    const perJoint = (): Float64Array => new Float64Array(limits.count);
    this.tracker = new Tracker(limits, POLE_PER_S);
    this.denoiser = new Denoiser(limits.count);
    [this.proposed, this.projected, this.riseBefore] = [perJoint(), perJoint(), perJoint()];
    [this.riseAfter, this.position, this.velocity, this.none] = [
      perJoint(),
      perJoint(),
      perJoint(),
      perJoint(),
    ];
  }

  get playing(): boolean {
    return this.now !== null;
  }

  mark(): number {
    return this.odometerMs;
  }

  /** Steps have no place to be aligned with. As many are skipped as were played since the observation. */
  align({ count, stepMs }: Route, mark: number): Pick<Splice, "skippedActions" | "liveActions" | "place"> {
    const place = (this.odometerMs - mark) / stepMs;
    const skippedActions = Math.min(count, Math.floor(place + EARLY));
    return { place, skippedActions, liveActions: count - skippedActions };
  }

  install(route: Route, retarget: Retarget, mark: number, deadlineMs: number, bounds: PathBounds): void {
    this.now = { route, retarget, bounds, deadlineMs, startMs: mark, action: -1 };
    this.expired = false;
  }

  clear(): void {
    this.now = this.refusal = null;
    this.expired = false;
  }

  remainingMs(nowMs: number): number {
    if (!this.now) return 0;
    const { route, startMs, deadlineMs } = this.now;
    return Math.max(0, Math.min(startMs + route.count * route.stepMs - this.odometerMs, deadlineMs - nowMs));
  }

  step(state: MotionState, nowMs: number, out: Float64Array): ReasonCode | null {
    const { now, limits } = this;
    if (now) this.beginDueAction(now, state);
    this.demand = now?.route.demands && !this.refusal ? this.demandNow : null;
    if (!now || this.refusal) {
      this.now = null;
      brakeStep(state, limits, out);
      return this.refusal?.code ?? null;
    }
    const periodMs = 1000 * limits.periodS;
    const { count, stepMs, demands } = now.route;
    this.odometerMs = Math.min(this.odometerMs + periodMs, now.startMs + count * stepMs);
    const place = (this.odometerMs - now.startMs) / stepMs;
    this.aim(place - now.action - 0.5 - periodMs / stepMs / 2, periodMs / stepMs);
    // Like its target, an action's demand is reached in the middle of its stair.
    if (demands) demandAt(demands, place + 0.5, this.demandNow);
    const binding = this.lockstep
      ? this.leap(state, out)
      : this.tracker.step(state, this.position, this.velocity, this.none, out);
    const isOver = place >= count - EARLY;
    this.expired = !isOver && nowMs + periodMs > now.deadlineMs;
    if (nowMs + periodMs > now.deadlineMs || (isOver && (this.lockstep || this.hasArrived(state))))
      this.now = null;
    return binding ?? this.binding;
  }

  /** Straight to the present target, as far as the limits allow. */
  private leap(state: MotionState, out: Float64Array): ReasonCode | null {
    const { limits } = this;
    const wanted = this.projected.map((target, joint) => {
      const goal = limits.isGripper[joint] ? limits.grip.clamp(joint, target) : target;
      return goal - state.position[joint] - state.velocity[joint];
    });
    return limitStep(state, limits, wanted, out);
  }

  private hasArrived({ position, atRest }: MotionState): boolean {
    const { grip } = this.limits;
    return (
      atRest &&
      this.projected.every((target, joint) => Math.abs(grip.endOf(joint, target) - position[joint]) < 1e-6)
    );
  }

  /** `fromMiddle` is in actions, from the middle of the present one. */
  private aim(fromMiddle: number, actionsPerTick: number): void {
    const rise = fromMiddle < 0 ? this.riseBefore : this.riseAfter;
    for (let joint = 0; joint < rise.length; joint++) {
      this.position[joint] = this.projected[joint] + fromMiddle * rise[joint];
      this.velocity[joint] = actionsPerTick * rise[joint];
    }
  }

  private beginDueAction(now: Playing, state: MotionState): void {
    const { count, stepMs, points } = now.route;
    const action = Math.min(count - 1, Math.floor((this.odometerMs - now.startMs) / stepMs + EARLY));
    if (action === now.action) return;
    const { count: width, armJoints } = this.limits;
    const predicted = (row: number, joint: number): number =>
      points[Math.max(0, Math.min(count - 1, row)) * width + joint];
    const last = this.projected.slice();
    this.proposed.set(points.subarray(action * width, (action + 1) * width));
    this.refusal = finish(this.project(now, action, state));
    for (const joint of armJoints) {
      const predictedRise = predicted(action, joint) - predicted(action - 1, joint);
      const rise = now.action < 0 ? predictedRise : this.projected[joint] - last[joint];
      const nextRise = rise - predictedRise + predicted(action + 1, joint) - predicted(action, joint);
      this.riseBefore[joint] = rise;
      this.riseAfter[joint] = action === count - 1 || this.binding ? 0 : nextRise;
    }
    now.action = action;
  }

  /** The same checks as a whole path gets, on the way from the last command to this one target. */
  private *project(
    { route, retarget, bounds }: Playing,
    action: number,
    state: MotionState,
  ): Work<Finding | null> {
    const { proposed, projected, limits } = this;
    const failure = yield* retarget(action, this.measured, proposed);
    if (failure) return failure;
    const way: Route = {
      kind: "plan",
      points: proposed,
      count: 1,
      stepMs: route.stepMs,
      origin: state.position,
    };
    const path = yield* fitPath(way, limits, this.denoiser, null);
    const { refusal, binding } = yield* checkPath(path, this.clearance, limits, bounds);
    const share = Math.min(...path.rateCaps);
    projected.set(path.points.subarray(limits.count));
    for (const joint of limits.armJoints)
      projected[joint] -= (1 - share) * (projected[joint] - state.position[joint]);
    this.binding = binding;
    return refusal;
  }
}
