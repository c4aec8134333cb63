import { useMemo, useRef, useState } from "preact/hooks";
import type { RunStatus } from "../../protocol.ts";
import type { TimeRange } from "../view.ts";
import { linkedNumber, type Place } from "./link.ts";
import { around, clamp, contains, timeAt, widthOf, within, zoomed } from "./ranges.ts";

const OPENING_MS = 20_000;
const SHOWN_WHOLE_MS = 40_000;
/** More is shown of what led up to a stop than of what followed it. */
const CAUSE_SHARE = 0.7;

interface Moves {
  /** Moves the cursor, and the range too if the cursor would leave it. */
  setCursor(ms: number): void;
  setRange(range: TimeRange): void;
  /** Below 1 is closer. By default about the cursor. */
  zoom(factor: number, aboutMs?: number): void;
  pan(shareOfRange: number): void;
  /** Back to the newest moment of a live run, or to where a record opens. */
  release(): void;
}

export interface Cursor extends Place, Moves {
  readonly endMs: number;
  /** All that the range may cover. A young live run has room to grow into, so that its axis stands still. */
  readonly whole: TimeRange;
  /** False until the user moves. Until then the cursor follows a live run, or rests on the cause. */
  readonly isPinned: boolean;
  readonly isFollowing: boolean;
}

function linkedPlace(): Place | null {
  const [cursorMs, fromMs, toMs] = [linkedNumber("t"), linkedNumber("from"), linkedNumber("to")];
  if (cursorMs === null) return null;
  const hasRange = fromMs !== null && toMs !== null && fromMs < toMs;
  return { cursorMs, range: hasRange ? { fromMs, toMs } : around(cursorMs, OPENING_MS, CAUSE_SHARE) };
}

function restingPlace({ state, cause, endMs }: RunStatus, followedMs: number): Place {
  if (state === "live") return { cursorMs: endMs, range: around(Math.ceil(endMs), followedMs, 1) };
  const cursorMs = cause?.t ?? endMs;
  if (endMs <= SHOWN_WHOLE_MS) return { cursorMs, range: { fromMs: 0, toMs: Math.ceil(endMs) } };
  return { cursorMs, range: around(cursorMs, OPENING_MS, CAUSE_SHARE) };
}

export function useCursor(status: RunStatus): Cursor {
  const [pinned, pin] = useState(linkedPlace);
  const [followedMs, setFollowedMs] = useState(OPENING_MS);
  const { endMs } = status;
  const isLive = status.state === "live";
  const wholeMs = Math.max(endMs, isLive ? OPENING_MS : 1);
  const wanted = pinned ?? restingPlace(status, followedMs);
  const { fromMs, toMs } = within(wanted.range, wholeMs);
  const now = {
    cursorMs: clamp(wanted.cursorMs, 0, endMs),
    range: useMemo(() => ({ fromMs, toMs }), [fromMs, toMs]),
    endMs,
    whole: { fromMs: 0, toMs: wholeMs },
    isPinned: pinned !== null,
    isFollowing: isLive && pinned === null,
  };
  // Moves read the newest place from here, so that they never change, and two in one frame add up.
  const latest = useRef(now);
  latest.current = now;

  const moves = useMemo((): Moves => {
    const go = (cursorMs: number, range: TimeRange): void => {
      const place = { cursorMs, range: within(range, latest.current.whole.toMs) };
      latest.current = { ...latest.current, ...place, isFollowing: false };
      pin(place);
    };
    const setRange = (range: TimeRange): void => go(latest.current.cursorMs, range);
    return {
      setRange,
      setCursor(ms) {
        const { range, endMs } = latest.current;
        const cursorMs = clamp(ms, 0, endMs);
        go(cursorMs, contains(range, cursorMs) ? range : around(cursorMs, widthOf(range)));
      },
      zoom(factor, aboutMs) {
        const { range, cursorMs, whole, isFollowing } = latest.current;
        const pivotMs = aboutMs ?? (contains(range, cursorMs) ? cursorMs : timeAt(range, 0.5));
        const next = zoomed(range, factor, pivotMs);
        if (isFollowing) setFollowedMs(widthOf(within(next, whole.toMs)));
        else setRange(next);
      },
      pan(share) {
        const { range } = latest.current;
        setRange(around(timeAt(range, share), widthOf(range), 0));
      },
      release: () => pin(null),
    };
  }, []);
  return { ...now, ...moves };
}
