import { brief } from "../../actors/numbers.ts";
import { entersState } from "../faults/spec.ts";
import type { Summary } from "../runtime/summary.ts";
import { isAchieved } from "../sim/simulator.ts";
import type { CheckedStory } from "./story.ts";
import type { Tick, Trace } from "./trace.ts";

type Expect = CheckedStory["expect"];
type Failures = Iterable<string>;

const list = (items: readonly unknown[]): string => `[${items.join(", ")}]`;

/** Nothing is expected of what a story leaves out. */
function* same(what: string, expected: unknown, found: unknown): Failures {
  if (expected !== undefined && expected !== found) yield `${what}: expected ${expected}, found ${found}.`;
}

function* judgeReasons(expect: Expect, { reasons }: Summary, trace: Trace): Failures {
  for (const code of expect.reasons) {
    if (!reasons[code]) yield `reasons: expected ${code}, found ${list(Object.keys(reasons))}.`;
  }
  for (const code of expect.without) if (reasons[code]) yield `without: ${code} appeared.`;
  for (const text of expect.messages) {
    if (!trace.messages.some((message) => message.includes(text))) yield `messages: none has "${text}".`;
  }
}

function* judgeOrder(expect: Expect, { ticks, transitions }: Trace): Failures {
  const leases = new Map(ticks.filter(({ lease }) => lease).map(({ lease, holder }) => [lease, holder]));
  yield* same("holders", expect.holders && list(expect.holders), list([...leases.values()]));
  for (const [chart, states] of Object.entries(expect.states)) {
    const own = transitions.filter(({ machine }) => machine === chart);
    const seen = own.reduce((count, one) => count + Number(entersState(one, states[count])), 0);
    if (seen === states.length) continue;
    yield `states.${chart}: expected ${list(states)}, found ${list(own.map(({ toPath }) => toPath))}.`;
  }
  for (const state of expect.never) {
    const entry = transitions.find((one) => entersState(one, state));
    if (entry) yield `never: ${entry.machine} entered ${state} at ${entry.t} ms.`;
  }
}

/** An id that comes twice is matched with its verdicts in order. */
function* judgeChunks(expect: Expect, { chunks, ticks }: Trace): Failures {
  const unmatched = [...chunks];
  for (const { chunkId, verdict, reasons, binding, bent, sent } of expect.chunks) {
    const index = unmatched.findIndex((chunk) => chunk.chunkId === chunkId);
    if (index < 0) {
      yield `${chunkId}: expected a verdict, found none.`;
      continue;
    }
    const [found] = unmatched.splice(index, 1);
    const wasSent = ticks.some((tick) => tick.chunkId === chunkId);
    yield* same(`${chunkId} verdict`, verdict, found.verdict);
    yield* same(`${chunkId} reasons`, list(reasons.toSorted()), list(found.reasons.toSorted()));
    yield* same(`${chunkId} binding`, binding, found.binding);
    yield* same(`${chunkId} bent`, bent, found.bentBy > 0);
    yield* same(`${chunkId} sent`, sent, wasSent);
  }
}

function* judgeSpan(span: Expect["spans"][number], what: string, trace: Trace): Failures {
  const fromMs = trace.timeOf(span);
  const toMs = span.forS === undefined ? trace.endedAtMs : fromMs + 1000 * span.forS;
  const ticks = trace.ticks.filter(({ t }) => t >= fromMs && t < toMs);
  function* throughout(expected: string | undefined, read: (tick: Tick) => string): Failures {
    const odd = ticks.find((tick) => read(tick) !== expected);
    if (odd) yield* same(`${what} at ${odd.t} ms`, expected, read(odd));
  }
  if (ticks.length === 0) yield `${what}: the run never got there.`;
  yield* throughout(span.holder, ({ holder }) => holder);
  yield* throughout(span.commands, ({ moved }) => (moved ? "moving" : "still"));
  if (span.binding && !ticks.some(({ binding }) => binding === span.binding)) {
    yield `${what}: no command was bound by ${span.binding}.`;
  }
}

function* judgeEnd({ endsAt, toolEndsIn }: Expect, { lastState }: Trace): Failures {
  const [q, tool] = [lastState?.q ?? [], lastState?.tool ?? []];
  if (endsAt && !endsAt.q.every((position, joint) => Math.abs(position - q[joint]) <= endsAt.within)) {
    yield `endsAt: expected ${list(endsAt.q)} within ${endsAt.within}, found ${list(q.map(brief))}.`;
  }
  if (!toolEndsIn) return;
  const { minM, maxM } = toolEndsIn;
  if (minM.every((least, axis) => least <= tool[axis] && tool[axis] <= maxM[axis])) return;
  yield `toolEndsIn: expected ${list(minM)} to ${list(maxM)}, found ${list(tool.map(brief))}.`;
}

/** One sentence for each expectation that the run did not meet. */
export function judge(expect: Expect, summary: Summary, trace: Trace): string[] {
  return [
    ...same("outcome", expect.outcome, summary.outcome),
    ...same("cause", expect.cause, summary.cause?.code ?? "none"),
    ...same("inserted", expect.inserted, summary.truth ? isAchieved(summary.truth) : "no hole"),
    ...same(
      "verdicts",
      expect.verdicts && list(expect.verdicts),
      list(summary.episodes?.list.map(({ verdict }) => verdict) ?? []),
    ),
    ...judgeReasons(expect, summary, trace),
    ...judgeOrder(expect, trace),
    ...judgeChunks(expect, trace),
    ...expect.spans.flatMap((span, index) => [...judgeSpan(span, `spans[${index}]`, trace)]),
    ...judgeEnd(expect, trace),
  ];
}
