import type { Verdict } from "../../actors/basin/map.ts";
import { type Html, html } from "../campaign/report/html.ts";
import type { BasinSlice, BasinSurvey, StationBasin } from "./survey.ts";

const PANEL = 136;
const GAP = 14;
const COLUMNS = 6;
const LEFT = 76;
const RIGHT = 24;
const WIDTH = LEFT + COLUMNS * (PANEL + GAP) - GAP + RIGHT;
const HEADER = 116;
const STATION_HEADER = 34;
const ROW = PANEL + 64;
const INK = "#1c2530";
const MUTED = "#55606c";

/** Each cause has a texture of its own, so the picture reads without colour. */
const LOOKS: Record<Verdict, { label: string; ground: string; ink: string; marks: string }> = {
  inside: { label: "inside the basin", ground: "#14705c", ink: "none", marks: "" },
  view: {
    label: "target out of view",
    ground: "#f1f3f5",
    ink: "#9aa4af",
    marks: "M-1 1l2-2M0 6l6-6M5 7l2-2",
  },
  reach: { label: "out of reach", ground: "#e3effb", ink: "#3d7cc0", marks: "M3 2.4v1.2M2.4 3h1.2" },
  pan: { label: "past the pan limit", ground: "#fdf1d8", ink: "#cf9422", marks: "M3 0v6" },
  collision: { label: "collision", ground: "#fbe3df", ink: "#c0432e", marks: "M0 0l6 6M0 6l6-6" },
};
const VERDICTS = Object.keys(LOOKS) as Verdict[];

const short = (value: number): number => Number(value.toFixed(3));
const signed = (value: number): string =>
  value === 0 ? "0" : `${value > 0 ? "+" : "−"}${Math.abs(short(value))}`;

function pattern(verdict: Verdict): Html {
  const { ground, ink, marks } = LOOKS[verdict];
  return html`<pattern id="${verdict}" width="6" height="6" patternUnits="userSpaceOnUse"><rect width="6" height="6" fill="${ground}"/><path d="${marks}" stroke="${ink}"/></pattern>`;
}

function toleranceRing(x: number, y: number, radius: number): Html {
  const circle = html`cx="${x}" cy="${y}" r="${short(radius)}" fill="none"`;
  return html`<circle ${circle} stroke="#fff" stroke-width="3"/><circle ${circle} stroke="${INK}" stroke-width="1.5" stroke-dasharray="5 3"/>`;
}

function legend({ navigation }: BasinSurvey): Html {
  const keys = VERDICTS.map((verdict, index) => {
    const x = 24 + 160 * index;
    return html`<rect x="${x}" y="66" width="18" height="18" fill="url(#${verdict})" stroke="${MUTED}" stroke-width="0.5"/><text x="${x + 25}" y="80">${LOOKS[verdict].label}</text>`;
  });
  return html`${keys}${toleranceRing(33, 101, 8)}<text x="49" y="106">navigation's tolerance: ${navigation.toleranceM} m, up to ±${navigation.toleranceRad} rad</text>`;
}

/** Seen from above, with ahead up and left to the left. Neighbours in a row are drawn as one. */
function area({ cells }: BasinSlice, verdict: Verdict): Html {
  const size = PANEL / cells.length;
  const runs = cells.flatMap((row, i) =>
    row.flatMap((one, j) => {
      if (one !== verdict || row[j - 1] === verdict) return [];
      const end = row.findIndex((next, at) => at > j && next !== verdict);
      const width = short(size * ((end < 0 ? row.length : end) - j));
      return `M${short(PANEL - size * j)} ${short(PANEL - size * i)}h-${width}v-${short(size)}h${width}z`;
    }),
  );
  return runs.length > 0 ? html`<path d="${runs.join("")}" fill="url(#${verdict})"/>` : html``;
}

function panel(survey: BasinSurvey, slice: BasinSlice, index: number): Html {
  const { toleranceM, toleranceRad } = survey.navigation;
  const middle = PANEL / 2;
  const radius = (PANEL * toleranceM) / (survey.dxM.length * survey.grid.stepM);
  const ticks = [1, 0, -1].map((side) => ({
    at: short(middle - side * radius),
    label: signed(side * toleranceM),
  }));
  const isFirst = index % COLUMNS === 0;
  const [x, y] = [
    LEFT + (index % COLUMNS) * (PANEL + GAP),
    STATION_HEADER + 20 + Math.floor(index / COLUMNS) * ROW,
  ];
  const scales = ticks.map(
    ({ at, label }) =>
      html`<path d="M0 ${at}h-4M${at} ${PANEL}v4" stroke="${MUTED}"/><text x="-7" y="${at + 4}" text-anchor="end">${label}</text><text x="${at}" y="${PANEL + 15}">${label}</text>`,
  );
  const axes = html`<g font-size="11" fill="${MUTED}">${scales}<text transform="translate(-44 ${middle}) rotate(-90)">dx, ahead (m)</text><text x="${middle}" y="${PANEL + 28}">dy, to the left (m)</text></g>`;
  return html`<g transform="translate(${x} ${y})" text-anchor="middle"><text x="${middle}" y="-6">dyaw ${signed(slice.dyawRad)} rad</text>${VERDICTS.map((verdict) => area(slice, verdict))}<rect width="${PANEL}" height="${PANEL}" fill="none" stroke="${MUTED}" stroke-width="0.5"/>${Math.abs(slice.dyawRad) <= toleranceRad ? toleranceRing(middle, middle, radius) : ""}<circle cx="${middle}" cy="${middle}" r="2.5" fill="#fff" stroke="${INK}"/>${isFirst ? axes : ""}</g>\n`;
}

export function describeBasin({ target, insideShare, holdsStation }: StationBasin): string {
  const share = `${Math.round(100 * insideShare)}% of navigation's tolerance is inside the basin for "${target}"`;
  return holdsStation ? share : `${share}, but the station's own pose is not`;
}

/** An SVG picture of each station's basin in slices of yaw, under navigation's tolerance. */
export function drawBasins(survey: BasinSurvey): string {
  const rows = Math.ceil((survey.stations[0]?.slices.length ?? 0) / COLUMNS);
  const stationHeight = STATION_HEADER + rows * ROW;
  const height = HEADER + survey.stations.length * stationHeight + 10;
  const stations = survey.stations.map(
    (one, index) =>
      html`<g transform="translate(0 ${HEADER + index * stationHeight})"><path d="M24 4H${WIDTH - RIGHT}" stroke="#d5dae0"/><text x="24" y="26"><tspan font-size="15" font-weight="bold">${one.station}</tspan><tspan dx="12" fill="${MUTED}">${describeBasin(one)}</tspan></text>\n${one.slices.map((slice, at) => panel(survey, slice, at))}</g>\n`,
  );
  const title = `Capture basins of ${survey.cell}`;
  return html`<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="${INK}">
<title>${title}</title>
<defs>${VERDICTS.map(pattern)}</defs>
<rect width="${WIDTH}" height="${height}" fill="#fff"/>
<text x="24" y="32" font-size="19" font-weight="bold">${title}</text>
<text x="24" y="52" fill="${MUTED}">Where the base may stand, seen from above, for each error of yaw. The white dot is the station. Cells are ${survey.grid.stepM} m and ${survey.grid.stepRad} rad.</text>
${legend(survey)}
${stations}</svg>
`.markup;
}
