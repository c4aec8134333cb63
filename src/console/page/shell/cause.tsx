import type { Cause, RunStatus } from "../../protocol.ts";
import { seconds } from "../format.ts";
import type { PanelProps } from "../view.ts";
import { MomentLink } from "./moment-link.tsx";

function CauseLink({ cause, setCursor }: { cause: Cause; setCursor(ms: number): void }) {
  return (
    <MomentLink t={cause.t} title={cause.what} setCursor={setCursor}>
      <code>{cause.code}</code> at {seconds(cause.t)}
      {cause.card !== null && `, in ${cause.card}`}
    </MomentLink>
  );
}

function Headlined({ text }: { text: string }) {
  const [first, ...rest] = text.split(/(?<=\.) /);
  return (
    <p>
      <strong class="cause-what">{first}</strong> {rest.join(" ")}
    </p>
  );
}

function withoutCause({ state, readShare, outcome }: RunStatus): string {
  if (readShare < 1) return "No stop found so far.";
  if (state === "live") return "No stop is in force.";
  if (state === "cut") return "No stop was in force where the record ends.";
  return outcome === "succeeded" ? "The task succeeded." : "No stop was in force at the end.";
}

export function CauseBanner({ info, status, setCursor }: PanelProps) {
  const { cause, recovered } = status;
  return (
    <section class={cause ? "cause stopped" : "cause"} aria-label="First cause" aria-live="polite">
      {cause ? (
        <div class="cause-parts">
          <div>
            <h2>
              <span class="cause-title">✕ First cause</span> <CauseLink cause={cause} setCursor={setCursor} />
            </h2>
            <Headlined text={cause.what} />
          </div>
          <div>
            <h2>What Reins did</h2>
            <p>{cause.response}</p>
          </div>
          <div>
            <h2>What to change</h2>
            <p>{cause.advice}</p>
          </div>
        </div>
      ) : (
        <p>
          <strong>{withoutCause(status)}</strong> <span class="muted">{info.story?.description}</span>
        </p>
      )}
      {recovered.length > 0 && (
        <p class="recovered">
          <span class="muted">↺ Recovered from</span>
          {recovered.map((stop) => (
            <CauseLink key={stop.code} cause={stop} setCursor={setCursor} />
          ))}
        </p>
      )}
    </section>
  );
}
