import type { Bin, Rate } from "../statistics.ts";
import { type Html, html } from "./html.ts";

const WIDTH = 200;

export function describeRate({ rate, low, high }: Rate): string {
  const percent = (share: number): number => Number((100 * share).toPrecision(3));
  return `${percent(rate)}% (${percent(low)} to ${percent(high)})`;
}

/** A dot on its interval, on a scale from 0 to 100%. */
export function intervalPlot(rate: Rate): Html {
  const x = (share: number): string => (5 + share * (WIDTH - 10)).toFixed(1);
  return html`<svg width="${WIDTH}" height="14" role="img"><title>${describeRate(rate)}</title>
<path class="axis" d="M${x(0)} 2v10m0-5H${x(1)}m0-5v10M${x(0.5)} 4v6"/>
<path class="interval" d="M${x(rate.low)} 7H${x(rate.high)}"/><circle cx="${x(rate.rate)}" cy="7" r="3.5"/></svg>`;
}

export function outcomePlot(outcomes: Readonly<Record<string, Rate>>): Html {
  let right = 0;
  const parts = Object.entries(outcomes).map(([name, share]) => {
    const [x, width] = [right.toFixed(1), (share.rate * WIDTH).toFixed(1)];
    right += share.rate * WIDTH;
    return html`<rect class="${name}" x="${x}" width="${width}" height="14"><title>${name}: ${describeRate(share)}</title></rect>`;
  });
  return html`<svg width="${WIDTH}" height="14" role="img">${parts}</svg>`;
}

export function swatch(outcome: string): Html {
  return html`<svg width="12" height="12"><rect class="${outcome}" width="12" height="12"/></svg> ${outcome}`;
}

export function histogramPlot(title: string, bins: readonly Bin[]): Html {
  const most = Math.max(...bins.map(({ count }) => count));
  const [step, end] = [360 / bins.length, bins.at(-1)?.to ?? 0];
  const bars = bins.map(({ from, to, count }, bin) => {
    const height = Math.ceil((100 * count) / most);
    return html`<rect x="${(45 + bin * step).toFixed(1)}" y="${110 - height}" width="${(step - 1).toFixed(1)}" height="${height}"><title>${from} to ${to}: ${count} runs</title></rect>`;
  });
  const ticks = [0, 0.5, 1].map(
    (share) =>
      html`<text x="${45 + 360 * share}" y="126" text-anchor="middle">${Number((end * share).toPrecision(3))}</text>`,
  );
  return html`<figure><figcaption>${title}</figcaption><svg width="430" height="132" role="img">${bars}${ticks}
<path class="axis" d="M44 10V110H405"/><text x="40" y="18" text-anchor="end">${most}</text>
<text x="40" y="110" text-anchor="end">runs</text></svg></figure>`;
}
