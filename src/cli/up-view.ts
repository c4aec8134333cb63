import { basename, dirname } from "node:path";
import type { WriteStream } from "node:tty";
import type { BringUp, BringUpView, NodeView } from "../index.ts";
import { table } from "./output.ts";
import { progressLine, showProgress } from "./progress.ts";

const REDRAW_MS = 50;
const NO_WRAP = "\x1b[?7l";
const WRAP = "\x1b[?7h";
const INDENT = "    ";
const MAX_WAIT_LINES = 3;

/** A node's words can hold anything. Without control characters they cannot steer a terminal or forge a line. */
export const inert = (text: string): string => text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu, " ");

const stateWords = (state: string): string => state.toLowerCase().replaceAll("_", " ");
const headline = ({ state, why }: BringUpView): string =>
  `${stateWords(state)}${why ? `: ${inert(why)}` : ""}`;
const waitWords = ({ waitingFor }: NodeView): string =>
  waitingFor ? `waiting for ${inert(waitingFor)}` : "";

export interface View {
  /** Says a line without spoiling the view. */
  tell(line: string): void;
  /** Leaves the last picture standing. */
  close(): void;
}

/** A line for each change. A wait in which only numbers change is said once. */
function plainView(up: BringUp, out: WriteStream, startedMs: number): View {
  const tell = (line: string): void => void out.write(`${line}\n`);
  const line = (who: string, what: string): void =>
    tell(progressLine(performance.now() - startedMs, who, what));
  const said = new Map<string, string>();
  const nodes = up.nodes$.subscribe((node) => {
    const state = node.state === "WAITING" && node.waitingFor ? "" : stateWords(node.state);
    const words = [state, waitWords(node)].filter(Boolean).join(", ");
    const gist = `${node.lifecycleEpoch} ${words.replace(/[\d.]+/g, "")}`;
    const log = said.has(node.name) ? "" : ` (log: ${inert(node.log)})`;
    if (said.get(node.name) !== gist) line(node.name, words + log);
    said.set(node.name, gist);
  });
  let whySaid = "";
  const onState = ({ state, why }: BringUpView): void => {
    // Every step of a shutdown carries the ending's reason.
    line("bring-up", headline({ state, why: why === whySaid ? "" : why }));
    whySaid = why;
  };
  nodes.add(up.state$.subscribe(onState));
  return { tell, close: () => nodes.unsubscribe() };
}

function wrapped(text: string, width: number): string[] {
  const lines =
    text.match(new RegExp(`\\S.{0,${Math.max(width, 8) - 1}}(?=\\s|$)|\\S{1,${width}}`, "gu")) ?? [];
  const isCut = lines.length > MAX_WAIT_LINES;
  return isCut ? [...lines.slice(0, MAX_WAIT_LINES - 1), `${lines[MAX_WAIT_LINES - 1]}…`] : lines;
}

/** At most `height` lines. When not all fit, the nodes that have something to say come first. */
function nodeLines(all: readonly NodeView[], width: number, height: number): string[] {
  const rowOf = ({ name, role, state, restarts, log }: NodeView): string[] => [
    ...[name, role, stateWords(state), `${restarts}`, basename(log)],
  ];
  const [head, ...rows] = table([["node", "role", "state", "restarts", "log"], ...all.map(rowOf)]).split(
    "\n",
  );
  const blocks = all.map((node, at) => ({
    rank: node.waitingFor ? Number(node.state === "WAITING") : 2 * Number(node.state !== "FAILED"),
    lines: [rows[at], ...wrapped(waitWords(node), width - INDENT.length - 1).map((line) => INDENT + line)],
  }));
  const whole = [head, ...blocks.flatMap(({ lines }) => lines)];
  if (whole.length <= height) return whole;
  const shown = [head];
  const left = blocks.toSorted((a, b) => a.rank - b.rank);
  while (shown.length + left[0].lines.length < height) shown.push(...(left.shift()?.lines ?? []));
  return [...shown, `  and ${left.length} more`];
}

/** A table that is redrawn in place. It never outgrows the screen, since lines that scrolled off cannot be erased. */
function tableView(up: BringUp, out: WriteStream): View {
  const nodes = new Map<string, NodeView>();
  let title: string[] = [];
  let drawnLines = 0;
  let timer: NodeJS.Timeout | undefined;
  const draw = (above = ""): void => {
    clearTimeout(timer);
    timer = undefined;
    const [width, height] = [out.columns || 80, Math.max(out.rows || 24, 8) - 1];
    const head = title.flatMap((text) => wrapped(text, width - 1));
    const lines = [...head, ...nodeLines([...nodes.values()], width, height - head.length)];
    const erase = drawnLines > 0 ? `\r\x1b[${drawnLines}A\x1b[J` : "";
    out.write(`${erase}${above}${NO_WRAP}${lines.join("\n")}${WRAP}\n`);
    drawnLines = lines.length;
  };
  const drawSoon = (): void => {
    timer ??= setTimeout(draw, REDRAW_MS);
  };
  const subscription = up.nodes$.subscribe((node) => {
    // Above the table, where a long path may wrap.
    if (nodes.size === 0) draw(`The logs are in ${inert(dirname(node.log))}\n`);
    nodes.set(node.name, node);
    drawSoon();
  });
  const onState = (state: BringUpView): void => {
    title = [`Bring-up ${headline(state)}`];
    // What went wrong must outlast the next picture.
    if (state.state === "RECOVERING") draw(`${title[0]}\n`);
    else drawSoon();
  };
  subscription.add(up.state$.subscribe(onState));
  return {
    tell: (line) => draw(`${line}\n`),
    close() {
      subscription.unsubscribe();
      draw();
    },
  };
}

/** Shows a bring-up on standard error, so that standard output holds the result alone. */
export function showBringUp(up: BringUp, out: WriteStream = process.stderr): View {
  const startedMs = performance.now();
  const view = out.isTTY && process.env.TERM !== "dumb" ? tableView(up, out) : plainView(up, out, startedMs);
  // Each runtime's clock begins anew, so the lines take the bring-up's.
  showProgress(up.progress, (_, who, what) =>
    view.tell(inert(progressLine(performance.now() - startedMs, who, what))),
  );
  return view;
}
