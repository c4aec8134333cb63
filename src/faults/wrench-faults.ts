import { length } from "../../actors/contact/vectors.ts";
import type { Reading } from "../../actors/packets.ts";
import { Random } from "../../actors/random.ts";
import type { ActiveFaults } from "./active.ts";
import { MAX_WRENCH_DELAY_MS } from "./spec.ts";

type Sample = Pick<Reading, "wrench" | "wrenchT">;
type Numbers = readonly number[];

const FREE_N = 1.2;

/** Stands between the wrench sensor and the control loop. */
export class WrenchFaults {
  private readonly random: Random;
  /** Oldest first, so that a delay has something to give from its first tick. */
  private readonly history: Sample[] = [];
  private first: Numbers | null = null;
  /** The last reading with no touch in it. A reversed sensor is zeroed there. */
  private free: Numbers | null = null;
  private last: Sample | null = null;

  constructor(
    private readonly active: ActiveFaults,
    seed: number,
  ) {
    this.random = new Random(seed, "wrench faults");
  }

  spoil({ wrench, wrenchT, trueWrench }: Reading): Sample {
    const isFree = !trueWrench || length(trueWrench) < FREE_N;
    if (!this.free || (isFree && !this.active.has("wrong-normal"))) this.free = wrench;
    this.last = this.stall(this.delay({ wrench: wrench && this.distort(wrench), wrenchT }));
    return this.last;
  }

  private distort(real: Numbers): Numbers {
    const { active } = this;
    this.first ??= real;
    const { first } = this;
    const mirror = active.has("wrong-normal") ? this.free : null;
    const rangeN = active.value("wrench-saturation") || Infinity;
    const [x, y, z, aboutX, aboutY, aboutZ] = real.map((value, axis) => {
      const driftN = axis === 0 ? active.value("wrench-drift") * active.ageS("wrench-drift") : 0;
      const read = (mirror ? 2 * mirror[axis] - value : value) + driftN;
      return axis < 3 ? Math.min(Math.max(read, first[axis] - rangeN), first[axis] + rangeN) : read;
    });
    // Taking from zero never gives -0, which a record could not give back.
    if (active.has("wrong-frame")) return [x, 0 - z, y, aboutX, 0 - aboutZ, aboutY];
    return [x, y, z, aboutX, aboutY, aboutZ];
  }

  private delay(newest: Sample): Sample {
    const { active, history } = this;
    // Without a sensor, or with a frozen one, the stamp stands still and nothing would ever grow old.
    if (history.length > 0 && !(newest.wrenchT > history[history.length - 1].wrenchT)) history.pop();
    history.push(newest);
    if (history.length > 1 && history[0].wrenchT < newest.wrenchT - 2 * MAX_WRENCH_DELAY_MS) history.shift();
    const hiddenMs = active.value("hidden-delay");
    const delayMs = active.value("wrench-delay") + hiddenMs;
    if (delayMs === 0) return newest;
    const late = history.findLast(({ wrenchT }) => wrenchT <= newest.wrenchT - delayMs) ?? history[0];
    return { wrench: late.wrench, wrenchT: Math.min(late.wrenchT + hiddenMs, newest.wrenchT) };
  }

  private stall(sample: Sample): Sample {
    const { active } = this;
    const last = this.last ?? sample;
    const dropped = active.has("wrench-drop") && this.random.uniform() < active.value("wrench-drop");
    if (dropped || active.lasts("stale-wrench")) return last;
    return {
      wrench: (active.lasts("frozen-wrench") ? last : sample).wrench,
      wrenchT: (active.lasts("frozen-stamp") ? last : sample).wrenchT,
    };
  }
}
