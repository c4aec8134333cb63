import type { JSX } from "preact";

interface TriggerProps {
  readonly event: string;
  readonly guard?: string | null;
  readonly reasons?: readonly string[];
}

/** What sets off a transition, as statecharts write it: `event [guard]`. */
export function Trigger({ event, guard, reasons = [] }: TriggerProps): JSX.Element {
  return (
    <span class="graph-trigger">
      {reasons.length > 0 && <b class="graph-reasons">{reasons.join(", ")} </b>}
      {event || "at once"}
      {guard && ` [${guard}]`}
    </span>
  );
}
