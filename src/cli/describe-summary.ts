import { dirname, relative } from "node:path";
import { REASONS, type Summary } from "../index.ts";
import { seconds, table } from "./output.ts";

const HEADLINES: Record<Summary["outcome"], string> = {
  succeeded: "succeeded",
  running: "was still running",
  held: "ended in a hold",
  failed: "failed",
  estop: "ended in an emergency stop",
};

function cardRows({ figures }: Summary): string[][] {
  const rows = figures.cards.map(({ card, timeMs, proposals, verdicts, actionAgeMs, projectionDistance }) => [
    card ?? "",
    seconds(timeMs),
    proposals > 0 ? `${proposals - verdicts.rejected - verdicts.ignored} of ${proposals}` : "",
    actionAgeMs ? `${Math.round(actionAgeMs.max)} ms` : "",
    actionAgeMs && projectionDistance ? projectionDistance.max.toFixed(4) : "",
  ]);
  return [
    ["card", "time", "chunks used", "oldest action", "largest projection"],
    ...rows.filter(([card]) => card),
  ];
}

/** As the user would type it from here. */
export function shortPath(path: string): string {
  const near = relative(process.cwd(), path);
  return near.startsWith("..") ? path : near || ".";
}

export function describeSummary(summary: Summary): string {
  const { outcome, cause, truth, reasons, record, figures, latenessMs } = summary;
  const millimetres = (metres: number): string => `${(1000 * metres).toFixed(2)} mm`;
  const counts = Object.entries(reasons).map(([code, count]) => `${code} ×${count}`);
  const facts = [
    cause && ["Cause", `${cause.code} at ${seconds(cause.t)}. ${cause.message}`],
    cause && ["Advice", REASONS[cause.code].advice],
    truth && [
      "Simulator",
      `${truth.inserted ? "inserted" : "not inserted"}: ${millimetres(truth.depthM)} deep, ${millimetres(truth.maxPenetrationM)} of penetration at most`,
    ],
    ["Policy", summary.policy],
    ["Reasons", counts.join(", ") || "none"],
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
  ].filter((row) => Array.isArray(row));
  const headline = `${summary.cell} ${cause?.code === "INTERRUPTED" ? "was stopped" : HEADLINES[outcome]} after ${seconds(figures.timeMs)} (seed ${summary.seed}, ${summary.clock} clock).`;
  const cards = figures.cards.some(({ card }) => card) ? [table(cardRows(summary))] : [];
  return [headline, ...cards, table(facts, "")].join("\n\n");
}
