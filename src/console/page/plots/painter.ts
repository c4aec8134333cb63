import UPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { type Surface, themeValue } from "../canvas.ts";
import type { Stroke } from "../stroke.tsx";
import type { TimeRange } from "../view.ts";
import type { Drawing } from "./drawing.ts";
import { BOUND, type Figure } from "./figures.ts";
import { plain } from "./readout.ts";

const MARK_PX = 4;
const MARGIN_PX = 7;
const LABEL_PX = 16;

/** A sample between two gaps makes no line, so it gets a dot. */
function loneSamples(plot: UPlot, series: number): number[] {
  const values = plot.data[series];
  return Array.from(values, (_, i) => i).filter(
    (i) => values[i] != null && values[i - 1] == null && values[i + 1] == null,
  );
}

function line({ colour, widthPx, dashPx }: Stroke): UPlot.Series {
  const stroke = themeValue(colour);
  return {
    stroke,
    width: widthPx,
    dash: dashPx.map((length) => length * devicePixelRatio),
    pxAlign: false,
    points: { show: false, filter: loneSamples, size: widthPx + 2, fill: stroke },
  };
}

const UNSEEN: UPlot.Series = { width: 0, pxAlign: false, points: { show: false } };

/** A solid trace is the two edges of its band. Two dashed edges would fill each other's gaps, so that is one line. */
function traceSeries(stroke: Stroke): UPlot.Series[] {
  return stroke.dashPx.length > 0 ? [line(stroke), UNSEEN, UNSEEN] : [UNSEEN, line(stroke), line(stroke)];
}

/** Leaves a strip clear of the data for the label of a bound. */
function paddedAxis(
  { axis: [low, high], above, below }: Drawing,
  heightPx: number,
): { min: number; max: number } {
  const [abovePx, belowPx] = [above, below].map((edge) => (edge ? LABEL_PX : MARGIN_PX));
  const perPx = (high - low) / (heightPx - abovePx - belowPx);
  return { min: low - belowPx * perPx, max: high + abovePx * perPx };
}

function valueAxis(): UPlot.Axis {
  return {
    size: () => Number.parseFloat(themeValue("gutter")),
    space: 18,
    gap: 6,
    font: `${themeValue("small")} ${themeValue("font")}`,
    stroke: themeValue("muted"),
    ticks: { show: false },
    grid: { stroke: themeValue("line"), width: 1 },
    // A label at the very edge would be cut in half.
    values: (plot, ticks) =>
      ticks.map((tick) =>
        Math.abs(plot.valToPos(tick, "y") - plot.height / 2) > plot.height / 2 - 5 ? "" : plain(tick),
      ),
  };
}

/** A wash over each breach, and a row of arrowheads above it. */
function markBreaches(plot: UPlot, breachesMs: readonly number[]): void {
  const { ctx, bbox } = plot;
  const size = MARK_PX * devicePixelRatio;
  const xs = breachesMs.map((ms) => plot.valToPos(ms, "x", true));
  const [wash, heads] = [new Path2D(), new Path2D()];
  let lastHead = Number.NEGATIVE_INFINITY;
  for (const x of xs.filter((at) => at >= bbox.left)) {
    wash.rect(x - size / 2, bbox.top, size, bbox.height);
    if (x - lastHead < 2.5 * size) continue;
    lastHead = x;
    heads.moveTo(x - size, bbox.top);
    heads.lineTo(x + size, bbox.top);
    heads.lineTo(x, bbox.top + 1.6 * size);
  }
  ctx.save();
  ctx.fillStyle = themeValue("bad");
  ctx.fill(heads);
  ctx.globalAlpha = 0.15;
  ctx.fill(wash);
  ctx.restore();
}

/** Paints one figure. It is made once for a theme, and after that only given new numbers. */
export class Painter {
  private readonly plot: UPlot;
  private breachesMs: readonly number[] = [];

  constructor(element: HTMLElement, { traces }: Figure) {
    const options: UPlot.Options = {
      width: element.clientWidth,
      height: element.clientHeight,
      padding: [0, 0, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false, auto: false }, y: { auto: false } },
      axes: [{ show: false }, valueAxis()],
      series: [{}, ...traces.flatMap(({ stroke }) => traceSeries(stroke)), line(BOUND), line(BOUND)],
      bands: traces.map(({ stroke }, i) => ({
        series: [3 * i + 3, 3 * i + 2],
        fill: `color-mix(in srgb, ${themeValue(stroke.colour)} 30%, transparent)`,
      })),
      hooks: { draw: [(plot) => markBreaches(plot, this.breachesMs)] },
    };
    this.plot = new UPlot(options, undefined, element);
  }

  paint(drawing: Drawing, { fromMs, toMs }: TimeRange, { width, height }: Surface): void {
    const { plot } = this;
    this.breachesMs = drawing.breachesMs;
    plot.batch(() => {
      if (plot.width !== width || plot.height !== height) plot.setSize({ width, height });
      plot.setData(drawing.columns, false);
      plot.setScale("x", { min: fromMs, max: toMs });
      plot.setScale("y", paddedAxis(drawing, height));
    });
  }

  close(): void {
    this.plot.destroy();
  }
}
