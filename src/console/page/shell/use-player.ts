import { useEffect, useRef, useState } from "preact/hooks";
import type { Cursor } from "./use-cursor.ts";

const FRAME_MS = 50;

export interface Player {
  /** Also while a live run is followed. */
  readonly isPlaying: boolean;
  readonly speed: number;
  toggle(): void;
  setSpeed(speed: number): void;
}

export function usePlayer(cursor: Cursor, isLive: boolean): Player {
  const [isPlaying, setPlaying] = useState(false);
  const [speed, setSpeed] = useState(1);
  const advance = useRef((_elapsedMs: number) => {});
  advance.current = (elapsedMs) => {
    const nextMs = Math.round(cursor.cursorMs + elapsedMs * speed);
    const hasCaughtUp = nextMs >= cursor.endMs;
    if (hasCaughtUp) setPlaying(false);
    if (hasCaughtUp && isLive) cursor.release();
    else cursor.setCursor(nextMs);
  };

  useEffect(() => {
    if (!isPlaying) return;
    let lastMs = performance.now();
    const timer = setInterval(() => {
      const nowMs = performance.now();
      advance.current(nowMs - lastMs);
      lastMs = nowMs;
    }, FRAME_MS);
    return () => clearInterval(timer);
  }, [isPlaying]);

  function toggle(): void {
    if (cursor.isFollowing) {
      cursor.setCursor(cursor.cursorMs);
      return;
    }
    if (!isPlaying && !isLive && cursor.cursorMs >= cursor.endMs) cursor.setCursor(0);
    setPlaying(!isPlaying);
  }
  return { isPlaying: isPlaying || cursor.isFollowing, speed, toggle, setSpeed };
}
