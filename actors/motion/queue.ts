import type { ReasonCode } from "../../machines/reasons.ts";
import type { Work } from "../work.ts";
import { Aligner, type Splice } from "./align.ts";
import { blendPaths } from "./blend.ts";
import { brakeStep } from "./brake.ts";
import { DEMAND_WIDTH, demandAt } from "./demands.ts";
import { Denoiser } from "./denoise.ts";
import { fitPath } from "./fit.ts";
import { GripperEvents } from "./gripper.ts";
import type { StepLimits } from "./limits.ts";
import type { Path } from "./path.ts";
import { PathClock } from "./path-clock.ts";
import { Reference } from "./reference.ts";
import { retimePath, type Timing } from "./retime.ts";
import type { Route } from "./route.ts";
import type { MotionState } from "./state.ts";
import { Tracker } from "./tracker.ts";

export type { Splice };

/** Kept free before a deadline, for the tracker to land once the clock has stopped. */
const LANDING_MS = 40;
const LANDING_TICKS = 4;
/** The clock runs on across a seam if that changes no joint's speed by more than this share of its limit. */
const SEAM_SPEED_SHARE = 0.1;
/** A fresh start may ask for this share of a velocity limit at once, so a path that starts slowly loses no time. */
const START_SPEED_SHARE = 0.01;
/** Above this share of a velocity limit, a splice shows how late the observations are. */
const TELLING_SPEED_SHARE = 0.15;
const MAX_LAG_MS = 200;
/** Old actions fade out of a blend within this share of their life, which leaves room for slowing. */
const BLEND_LIFE_SHARE = 0.6;

/**
 * Plays one path at a time. A new one goes through `fit`, `blend` if wanted and `retime` while the old one
 * plays, and then through `align` and `install` within one tick.
 */
export class MotionQueue {
  /** After `step`: the raw actions at the present place on the path. */
  readonly proposed: Float64Array;
  /** After `step`: the fitted, clamped path at that place. */
  readonly projected: Float64Array;
  /** After `step`: the demand at that place, if the path has any. */
  demand: Float64Array | null = null;
  private readonly demandNow = new Float64Array(DEMAND_WIDTH);
  private readonly limits: StepLimits;
  private readonly denoiser: Denoiser;
  private readonly aligner: Aligner;
  private readonly clock: PathClock;
  private readonly reference: Reference;
  private readonly tracker: Tracker;
  private readonly grippers: readonly GripperEvents[];
  private readonly lastOutput: Float64Array;
  private readonly landingMs: number;
  private path: Path | null = null;
  private timing: Timing | null = null;
  private deadlineMs = Number.POSITIVE_INFINITY;
  private steppedAtMs = 0;
  private odometerMs = 0;
  private lagMs = 0;
  private hasStepped = false;
  private wasCutShort = false;

  constructor(limits: StepLimits) {
    this.limits = limits;
    this.denoiser = new Denoiser(limits.count);
    this.aligner = new Aligner(limits);
    this.clock = new PathClock(limits);
    this.reference = new Reference(limits);
    this.tracker = new Tracker(limits);
    this.grippers = limits.isGripper.flatMap((is, joint) => (is ? [new GripperEvents(joint, limits)] : []));
    this.proposed = new Float64Array(limits.count);
    this.projected = new Float64Array(limits.count);
    this.lastOutput = new Float64Array(limits.count);
    this.landingMs = LANDING_MS + LANDING_TICKS * 1000 * limits.periodS;
  }

  /** How much motion has been played, in the paths' own time. */
  get progressMs(): number {
    return this.odometerMs;
  }

  /** False with no path, once it is used up and the output is at rest, and once a step reaches its deadline. */
  get playing(): boolean {
    return this.path !== null;
  }

  /** The last path has ended, short of its last point, because of its deadline. */
  get expired(): boolean {
    return this.wasCutShort;
  }

  /** To be noted when an observation goes out, and handed back with its chunk. */
  mark(): number {
    return this.odometerMs;
  }

  fit(route: Route): Work<Path> {
    return fitPath(route, this.limits, this.denoiser, this.path && this.reference.position.slice());
  }

  /** Averages `path` in place with what is playing. False if nothing overlaps. Plans are never averaged. */
  blend(path: Path, mark: number, weightOfNew: number, state: MotionState): boolean {
    if (this.path?.kind !== "policy" || path.kind !== "policy") return false;
    const { place } = this.align(path, mark, state);
    const deadlineMs = this.presentDeadlineMs(this.path);
    const lifeMs = BLEND_LIFE_SHARE * (deadlineMs - this.steppedAtMs);
    const { isGripper } = this.limits;
    const untilPlace = blendPaths(path, place, this.path, this.clock.place, lifeMs, weightOfNew, isGripper);
    if (untilPlace !== null) path.borrowed = { untilPlace, deadlineMs };
    return untilPlace !== null;
  }

  retime(path: Path): Work<void> {
    return retimePath(path, this.limits);
  }

  align(path: Path, mark: number, state: MotionState): Splice {
    return this.aligner.align(path, state, mark, this.odometerMs - mark, this.lagMs);
  }

  /** Replaces whatever is playing. `deadlineMs` is on the clock that `step` is given, and may be infinite. */
  install(path: Path, splice: Splice, deadlineMs: number): void {
    const { timing } = path;
    if (!timing) throw new Error("A path must be retimed before it is installed.");
    this.learnLag(path, splice);
    this.startClock(path, timing, splice);
    this.reference.seat(path, this.clock);
    this.reference.fence(path, splice.place);
    for (const gripper of this.grippers) {
      const position = splice.position[gripper.joint];
      if (!this.path || path.kind === "plan") gripper.restart(position);
      gripper.recover(path, splice.place, splice.mark, position);
    }
    this.path = path;
    this.timing = timing;
    this.deadlineMs = deadlineMs;
    this.hasStepped = false;
    this.wasCutShort = false;
  }

