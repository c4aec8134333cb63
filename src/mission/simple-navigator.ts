import { errorFrom } from "../../actors/basin/pose-error.ts";
import type { BaseSettings } from "../../actors/cell/base.ts";
import type { Cell } from "../../actors/cell/cell.ts";
import type { StatePacket } from "../../actors/packets.ts";
import type { BasePose, BaseVelocity } from "../../actors/ports.ts";
import { Random } from "../../actors/random.ts";
import type { ActionReport, NavigationGoal, Navigator } from "./action.ts";

/** Each leg ends this near its aim, or within half the goal's tolerance if that is nearer. */
const NEAR_M = 0.01;
const NEAR_RAD = 0.03;
/** A place behind the base is reached backwards, up to this far away. */
const REVERSE_M = 0.3;
/** Nearer than this, the bearing swings too much to steer by. */
const STEER_FROM_M = 0.02;
const GAIN_PER_S = 6;

interface Trip {
  readonly goal: NavigationGoal;
  readonly report: ActionReport<BaseVelocity>;
  readonly aim: BasePose;
  leg: "start" | "turn" | "drive" | "align";
  direction: 1 | -1;
}

/** The signed speed from which half of `acceleration` stops within `left`. */
function approach(left: number, top: number, acceleration: number): number {
  const distance = Math.abs(left);
  return Math.sign(left) * Math.min(top, Math.sqrt(acceleration * distance), GAIN_PER_S * distance);
}

/** Turns, drives straight and aligns. It knows of no obstacles, and reports arrival while the base still moves. */
export class SimpleNavigator implements Navigator {
  private trip: Trip | null = null;
  private readonly random: Random;

  /** `error` is how far a simulated base may arrive from its goal. */
  constructor(
    private readonly base: BaseSettings,
    private readonly error: Cell["simulation"]["arrivalError"] | null,
    seed: number,
  ) {
    this.random = new Random(seed, "arrival");
  }

  start(goal: NavigationGoal, report: ActionReport<BaseVelocity>): void {
    this.trip = { goal, report, aim: this.aimFor(goal), leg: "start", direction: 1 };
  }

  cancel(): void {
    this.trip = null;
  }

  tick({ base: pose }: StatePacket): void {
    const { trip } = this;
    if (!trip || !pose) return;
    const velocity = this.steer(trip, pose);
    if (velocity) trip.report.propose(velocity);
    else trip.report.succeed();
  }

  private aimFor({ pose, realigning }: NavigationGoal): BasePose {
    const { error, random } = this;
    if (!error) return pose;
    const share = realigning ? error.realignShare : 1;
    const offM = share * error.distanceM * Math.sqrt(random.uniform());
    const towardsRad = random.uniform(-Math.PI, Math.PI);
    const offRad = share * random.uniform(-error.yawRad, error.yawRad);
    return [pose[0] + offM * Math.cos(towardsRad), pose[1] + offM * Math.sin(towardsRad), pose[2] + offRad];
  }

  /** Null on arrival. */
  private steer(trip: Trip, pose: readonly number[]): BaseVelocity | null {
    const { goal, aim } = trip;
    const nearM = Math.min(NEAR_M, goal.toleranceM / 2);
    const nearRad = Math.min(NEAR_RAD, goal.toleranceRad / 2);
    const [dx, dy, leftRad] = errorFrom(pose, aim);
    const distanceM = Math.hypot(dx, dy);
    if (trip.leg === "start") {
      trip.direction = distanceM < REVERSE_M && dx < 0 ? -1 : 1;
      this.begin(trip, distanceM > nearM ? "turn" : "align");
    }
    const aheadM = trip.direction * dx;
    const offCourse = Math.atan2(trip.direction * dy, aheadM);
    if (trip.leg === "turn" && Math.abs(offCourse) <= NEAR_RAD) this.begin(trip, "drive");
    if (trip.leg === "drive" && aheadM <= nearM) this.begin(trip, "align");
    if (trip.leg === "turn") return [0, 0, this.turning(offCourse)];
    if (trip.leg === "drive") {
      const speedMps = approach(aheadM, goal.speedMps, this.base.accelerationMps2);
      return [trip.direction * speedMps, 0, distanceM > STEER_FROM_M ? this.turning(offCourse) : 0];
    }
    if (Math.abs(leftRad) > nearRad) return [0, 0, this.turning(leftRad)];
    if (distanceM <= goal.toleranceM) return null;
    trip.leg = "start";
    return [0, 0, 0];
  }

  private begin(trip: Trip, leg: Trip["leg"]): void {
    trip.leg = leg;
    trip.report.feedback(leg);
  }

  private turning(leftRad: number): number {
    return approach(leftRad, this.base.yawRateRadps, this.base.yawAccelerationRadps2);
  }
}
