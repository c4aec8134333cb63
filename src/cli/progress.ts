import type { ProgressStreams, TransitionPacket } from "../index.ts";
import { describeVerdict } from "./describe-summary.ts";
import { isLateCode, isLateReply } from "./late-replies.ts";
import { seconds, tell } from "./output.ts";

/** A reason that keeps coming is shown this often, and then only counted. */
const SHOWN_EACH = 3;

function describe({ machine, from, to, toPath }: TransitionPacket): string | null {
  if (machine === "task") return toPath.replace(".", ": ");
  if (machine === "fallback")
    return toPath.endsWith("awaitingPerson") ? `${to}, until a person resumes` : from === to ? null : to;
  return ["contact", "safety", "human"].includes(machine) ? to : null;
}

export const progressLine = (t: number, who: string, what: string): string =>
  `${seconds(t).padStart(10)}  ${who.padEnd(11)} ${what}`;

/** Shows each change of state and each reason as it happens. */
export function showProgress(
  streams: ProgressStreams,
  line = (t: number, who: string, what: string): void => tell(progressLine(t, who, what)),
): void {
  const shown = new Map<string, number>();
  streams.transitions$.subscribe((transition) => {
    const text = describe(transition);
    if (text) line(transition.t, transition.machine, text);
  });
  streams.episodes$.subscribe((episode) =>
    line(episode.t, `episode ${episode.number}`, describeVerdict(episode)),
  );
  const isFresh = (code: string): boolean => {
    const times = (shown.get(code) ?? 0) + 1;
    shown.set(code, times);
    return times <= SHOWN_EACH;
  };
  // A chunk's verdict comes just before its reasons.
  let lateInCycle = -1;
  streams.chunks$.subscribe(({ t, cycle, chunkId, reasons }) => {
    lateInCycle = isLateReply(reasons) ? cycle : -1;
    if (lateInCycle === cycle && isFresh("late"))
      line(t, "proposer", `dropped ${chunkId}, a reply to an earlier card or lease`);
  });
  streams.reasons$.subscribe(({ t, cycle, source, code, message, response }) => {
    if (!response && cycle === lateInCycle && isLateCode(code)) return;
    if (isFresh(code) || response) line(t, source, `${code}: ${message}`);
  });
}