  /** Writes the position one period on from `state`, which is what was really sent. With no path it brakes. */
  step(state: MotionState, nowMs: number, out: Float64Array): ReasonCode | null {
    this.steppedAtMs = nowMs;
    if (this.path && nowMs > this.presentDeadlineMs(this.path)) this.finish(this.path);
    const { path, timing, reference } = this;
    this.demand = path?.demands ? this.demandNow : null;
    if (!path || !timing) {
      brakeStep(state, this.limits, out);
      this.proposed.set(out);
      this.projected.set(out);
      return null;
    }
    if (this.hasStepped) this.waitFor(state, path, timing);
    this.advance(state, path, timing, (this.deadlineMs - nowMs - this.landingMs) / 1000);
    const { position, velocity, acceleration, jerk, within } = reference;
    const binding = this.tracker.step(state, position, velocity, acceleration, out, jerk, within);
    for (let joint = 0; joint < out.length; joint++) this.lastOutput[joint] = out[joint];
    this.hasStepped = true;
    const isLastInTime = nowMs + 1000 * this.limits.periodS > this.deadlineMs;
    if (isLastInTime || (this.clock.stopped && this.restsAt(state))) this.finish(path);
    return binding ?? path.bindings[Math.round(this.clock.place)];
  }

  /** Takes the path up from where a stop has left the arm, so that the arm neither goes back nor hurries. */
  rejoin(state: MotionState): void {
    const { path, timing, clock } = this;
    if (!path || !timing) return;
    const { place, rate } = this.aligner.rejoin(path, state, clock.place);
    this.odometerMs += (place - clock.place) * path.stepMs;
    clock.start(timing, place, Math.min(rate, timing.topRateAt(place)));
    this.reference.seat(path, clock);
    this.hasStepped = false;
  }

  /** How long until the queue will have run dry. */
  remainingMs(nowMs: number): number {
    if (!this.timing) return 0;
    return Math.max(0, Math.min(1000 * this.clock.toGoS(this.timing), this.deadlineMs - nowMs));
  }

  /** Purges the path and all that was learnt from it, but for the noise. The odometer runs on. */
  clear(): void {
    this.path = null;
    this.timing = null;
    this.lagMs = 0;
    this.wasCutShort = false;
    for (const gripper of this.grippers) gripper.forget();
  }

  private presentDeadlineMs({ borrowed }: Path): number {
    const borrows = borrowed !== null && this.clock.place < borrowed.untilPlace;
    return borrows ? Math.min(borrowed.deadlineMs, this.deadlineMs) : this.deadlineMs;
  }

  private learnLag(path: Path, splice: Splice): void {
    if (!this.path || splice.speedShare < TELLING_SPEED_SHARE || splice.matchedRate < 0.8) return;
    const seenMs = splice.place * path.stepMs - (this.odometerMs - splice.mark);
    this.lagMs = (this.lagMs + Math.max(0, Math.min(MAX_LAG_MS, seenMs))) / 2;
  }

  private startClock(path: Path, timing: Timing, splice: Splice): void {
    const { place, matchedRate, speedShare } = splice;
    if (this.path && Math.abs(this.clock.rate - matchedRate) * speedShare <= SEAM_SPEED_SHARE) {
      this.clock.carry(timing, place);
      return;
    }
    const headStart = path.kind === "plan" ? 0 : START_SPEED_SHARE / speedShare;
    this.clock.start(timing, place, Math.min(timing.topRateAt(place), matchedRate + headStart));
  }

  /** Takes back the part of the clock's last step that the arm did not make. */
  private waitFor(state: MotionState, path: Path, timing: Timing): void {
    const { clock } = this;
    const share = this.reference.shareKeptUp(state, !this.isLastOutput(state));
    if (share === 1 || clock.stopped) return;
    const backMs = Math.min(clock.place * path.stepMs, (1 - share) * clock.rate * 1000 * this.limits.periodS);
    this.odometerMs -= backMs;
    clock.start(timing, Math.max(0, clock.place - backMs / path.stepMs), share * clock.rate);
    this.reference.seat(path, clock);
  }

  private advance(state: MotionState, path: Path, timing: Timing, timeLeftS: number): void {
    const { clock, reference, projected } = this;
    const from = clock.place;
    clock.advance(timing, timeLeftS);
    this.odometerMs += (clock.place - from) * path.stepMs;
    reference.moveTo(path, clock.place);
    path.proposedAt(clock.place, this.proposed);
    if (path.demands) demandAt(path.demands, clock.place, this.demandNow);
    for (let joint = 0; joint < projected.length; joint++) projected[joint] = reference.position[joint];
    for (let index = 0; index < this.grippers.length; index++) {
      const gripper = this.grippers[index];
      const { joint } = gripper;
      projected[joint] = path.gripAt(clock.place, joint);
      reference.hold(joint, gripper.target(projected[joint], state.position[joint], this.odometerMs));
    }
  }

  private isLastOutput(state: MotionState): boolean {
    for (let joint = 0; joint < this.lastOutput.length; joint++) {
      if (state.position[joint] !== this.lastOutput[joint]) return false;
    }
    return true;
  }

  private restsAt(state: MotionState): boolean {
    return state.atRest && this.isLastOutput(state) && !this.limits.grip.holdsBack(this.reference.position);
  }

  private finish(path: Path): void {
    this.wasCutShort = this.clock.place < path.end;
    this.path = null;
    this.timing = null;
  }
}
