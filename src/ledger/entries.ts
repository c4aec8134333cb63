import type { StepResult } from "../../actors/mission/intents.ts";
import type { ObjectHistory } from "../../actors/mission/object-watch.ts";
import type { Stage } from "../../actors/mission/statement.ts";
import type { Outcome } from "../../actors/outcome.ts";

/** Where a person says that the object is. */
export type Whereabouts = Stage | "elsewhere";

/** A card, as far as a recovery needs it. The ledger keeps this, so that it can be read without its cell. */
export interface Waypoint {
  readonly card: string;
  /** Where the object is as the card begins. */
  readonly object: Stage;
  readonly resumeAt: string;
  readonly next: readonly string[];
}

export type EntryBody =
  | {
      readonly kind: "begun";
      readonly mission: string;
      readonly cell: string;
      readonly cellHash: string;
      readonly skill: string;
      readonly route: readonly Waypoint[];
    }
  | {
      readonly kind: "intent";
      readonly key: string;
      readonly card: string;
      readonly intended: string;
      readonly history: ObjectHistory | null;
    }
  | { readonly kind: "accepted"; readonly key: string; readonly lease: string }
  | {
      readonly kind: "result";
      readonly key: string;
      readonly result: StepResult;
      readonly next: string | null;
    }
  /** A run ended, and its mission did not. */
  | { readonly kind: "stopped"; readonly outcome: Outcome; readonly cause: string | null }
  | { readonly kind: "statement"; readonly object: Whereabouts }
  /** A person lets one run go on from this card. */
  | { readonly kind: "cleared"; readonly card: string; readonly object: Stage }
  /** That run has begun. */
  | { readonly kind: "resumed" }
  | { readonly kind: "ended"; readonly as: "succeeded" | "abandoned" | "unstarted" };

/** `at` is the wall clock's time, in ISO 8601. */
export type Entry = EntryBody & { readonly at: string };

export function stamped(body: EntryBody): Entry {
  return { ...body, at: new Date().toISOString() };
}
