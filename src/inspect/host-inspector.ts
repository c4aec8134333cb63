import type { InspectionEvent } from "xstate";
import type { Inspector } from "../../actors/switchboard.ts";
import { InputError } from "../errors.ts";
import type { HostView } from "../runtime/host-view.ts";
import { guarded } from "../runtime/outlet.ts";
import type { Inspect } from "./without-repeats.ts";

export function checkInspector(inspect: Inspector | undefined): void {
  if (inspect === undefined || typeof inspect === "function" || typeof inspect?.next === "function") return;
  throw new InputError(
    "`inspect` is no inspector. Pass a function, or the `inspect` of `await openInspector()`.",
  );
}

/** A host's inspector runs between ticks, and what it throws goes to `errors$`. */
export function betweenTicks(inspect: Inspector, view: HostView): Inspect {
  const next = guarded(
    (event: InspectionEvent) => (typeof inspect === "function" ? inspect(event) : inspect.next?.(event)),
    view.report,
  );
  return (event) => view.later(() => next(event));
}
