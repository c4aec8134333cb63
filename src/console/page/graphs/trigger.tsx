import type { JSX } from "preact";

export const NO_EVENT_TEXT = "at once";

interface TriggerProps {
  readonly event: string;
  readonly guard?: string | null;
  readonly reasons?: readonly string[];
}

/** What sets off a transition, as statecharts write it: `event [guard]`. */
export function Trigger({ event, guard, reasons = [] }: TriggerProps): JSX.Element {
  return (
    <span class="graph-trigger" title={guard ?? undefined}>
      {reasons.length > 0 && <b class="graph-reasons">{reasons.join(", ")} </b>}
      {event || NO_EVENT_TEXT}
      {guard && ` [${guard}]`}
    </span>
  );
}
