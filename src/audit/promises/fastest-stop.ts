import type { Cell } from "../../../actors/cell/cell.ts";

/** Motion keeps this far inside each rate limit. */
const SHARE = 1 - 1e-5;
const HALVINGS = 70;
const AT_REST = 1e-14;

/** A position with its differences per period. */
export interface Point {
  readonly position: readonly number[];
  readonly velocity: ArrayLike<number>;
  readonly acceleration: ArrayLike<number>;
}

/** The speed that is shed by `braking` now, and then by less of it on each tick until none is left. */
function shedBy(braking: number, jerk: number): number {
  const ticks = Math.floor(braking / jerk);
  return (ticks + 1) * (braking - (jerk * ticks) / 2);
}

/** The hardest braking that can still be eased off without going backwards. It is searched for, not solved. */
function hardestBraking(speed: number, most: number, jerk: number): number {
  let [low, high] = [0, most];
  for (let halving = 0; halving < HALVINGS; halving++) {
    const middle = (low + high) / 2;
    if (shedBy(middle, jerk) <= speed) low = middle;
    else high = middle;
  }
  return low;
}

/** The stop in which each joint brakes as hard as the cell's limits allow. */
export class FastestStop {
  constructor(private readonly cell: Cell) {}

  /** `start`, and up to `steps` points after it. Fewer once it is at rest. */
  from(start: Point, steps: number): Point[] {
    const way = [start];
    while (way.length <= steps && !this.rests(way[way.length - 1])) way.push(this.after(way[way.length - 1]));
    return way;
  }

  private rests({ position, velocity, acceleration }: Point): boolean {
    return position.every((_, joint) => Math.hypot(velocity[joint], acceleration[joint]) < AT_REST);
  }

  private after(point: Point): Point {
    const { limits, robot } = this.cell;
    const acceleration = point.position.map((_, joint) => {
      const most = (SHARE * limits.acceleration[joint]) / robot.rateHz ** 2;
      const jerk = (SHARE * limits.jerk[joint]) / robot.rateHz ** 3;
      const [speed, last] = [point.velocity[joint], point.acceleration[joint]];
      const wanted = -Math.sign(speed) * hardestBraking(Math.abs(speed), most, jerk);
      return Math.min(last + jerk, Math.max(last - jerk, wanted));
    });
    const velocity = acceleration.map((change, joint) => point.velocity[joint] + change);
    return { position: velocity.map((step, joint) => point.position[joint] + step), velocity, acceleration };
  }
}
