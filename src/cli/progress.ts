import type { Streams, TransitionPacket } from "../index.ts";
import { describeVerdict } from "./describe-summary.ts";
import { seconds, tell } from "./output.ts";

/** A reason that keeps coming is shown this often, and then only counted. */
const SHOWN_EACH = 3;

function describe({ machine, from, to, toPath }: TransitionPacket): string | null {
  if (machine === "task") return toPath.replace(".", ": ");
  if (machine === "fallback")
    return toPath.endsWith("awaitingPerson") ? `${to}, until a person resumes` : from === to ? null : to;
  return ["contact", "safety", "human"].includes(machine) ? to : null;
}

/** Shows each change of state and each reason as it happens. */
export function showProgress(streams: Streams): void {
  const line = (t: number, who: string, what: string): void =>
    tell(`${seconds(t).padStart(10)}  ${who.padEnd(11)} ${what}`);
  const shown = new Map<string, number>();
  streams.transitions$.subscribe((transition) => {
    const text = describe(transition);
    if (text) line(transition.t, transition.machine, text);
  });
  streams.episodes$.subscribe((episode) =>
    line(episode.t, `episode ${episode.number}`, describeVerdict(episode)),
  );
  streams.reasons$.subscribe(({ t, source, code, message, response }) => {
    shown.set(code, (shown.get(code) ?? 0) + 1);
    if (response || (shown.get(code) ?? 0) <= SHOWN_EACH) line(t, source, `${code}: ${message}`);
  });
}
