import { dirname, relative } from "node:path";
import { REASONS, type Summary, tupleName } from "../index.ts";
import { isLateCode } from "./late-replies.ts";
import { quoted, seconds, table } from "./output.ts";

const HEADLINES: Record<Summary["outcome"], string> = {
  succeeded: "succeeded",
  running: "was still running",
  held: "ended in a hold",
  failed: "failed",
  recover_required: "needs a person to recover it",
  estop: "ended in an emergency stop",
};

type Contact = NonNullable<Summary["figures"]["cards"][number]["contact"]>;

/** A run can succeed while its energy account is in trouble, and no reason code says so. */
function describeContact({ peakForceN, energy }: Contact): string {
  return `${peakForceN.toFixed(1)} N${energy === "PASSIVE" ? "" : `, energy ${energy}`}`;
}

function describeTruth(truth: NonNullable<Summary["truth"]>): string {
  if (truth.delivered !== undefined)
    return truth.delivered ? "delivered" : `not delivered: the part is ${truth.part}`;
  const millimetres = (metres: number): string => `${(1000 * metres).toFixed(2)} mm`;
  return `${truth.inserted ? "inserted" : "not inserted"}: ${millimetres(truth.depthM)} deep, ${millimetres(truth.maxPenetrationM)} of penetration at most${truth.hole === "open" ? "" : `. The hole was ${truth.hole}`}`;
}

function cardRows({ figures }: Summary): string[][] {
  const hasContact = figures.cards.some(({ contact }) => contact);
  const rows = figures.cards.map(
    ({ card, timeMs, contact, proposals, verdicts, actionAgeMs, projectionDistance }) => [
      card ?? "",
      seconds(timeMs),
      proposals > 0 ? `${proposals - verdicts.rejected - verdicts.ignored} of ${proposals}` : "",
      actionAgeMs ? `${Math.round(actionAgeMs.max)} ms` : "",
      actionAgeMs && projectionDistance ? `${projectionDistance.max.toFixed(4)} rad` : "",
      contact ? describeContact(contact) : "",
    ],
  );
  return [
    [
      "card",
      "time",
      "chunks used",
      "oldest action",
      "moved off the policy by",
      hasContact ? "peak force" : "",
    ],
    ...rows.filter(([card]) => card),
  ];
}

const EPISODES_SHOWN = 50;

type Episodes = NonNullable<Summary["episodes"]>;

export function describeVerdict({
  verdict,
  decidedBy,
  reason,
}: Omit<Episodes["list"][number], "truth">): string {
  const why = decidedBy ?? reason;
  return why ? `${verdict} (${why})` : verdict;
}

function episodeRows({ list }: Episodes): string[][] {
  const rows = list
    .slice(0, EPISODES_SHOWN)
    .map((one) => [
      String(one.number),
      describeVerdict(one),
      seconds(one.timeMs),
      JSON.stringify(one.prompt),
    ]);
  return [["episode", "verdict", "time", "prompt"], ...rows];
}

function describeRate({ planned, run, counts, successRate }: Episodes): string {
  const verdicts = Object.entries(counts).map(([verdict, count]) => `${count} ${verdict}`);
  if (run > 0 && counts.unknown === run) {
    return `${run} of ${planned} run, with no verdicts. Press s or f in a --realtime run, or give the skill a \`success\` guard.`;
  }
  const rate = successRate === null ? "" : `. Success rate ${Number((100 * successRate).toFixed(1))}%`;
  return `${run} of ${planned} run: ${verdicts.join(", ")}${rate}`;
}

function describeEnd({ outcome, cause, episodes }: Summary): string {
  if (cause?.code === "INTERRUPTED") return "was stopped";
  return outcome === "running" && episodes && episodes.run === episodes.planned
    ? "ended its episodes"
    : HEADLINES[outcome];
}

/** As the user would type it from here. */
export function shortPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") ? path : near || ".";
}

export function describeSummary(summary: Summary): string {
  const { episodes, cause, truth, reasons, record, figures, latenessMs } = summary;
  // After a fault every code is shown, since it may be part of the story.
  const late = cause ? 0 : (reasons.OLD_QUEUE_EPOCH ?? 0);
  const counts = Object.entries(reasons)
    .filter(([code, count]) => !isLateCode(code) || count > late)
    .map(([code, count]) => `${code} ×${count}`);
  const facts = [
    cause && ["Cause", `${cause.code} at ${seconds(cause.t)}. ${cause.message}`],
    cause && ["Advice", REASONS[cause.code].advice],
    episodes && ["Episodes", describeRate(episodes)],
    truth && ["Simulator", describeTruth(truth)],
    summary.executor && ["Robot", `${summary.executor.device}, at ${summary.executor.url}`],
    summary.executor?.unchecked.length && ["Not checked", summary.executor.unchecked.join(" ")],
    summary.trial?.refusal && ["Receive-only", summary.trial.refusal],
    ["Policy", summary.policy],
    summary.tuple && ["Tuple", `${tupleName(summary.tuple)}, ${summary.tuple.proof}`],
    ["Reasons", counts.join(", ") || "none"],
    late > 0 && [
      "Dropped",
      `${late} ${late === 1 ? "reply" : "replies"} to an earlier card or lease, which is ordinary`,
    ],
    summary.idleFaults.length > 0 && [
      "Not injected",
      `${summary.idleFaults.join(", ")}: never came into play`,
    ],
    ["Commands", `${figures.ticks} at ${summary.rateHz} Hz, hash ${summary.commandHash.slice(0, 16)}`],
    latenessMs && [
      "Lateness",
      `p50 ${latenessMs.p50} ms, p99 ${latenessMs.p99} ms, at most ${latenessMs.max} ms`,
    ],
    record !== null && ["Record", shortPath(record)],
    record !== null && cause?.response && ["Next", `reins explain ${shortPath(dirname(record))}`],
    summary.ledger?.mission?.status === "recover_required" && [
      "Next",
      `reins recover ${quoted(shortPath(summary.ledger.file))}`,
    ],
  ].filter((row) => Array.isArray(row));
  const headline = `${summary.cell} ${describeEnd(summary)} after ${seconds(figures.timeMs)} (seed ${summary.seed}, ${summary.clock} clock).`;
  const cards = figures.cards.some(({ card }) => card) ? [table(cardRows(summary))] : [];
  const verdicts = episodes?.run ? [table(episodeRows(episodes))] : [];
  return [headline, ...cards, ...verdicts, table(facts, "")].join("\n\n");
}
