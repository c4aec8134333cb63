import { type Cell, loadCell } from "reins";
import { Lane, type Tally } from "./lane.ts";
import { drawPoints, type Point, rehearse, type Write } from "./points.ts";

export interface CrashOptions {
  readonly points: number;
  readonly seed: number;
  /** Missions at a time. */
  readonly lanes: number;
  /** Otherwise in lockstep, where a stop is timed by the simulator's clock. */
  readonly realtime?: boolean;
  readonly onProgress?: Tally["onProgress"];
}

export interface CrashResult extends Omit<Tally, "stopsMs"> {
  readonly unreached: readonly Point[];
  readonly longestStopMs: number;
  readonly stopBoundMs: number;
}

/** A mission is killed and resumed up to this often, which spares most of its driving. */
const KILLS_PER_MISSION = 10;
/** A mission may pass a point by, such as a realignment that it does not need. The point then goes to another. */
const MAX_OFFERS = 6;

/** The lease's time to live, and then the longest braking from full speed. */
function stopBoundOf({ robot, limits, base }: Cell): number {
  const armS = limits.velocity.map(
    (speed, joint) =>
      speed / limits.acceleration[joint] + (2 * limits.acceleration[joint]) / limits.jerk[joint],
  );
  const baseS = base
    ? [base.speedMps / base.accelerationMps2, base.yawRateRadps / base.yawAccelerationRadps2]
    : [];
  return robot.leaseTtlMs + 1000 * Math.max(...armS, ...baseS);
}

export async function runCrashes({
  points: count,
  seed,
  lanes,
  realtime,
  onProgress,
}: CrashOptions): Promise<CrashResult> {
  const cell = await loadCell("deliver");
  const writes: Write[] = [];
  for (let rehearsal = 0; rehearsal < 4; rehearsal++)
    writes.push(...(await rehearse(cell, seed + rehearsal)));
  const queue = drawPoints(writes, count, seed);
  const share = Math.min(KILLS_PER_MISSION, Math.ceil(count / lanes));
  const stopBoundMs = stopBoundOf(cell);
  const tally: Tally = {
    killedAt: [],
    stopsMs: [],
    endings: [],
    violations: [],
    restartsInRecovery: 0,
    onProgress,
  };
  const offers = new Map<Point, number>();
  const unreached: Point[] = [];
  let missions = 0;
  // A point that was passed by gets a seed that is known to reach it.
  const seedFor = (point: Point): number =>
    (offers.has(point) ? writes.find(({ name }) => name === point.write)?.seed : undefined) ??
    seed + missions++;
  const work = async (): Promise<void> => {
    const lane = new Lane(tally, stopBoundMs, !realtime);
    try {
      while (queue.length > 0) {
        for (const point of await lane.play(seedFor(queue[0]), queue.splice(0, share))) {
          offers.set(point, (offers.get(point) ?? 0) + 1);
          if (offers.get(point) === MAX_OFFERS) unreached.push(point);
          else queue.unshift(point);
        }
      }
    } finally {
      await lane.close();
    }
  };
  await Promise.all(Array.from({ length: lanes }, work));
  const { stopsMs, ...rest } = tally;
  return { ...rest, unreached, longestStopMs: Math.max(...stopsMs), stopBoundMs };
}
