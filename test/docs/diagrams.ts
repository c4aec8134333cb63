import type { ChartDrawing, DrawnEdge } from "../../src/charts/drawing.ts";

const idOf = (path: string) => path.replace(/\W/g, "_");
const parentOf = (path: string) => path.split(".").slice(0, -1).join(".");
const labelOf = ({ event, guard }: DrawnEdge) => `${event || "always"}${guard ? ` [${guard}]` : ""}`;

function boxes(chart: ChartDrawing, parent = ""): string[] {
  return chart.states
    .filter(({ path }) => parentOf(path) === parent)
    .flatMap(({ path, isInitial }) => {
      const name = `${isInitial ? "● " : ""}${path.split(".").at(-1)}`;
      const inner = boxes(chart, path);
      return inner.length > 0
        ? [`subgraph ${idOf(path)} ["${name}"]`, ...inner, "end"]
        : `${idOf(path)}("${name}")`;
    })
    .map((line) => `  ${line}`);
}

/** One arrow for each pair of states. A state's own way into one of its children starts at a hexagon. */
function arrows({ edges }: ChartDrawing): string[] {
  const labels = new Map<string, Set<string>>();
  for (const edge of edges) {
    const pair = `${sourceOf(edge)} ${idOf(edge.to)}`;
    labels.set(pair, (labels.get(pair) ?? new Set()).add(labelOf(edge)));
  }
  return [...labels].map(([pair, said]) => `  ${pair.replace(" ", ` -->|"${[...said].join("<br>")}"| `)}`);
}

const goesInward = ({ from, to }: DrawnEdge) => from === "" || to.startsWith(`${from}.`);
const sourceOf = (edge: DrawnEdge) => (goesInward(edge) ? `any_${idOf(edge.from)}` : idOf(edge.from));

function anyStates({ edges }: ChartDrawing): string[] {
  const inward = edges.filter(goesInward);
  return [...new Set(inward.map((edge) => `  ${sourceOf(edge)}{{"any ${edge.from || "state"}"}}`))];
}

/** A flowchart, since Mermaid's state diagrams cannot join the children of different states. */
export function sectionOf(chart: ChartDrawing): string {
  const rows = chart.states.map(({ path, description }) => `| \`${path}\` | ${description} |`);
  return [
    `### ${chart.name}\n\n${chart.description}\n`,
    "```mermaid\nflowchart TD",
    ...boxes(chart),
    ...anyStates(chart),
    ...arrows(chart),
    "```\n\n| State | Meaning |\n|---|---|",
    ...rows,
  ].join("\n");
}
