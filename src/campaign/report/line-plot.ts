import { type Html, html } from "./html.ts";

interface Series {
  readonly name: string;
  readonly x: readonly number[];
  readonly y: readonly number[];
}

export interface LinePlot {
  readonly title: string;
  readonly xLabel: string;
  readonly series: readonly Series[];
  /** Drawn as a dashed line, with a label. */
  readonly limit?: number;
  /** Each point is a run, and gets a dot. */
  readonly dots?: boolean;
  /** The points have no order, as seeds have none, so no line joins their dots. */
  readonly unjoined?: boolean;
}

const [LEFT, TOP, WIDTH, HEIGHT] = [45, 10, 380, 130];
const COLOURS = 6;
const label = (value: number): number => Number(value.toPrecision(Math.abs(value) < 1000 ? 3 : 10));

/** Values from 0 up. */
export function linePlot({ title, xLabel, series, limit, dots, unjoined }: LinePlot): Html {
  const xs = series.flatMap(({ x }) => x);
  if (xs.length === 0) return html``;
  const [first, last] = [Math.min(...xs), Math.max(...xs)];
  const most = Math.max(limit ?? 0, ...series.flatMap(({ y }) => y)) || 1;
  const across = (x: number): string => (LEFT + (WIDTH * (x - first)) / (last - first || 1)).toFixed(1);
  const down = (y: number): string => (TOP + HEIGHT * (1 - y / most)).toFixed(1);
  const lines = series.map(({ x, y }, index) => {
    const points = x.map((at, point) => [across(at), down(y[point])]);
    const marks = dots
      ? points.map(([cx, cy]) => html`<circle class="dot" cx="${cx}" cy="${cy}" r="2"/>`)
      : [];
    const line = unjoined ? [] : html`<polyline class="curve" points="${points.join(" ")}"/>`;
    return html`<g class="s${index % COLOURS}">${line}${marks}</g>`;
  });
  const legend = series.map(
    ({ name }, index) => html` <span class="s${index % COLOURS}">${unjoined ? "•" : "—"} ${name}</span>`,
  );
  const bound =
    limit === undefined
      ? []
      : html`<path class="limit" d="M${LEFT} ${down(limit)}h${WIDTH}"/><text x="${LEFT + WIDTH}" y="${Number(down(limit)) + 12}" text-anchor="end">limit ${label(limit)}</text>`;
  const [bottom, below] = [TOP + HEIGHT, TOP + HEIGHT + 16];
  return html`<figure><figcaption>${title}<br><small>${legend}</small></figcaption><svg width="450" height="${below + 6}" role="img">
<path class="axis" d="M${LEFT} ${TOP}V${bottom}h${WIDTH}"/>${bound}${lines}
<text x="${LEFT - 5}" y="${TOP + 8}" text-anchor="end">${label(most)}</text><text x="${LEFT - 5}" y="${bottom}" text-anchor="end">0</text>
<text x="${LEFT}" y="${below}">${label(first)}</text><text x="${LEFT + WIDTH / 2}" y="${below}" text-anchor="middle">${xLabel}</text>
<text x="${LEFT + WIDTH}" y="${below}" text-anchor="end">${label(last)}</text></svg></figure>`;
}
