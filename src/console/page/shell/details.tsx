import type { Finding } from "../../../../machines/reasons.ts";
import type { ChunkBar, Moment } from "../../protocol.ts";
import { figure, seconds } from "../format.ts";
import type { PanelProps } from "../view.ts";
import { MomentLink } from "./moment-link.tsx";
import { VERDICT_GLYPHS } from "./verdicts.ts";

type Fact = readonly [name: string, value: string | null];

function Facts({ facts }: { facts: readonly Fact[] }) {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}

function Findings({ findings }: { findings: readonly (Finding & { response?: string | null })[] }) {
  return (
    <ul class="findings" aria-label="Reasons">
      {findings.map(({ code, message, subject, value, bound, response }) => (
        <li key={`${code} ${subject} ${message}`}>
          <code>{code}</code>{" "}
          <span class="muted">
            {[
              subject,
              typeof value === "number" && `value ${figure(value)}`,
              typeof bound === "number" && `bound ${figure(bound)}`,
            ]
              .filter(Boolean)
              .join(" · ")}
          </span>
          <p>{message}</p>
          {response && <p class="muted">Response: {response}</p>}
        </li>
      ))}
    </ul>
  );
}

function ChunkDetails({ chunk }: { chunk: ChunkBar }) {
  const { chunkId, verdict, observedMs, arrivedMs, inferenceMs, bentBy } = chunk;
  const notes = [
    `Observed at ${seconds(observedMs)}`,
    `arrived ${figure(arrivedMs - observedMs)} ms later`,
    inferenceMs !== null && `inference ${figure(inferenceMs)} ms`,
    bentBy > 0 && `bent by ${figure(bentBy)}`,
  ];
  return (
    <article aria-label={`Chunk ${chunkId}`}>
      <h3>
        <span class={`verdict ${verdict}`}>
          {VERDICT_GLYPHS[verdict]} {chunkId} {verdict}
        </span>{" "}
        {chunk.card !== null && <span class="muted">judged in {chunk.card}</span>}
      </h3>
      <p class="muted">{notes.filter(Boolean).join(", ")}</p>
      {chunk.findings.length > 0 && <Findings findings={chunk.findings} />}
    </article>
  );
}

const factsOf = (moment: Moment): Fact[] => [
  ["Holder", moment.holder],
  ["Epoch", String(moment.epoch)],
  ["Mode", moment.mode],
  ["Chunk", moment.chunkId],
  ["Card", moment.card],
  ["Bound by", moment.binding],
];

/** What is selected is whatever happened at the cursor, so a link to a moment shares the selection too. */
export function Details({ stretch, moment, cursorMs, setCursor }: PanelProps) {
  const chunks = stretch?.chunks.filter(({ verdictMs }) => verdictMs === cursorMs) ?? [];
  const told = new Set(chunks.flatMap(({ findings }) => findings.map(({ code }) => code)));
  const reasons = stretch?.reasons.filter(({ t, code }) => t === cursorMs && !told.has(code)) ?? [];
  const rejected = stretch?.chunks.findLast(({ verdict }) => verdict === "rejected");
  return (
    <section class="panel details" aria-label="At the cursor">
      <div class="panel-head">
        <h2>At the cursor</h2>
        <span class="muted">{seconds(cursorMs)}</span>
      </div>
      {moment && <Facts facts={factsOf(moment)} />}
      <div aria-live="polite">
        {chunks.map((chunk) => (
          <ChunkDetails key={`${chunk.chunkId} ${chunk.verdict}`} chunk={chunk} />
        ))}
        {reasons.length > 0 && <Findings findings={reasons} />}
      </div>
      {chunks.length + reasons.length === 0 && (
        <p class="hint muted">
          Select a chunk or a reason on the timeline to read it here.{" "}
          {rejected && (
            <MomentLink t={rejected.verdictMs} setCursor={setCursor}>
              Why was {rejected.chunkId} rejected?
            </MomentLink>
          )}
        </p>
      )}
    </section>
  );
}
