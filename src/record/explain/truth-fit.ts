import { dot } from "../../../actors/contact/vectors.ts";
import type { ContactPacket, StatePacket } from "../../../actors/packets.ts";

/** How changes of the measured force follow changes of the true one. */
export interface Fit {
  /** Beyond what the stamps show. */
  readonly lagMs: number;
  readonly angleRad: number;
  readonly scale: number;
}

type Numbers = readonly number[];
type Ticks = readonly { readonly state: StatePacket; readonly contact: ContactPacket }[];

/** Changes over this long leave out bias and slow drift. */
const CHANGE_OVER_MS = 50;
const MAX_LAG_MS = 150;
/** Several times a sensor's noise. */
const LEAST_CHANGE_N = 0.5;
const LEAST_PAIRS = 8;

interface Sample {
  /** Whole periods since the first tick, by its stamp. */
  readonly at: number;
  readonly forceN: Numbers;
}

/** A sample that repeats a number is frozen, lost or clipped, and says nothing of frames. */
function liveSamples(ticks: Ticks, periodMs: number): Sample[] {
  return ticks.flatMap(({ state, contact }, index) => {
    const before = ticks[index - 1]?.state;
    const isLive =
      before &&
      state.wrenchT > before.wrenchT &&
      state.wrench?.every((value, axis) => value !== before.wrench?.[axis]);
    return isLive ? [{ at: Math.round(state.wrenchT / periodMs), forceN: contact.raw }] : [];
  });
}

const minus = (a: Numbers, b: Numbers): number[] => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** `match` is 1 where the measured changes are the true ones, however turned and scaled. */
function fitAt(
  changes: readonly Sample[],
  trueChanges: ReadonlyMap<number, Numbers>,
  lag: number,
): (Omit<Fit, "lagMs"> & { match: number }) | null {
  let [pairs, along, trueSquares, squares] = [0, 0, 0, 0];
  const across = [0, 0, 0];
  for (const { at, forceN: change } of changes) {
    squares += dot(change, change);
    const truth = trueChanges.get(at - lag);
    if (!truth) continue;
    pairs++;
    along += dot(change, truth);
    trueSquares += dot(truth, truth);
    for (let axis = 0; axis < 3; axis++) {
      const [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
      across[axis] += truth[next] * change[last] - truth[last] * change[next];
    }
  }
  if (pairs < LEAST_PAIRS) return null;
  const size = Math.hypot(along, ...across);
  const match = size / Math.sqrt(trueSquares * squares);
  return { angleRad: Math.atan2(Math.hypot(...across), along), scale: size / trueSquares, match };
}

/** Null unless the record has a true force, and that changed enough. */
export function fitToTruth(ticks: Ticks, periodMs: number): Fit | null {
  const over = Math.ceil(CHANGE_OVER_MS / periodMs);
  const changesOf = (samples: readonly Sample[]): Sample[] => {
    const known = new Map(samples.map(({ at, forceN }) => [at, forceN]));
    return samples.flatMap(({ at, forceN }) => {
      const before = known.get(at - over);
      return before ? [{ at, forceN: minus(forceN, before) }] : [];
    });
  };
  const truths = ticks.flatMap(({ state: { t, trueWrench } }) =>
    trueWrench ? [{ at: Math.round(t / periodMs), forceN: trueWrench }] : [],
  );
  const large = changesOf(truths).filter(({ forceN }) => dot(forceN, forceN) > LEAST_CHANGE_N ** 2);
  const trueChanges = new Map(large.map(({ at, forceN }) => [at, forceN]));
  const changes = changesOf(liveSamples(ticks, periodMs));
  const fits = Array.from({ length: 1 + Math.floor(MAX_LAG_MS / periodMs) }, (_, lag) => {
    const fit = fitAt(changes, trueChanges, lag);
    return fit ? [{ ...fit, lagMs: lag * periodMs }] : [];
  }).flat();
  return fits.reduce<(typeof fits)[number] | null>(
    (best, fit) => (fit.match > (best?.match ?? 0) ? fit : best),
    null,
  );
}
