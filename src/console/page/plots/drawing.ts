import type { Band, Stretch } from "../../protocol.ts";
import type { Figure } from "./figures.ts";

type Column = (number | null)[];

/** A bound, as it is stated at the plot's edge. */
export interface Edge {
  readonly value: number;
  /** Whether it lies too far off to be drawn. */
  readonly isFar: boolean;
}

/** A figure's numbers for one stretch. */
export interface Drawing {
  /** The times; then a line, its least and its most for each trace; then the upper and the lower bound. */
  readonly columns: [number[], ...Column[]];
  readonly axis: [number, number];
  readonly above: Edge | null;
  readonly below: Edge | null;
  /** The start of each bucket in which a trace is past a bound. */
  readonly breachesMs: readonly number[];
}

/** How far from the data a bound is still drawn, in heights of the data. */
const REACH = 1.5;

/** A command that rides its limit is no breach, though rounding may put it a hair past. */
const ROUNDING = 1e-5;

/** From each bucket, the end that is further from the last, so that the line reaches the tip of a spike. */
function lineThrough({ min, max }: Band): Column {
  let last = 0;
  return min.map((least, i) => {
    const most = max[i];
    if (least === null || most === null) return null;
    last = Math.abs(most - last) >= Math.abs(least - last) ? most : least;
    return last;
  });
}

function samples(columns: readonly (readonly (number | null)[])[]): number[] {
  return columns.flat().filter((value) => value !== null);
}

function exceeds(value: number | null, bound: number | null): boolean {
  return value !== null && bound !== null && value - bound > ROUNDING * Math.abs(bound);
}

function axisOf(
  figure: Figure,
  values: number[],
  uppers: number[],
  lowers: number[],
): Omit<Drawing, "columns" | "breachesMs"> {
  const shown = figure.floats ? values : [0, ...values];
  const [least, most] = [Math.min(...shown), Math.max(...shown)];
  // Noise below what a readout shows must not fill the plot.
  const height = Math.max(most - least, 10 ** (1 - figure.digits));
  const isNear = (bound: number): boolean =>
    bound <= most + REACH * height && bound >= least - REACH * height;
  const near = [...uppers, ...lowers].filter(isNear);
  const low = Math.min(figure.floats ? (least + most - height) / 2 : least, ...near);
  const high = Math.max(most, low + height, ...near);
  const [upper, lower] = [Math.min(...uppers), Math.max(...lowers)];
  // A bound that changes has its value in the caption.
  const statesUpper = uppers.length > 0 && (!figure.bound || upper > high);
  return {
    axis: [low, high],
    above: statesUpper ? { value: upper, isFar: upper > high } : null,
    below: lowers.length > 0 ? { value: lower, isFar: lower < low } : null,
  };
}

export function drawingOf(figure: Figure, { t, series }: Stretch): Drawing {
  const level = (value: number | null = null): Column => t.map(() => value);
  const bands = figure.traces.map((trace) => series[trace.series] ?? { min: level(), max: level() });
  const upper = [...((figure.bound && series[figure.bound]?.max) ?? level(figure.upper))];
  const lower = level(figure.lower);
  const values = samples(bands.flatMap(({ min, max }) => [min, max]));
  return {
    columns: [
      [...t],
      ...bands.flatMap((band) => [lineThrough(band), [...band.min], [...band.max]]),
      upper,
      lower,
    ],
    ...axisOf(figure, values, samples([upper]), samples([lower])),
    breachesMs: t.filter((_, i) =>
      bands.some(({ min, max }) => exceeds(max[i], upper[i]) || exceeds(lower[i], min[i])),
    ),
  };
}
