import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { TransitionPacket } from "../../../../actors/packets.ts";
import type { ChartDrawing, DrawnEdge } from "../../../charts/drawing.ts";
import {
  ANY_STATE,
  ANY_STATE_TEXT,
  arrowOf,
  edgesLeaving,
  edgeTaken,
  graphOf,
  isWithin,
  nameOf,
  parentOf,
} from "./chart-graph.ts";
import { Diagram } from "./diagram.tsx";
import type { Graph } from "./graph.ts";
import type { EdgeLook } from "./place-labels.ts";
import type { NodeLook } from "./shapes.tsx";
import { NO_EVENT_TEXT, Trigger } from "./trigger.tsx";

const LABEL_CHARACTERS = 24;
const MOST_LABELLED_EDGES = 4;

/** Breaks between words, but never parts a `not` from its fact. */
const wrap = (text: string): string[] =>
  text.match(new RegExp(`\\S.{0,${LABEL_CHARACTERS - 1}}(?<!\\bnot)(?=\\s|$)|(not )?\\S+`, "g")) ?? [];

/** An arrow that leaves its group may end out of sight, so it names its target. */
function labelOf(merged: readonly DrawnEdge[]): string[] {
  const [{ from, to }] = merged;
  const events = new Set(merged.map(({ event }) => event || NO_EVENT_TEXT));
  return parentOf(from) === parentOf(to) ? [...events] : [...events, `→ ${nameOf(to)}`];
}

function edgeLooksOf(
  chart: ChartDrawing,
  leaving: DrawnEdge[],
  last: TransitionPacket | null,
): Map<string, EdgeLook> {
  const looks = new Map<string, EdgeLook>();
  const taken = last && edgeTaken(chart, last);
  if (taken) {
    const label = [last.event, ...wrap(last.guard ? `[${last.guard}]` : "")];
    looks.set(arrowOf(taken), { tone: "taken", label });
  }
  const arrows = new Set(leaving.map(arrowOf));
  for (const arrow of arrows) {
    const merged = leaving.filter((edge) => arrowOf(edge) === arrow);
    const label = arrows.size > MOST_LABELLED_EDGES ? [] : labelOf(merged);
    if (!looks.has(arrow)) looks.set(arrow, { tone: "open", label });
  }
  return looks;
}

function WaysOut({ edges }: { edges: readonly DrawnEdge[] }): JSX.Element {
  return (
    <ul class="graph-ways" aria-label="Ways out">
      {edges.map((edge, index) => (
        <li key={index}>
          <b>→ {edge.to}</b> <Trigger event={edge.event} guard={edge.guard} />
        </li>
      ))}
    </ul>
  );
}

function LastInFull({ last }: { last: TransitionPacket }): JSX.Element {
  return (
    <p>
      <span class="graph-muted">Last transition</span> <b>{`${last.fromPath} → ${last.toPath}`}</b>
      <br />
      <Trigger event={last.event} guard={last.guard} reasons={last.reasons} />
    </p>
  );
}

/** The keyboard's way to what a click on a state does. */
function StateChooser(props: { graph: Graph; chosen: string; choose(id: string): void }): JSX.Element {
  const states = props.graph.nodes.filter(({ shape }) => shape !== "start");
  return (
    <select
      aria-label="State to describe"
      value={props.chosen}
      onChange={({ currentTarget }) => props.choose(currentTarget.value)}
    >
      <option value="">● Active state</option>
      {states.map(({ id }) => (
        <option key={id} value={id}>
          {id === ANY_STATE ? ANY_STATE_TEXT : id}
        </option>
      ))}
    </select>
  );
}

interface ChartViewProps {
  readonly chart: ChartDrawing;
  /** Empty while the state is not known. */
  readonly path: string;
  readonly last: TransitionPacket | null;
}

/** One chart, and the ways out of its active state or of the state that the user chose. */
export function ChartView({ chart, path, last }: ChartViewProps): JSX.Element {
  const [chosen, setChosen] = useState("");
  const shown = chosen || path;
  const graph = useMemo(() => graphOf(chart), [chart]);
  const leaving = useMemo(
    () => (shown === ANY_STATE ? chart.edges.filter(({ from }) => from === "") : edgesLeaving(chart, shown)),
    [chart, shown],
  );
  const edgeLooks = useMemo(() => edgeLooksOf(chart, leaving, last), [chart, leaving, JSON.stringify(last)]);
  const describe = (id: string): string =>
    chart.states.find((state) => state.path === id)?.description ??
    "Open in every state that does not handle the event itself.";
  const lookOf = (id: string): NodeLook => {
    const isActive = isWithin(path, id);
    const name = id === ANY_STATE ? ANY_STATE_TEXT : nameOf(id);
    return {
      lines: [id === path ? `● ${name}` : name],
      description: describe(id),
      tone: isActive ? "active" : "plain",
      isChosen: id === chosen,
    };
  };
  return (
    <>
      <Diagram
        graph={graph}
        summary={`The ${chart.name} chart, in ${path || "a state that is not yet known"}`}
        lookOf={lookOf}
        edgeLooks={edgeLooks}
        follows={shown}
        onChoose={(id) => setChosen(id === chosen || id === path ? "" : id)}
      />
      <div class="graph-words">
        <div class="graph-details">
          {last && <LastInFull last={last} />}
          <p class="graph-muted">{chart.description}</p>
        </div>
        <div class="graph-details">
          <p>
            <StateChooser graph={graph} chosen={chosen} choose={setChosen} /> {shown && describe(shown)}
          </p>
          <WaysOut edges={leaving} />
        </div>
      </div>
    </>
  );
}
