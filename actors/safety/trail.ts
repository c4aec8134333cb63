/** How many commands are kept. They are spaced so that they span `length`. */
const CRUMBS = 128;

/** The arm's latest commands, by distance and not by time, so that a slow approach is kept too. */
export class Trail {
  /** Newest first. */
  private readonly crumbs: (readonly number[])[] = [];

  constructor(
    private readonly joints: readonly number[],
    private readonly length: number,
  ) {}

  extend(sent: readonly number[]): void {
    const { crumbs } = this;
    if (crumbs.length > 0 && this.distance(crumbs[0], sent) < this.length / CRUMBS) return;
    if (crumbs.unshift(sent) > CRUMBS) crumbs.pop();
  }

  forget(): void {
    this.crumbs.length = 0;
  }

  /**
   * The way from `sent` back to where the arm was held up at `blockedAt`, and `room` further.
   * Empty if going back leads no nearer to that place, as when the arm was pushed aside or ahead.
   */
  wayBack(sent: readonly number[], blockedAt: readonly number[], room: number): (readonly number[])[] {
    const way = [sent, ...this.crumbs];
    const gaps = way.map((crumb) => this.distance(crumb, blockedAt));
    // The first dip only: an older pass by the same place is no part of this approach.
    let nearest = 0;
    for (let at = 1; at < way.length && gaps[at] < gaps[nearest] + room / 2; at++)
      if (gaps[at] < gaps[nearest]) nearest = at;
    if (nearest === 0) return [];
    let last = nearest;
    for (let gone = 0; gone < room && last + 1 < way.length; last++)
      gone += this.distance(way[last], way[last + 1]);
    return way.slice(0, last + 1);
  }

  distance(a: ArrayLike<number>, b: ArrayLike<number>): number {
    const { joints } = this;
    let sum = 0;
    for (let at = 0; at < joints.length; at++) sum += (a[joints[at]] - b[joints[at]]) ** 2;
    return Math.sqrt(sum);
  }
}
