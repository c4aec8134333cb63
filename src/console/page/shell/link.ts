import type { TimeRange } from "../view.ts";
import { STORY } from "./api.ts";

/** Where the user has put the cursor and the range. */
export interface Place {
  readonly cursorMs: number;
  readonly range: TimeRange;
}

/** A parameter of the page's address, if it is a number. */
export function linkedNumber(name: "t" | "from" | "to" | "joint"): number | null {
  const value = Number.parseFloat(new URLSearchParams(location.search).get(name) ?? "");
  return Number.isFinite(value) ? value : null;
}

export function linkTo(place: Partial<Place> | null, joint = 0): string {
  const values = {
    story: STORY,
    t: place?.cursorMs,
    from: place?.range?.fromMs,
    to: place?.range?.toMs,
    joint: joint === 0 ? null : joint,
  };
  const pairs = Object.entries(values).flatMap(([name, value]) =>
    value === null || value === undefined ? [] : [[name, String(value)]],
  );
  return pairs.length === 0 ? location.pathname : `?${new URLSearchParams(pairs)}`;
}
