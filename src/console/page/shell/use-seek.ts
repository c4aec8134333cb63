import { useRef } from "preact/hooks";
import type { Stretch } from "../../protocol.ts";
import { addressOf, get } from "./api.ts";
import { clamp } from "./ranges.ts";
import type { Cursor } from "./use-cursor.ts";

const FIRST_REACH_MS = 2000;

/** What the cursor can jump between, and when each happens in a stretch. */
const TIMES = {
  chunk: ({ chunks }) => chunks.map(({ verdictMs }) => verdictMs),
  rejection: ({ chunks }) =>
    chunks.filter(({ verdict }) => verdict === "rejected").map(({ verdictMs }) => verdictMs),
  reason: ({ reasons }) => reasons.map(({ t }) => t),
  // The first span may have begun before the stretch did.
  handoff: ({ holders }) => holders.slice(1).map(({ fromMs }) => fromMs),
} satisfies Record<string, (stretch: Stretch) => number[]>;

export type Landmark = keyof typeof TIMES;
export const LANDMARKS = Object.keys(TIMES) as Landmark[];
export type Seek = (landmark: Landmark, direction: 1 | -1) => void;

/** Looks in ever longer stretches, since a long one may leave out the nearest. */
async function nearest(landmark: Landmark, direction: 1 | -1, startMs: number, endMs: number) {
  for (let reachMs = FIRST_REACH_MS; ; reachMs *= 4) {
    const edgeMs = clamp(startMs + direction * reachMs, 0, endMs);
    if (edgeMs === startMs) return undefined;
    const query = {
      fromMs: Math.min(startMs, edgeMs),
      toMs: Math.max(startMs, edgeMs),
      buckets: 1,
      joint: 0,
    };
    const [foundMs] = TIMES[landmark](await get<"stretch">(addressOf("stretch", query)))
      .filter((ms) => direction * (ms - startMs) > 0)
      .sort((a, b) => direction * (a - b));
    if (foundMs !== undefined || edgeMs === 0 || edgeMs === endMs) return foundMs;
  }
}

/** Jumps take turns, each from where the last one landed. `say` is told when there is nowhere to go. */
export function useSeek(cursor: Cursor, say: (note: string, atMs: number) => void): Seek {
  const turn = useRef(Promise.resolve());
  const atMs = useRef(0);
  atMs.current = cursor.cursorMs;
  async function jump(landmark: Landmark, direction: 1 | -1): Promise<void> {
    const foundMs = await nearest(landmark, direction, atMs.current, cursor.endMs);
    if (foundMs === undefined)
      return say(`No ${direction === 1 ? "later" : "earlier"} ${landmark}`, atMs.current);
    atMs.current = foundMs;
    cursor.setCursor(foundMs);
  }
  return (landmark, direction) => {
    turn.current = turn.current
      .then(() => jump(landmark, direction))
      .catch((error) => say(error.message, atMs.current));
  };
}
