import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { seconds } from "../format.ts";
import type { PanelProps } from "../view.ts";
import "./graphs.css";

const ENDINGS = ["SUCCEEDED", "ABORT"];
const STOPS = ["SAFE_HOLD", "HUMAN_RECOVERY", "RECOVER_REQUIRED", "ABORT"];

/** Scrolls the list alone, since `scrollIntoView` would move the page too. */
function reveal(step: Element | undefined): void {
  const scroller = step?.closest(".graph-mission");
  if (!step || !scroller) return;
  const [row, view] = [step.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (row.top < view.top || row.bottom > view.bottom) scroller.scrollBy(0, row.top - view.top - row.height);
}

export function MissionPanel({ status: { steps, endMs }, cursorMs, setCursor }: PanelProps): JSX.Element {
  const present = steps.findLastIndex(({ t }) => t <= cursorMs);
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => reveal(list.current?.children[present]), [present]);
  return (
    <div class="graph-mission">
      <ol ref={list} class="graph-steps" aria-label="The mission's steps">
        {steps.map(({ t, state, card }, index) => {
          const durationMs = (steps[index + 1]?.t ?? endMs) - t;
          const isStop = STOPS.includes(state);
          const mark = index === present ? "●" : isStop ? "✕" : index + 1;
          return (
            <li key={index}>
              <button
                type="button"
                aria-current={index === present ? "step" : undefined}
                data-tone={isStop ? "bad" : undefined}
                data-ahead={index > present || undefined}
                title={`Move the cursor to ${seconds(t)}`}
                onClick={() => setCursor(t)}
              >
                <span class="graph-step-mark" aria-hidden="true">
                  {mark}
                </span>
                <b>{card ?? state}</b> <span class="graph-muted">{card && state}</span>{" "}
                <span class="graph-duration">
                  {ENDINGS.includes(state) ? `at ${seconds(t, 2)}` : seconds(durationMs, 2)}
                </span>
              </button>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
