import type { ComponentChildren } from "preact";
import type { RunInfo, RunStatus } from "../../protocol.ts";
import { seconds } from "../format.ts";
import { STORY } from "./api.ts";

type Tone = "good" | "warn" | "bad" | "live" | "plain";
const GLYPHS = { good: "✓", warn: "▲", bad: "✕", live: "●" };
const OUTCOMES: Readonly<Record<string, readonly [Tone, string]>> = {
  succeeded: ["good", "Succeeded"],
  running: ["plain", "Ran to its end"],
  held: ["warn", "Held"],
  recover_required: ["warn", "Needs recovery"],
  failed: ["bad", "Failed"],
  estop: ["bad", "Emergency stop"],
};
const STATES = { live: ["live", "Live"], sealed: ["plain", "Sealed"], cut: ["warn", "Cut off"] } as const;

function Badge({ tone, children }: { tone: Tone; children: string }) {
  return (
    <span class={`badge ${tone}`}>
      {tone !== "plain" && <span aria-hidden="true">{GLYPHS[tone]}</span>}
      <span>{children}</span>
    </span>
  );
}

export function Outcome({ outcome }: { outcome: string }) {
  const [tone, words] = OUTCOMES[outcome] ?? ["plain", outcome];
  return <Badge tone={tone}>{words}</Badge>;
}

export function Header({ children }: { children?: ComponentChildren }) {
  return (
    <header class="top">
      <a class="brand" href={location.pathname}>
        Reins
      </a>
      {children}
      <a class="top-link" href="?stories">
        Stories
      </a>
    </header>
  );
}

export function RunHeader({ info, status }: { info: RunInfo; status: RunStatus }) {
  const [tone, state] = STATES[status.state];
  const facts = [
    ["story", STORY ?? info.story?.name],
    ["skill", info.skill],
    ["prompt", info.prompt],
    ["policy", info.policy],
    ["seed", String(info.seed)],
    ["faults", info.faults.join(", ")],
    ["length", seconds(status.endMs, 1)],
  ];
  return (
    <Header>
      <h1>{info.cell}</h1>
      <span class="badges" role="status">
        {status.outcome !== null && <Outcome outcome={status.outcome} />}
        <Badge tone={tone}>{state}</Badge>
      </span>
      <dl class="top-facts">
        {facts
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd title={value}>{value}</dd>
            </div>
          ))}
      </dl>
      {status.readShare < 1 && <span class="muted">Reading, {Math.floor(status.readShare * 100)}%</span>}
    </Header>
  );
}

export function Notice({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <p class="notice" role="alert">
      <strong>▲ {title}</strong> {children}
    </p>
  );
}
