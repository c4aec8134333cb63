import { useEffect, useRef } from "preact/hooks";
import { widthOf } from "./ranges.ts";
import type { Cursor } from "./use-cursor.ts";
import type { Player } from "./use-player.ts";
import type { Landmark, Seek } from "./use-seek.ts";

/** All that the toolbar and the keys can do. */
export interface Controls {
  readonly cursor: Cursor;
  readonly player: Player;
  readonly seek: Seek;
  readonly tickMs: number;
  readonly causeMs: number | null;
  showHelp(): void;
}

interface Binding {
  /** A pair is the way back, then the way forward. */
  readonly keys: readonly [string] | readonly [string, string];
  readonly does: string;
  act(controls: Controls, direction: 1 | -1): void;
}

export const ZOOM_STEP = 2;
export const PAN_STEP = 0.25;

const jumps = (letter: string, landmark: Landmark): Binding => ({
  keys: [`Shift+${letter}`, letter],
  does: `Previous or next ${landmark}`,
  act: ({ seek }, direction) => seek(landmark, direction),
});

export const BINDINGS: readonly Binding[] = [
  {
    keys: ["←", "→"],
    does: "One tick",
    act: ({ cursor, tickMs }, direction) => cursor.setCursor(cursor.cursorMs + direction * tickMs),
  },
  {
    keys: ["Shift+←", "Shift+→"],
    does: "A twentieth of the range",
    act: ({ cursor }, direction) =>
      cursor.setCursor(cursor.cursorMs + direction * Math.ceil(widthOf(cursor.range) / 20)),
  },
  {
    keys: ["Home", "End"],
    does: "The start or the end of the run",
    act: ({ cursor }, direction) => cursor.setCursor(direction * cursor.endMs),
  },
  jumps("C", "chunk"),
  jumps("X", "rejection"),
  jumps("R", "reason"),
  jumps("H", "handoff"),
  {
    keys: ["F"],
    does: "The first cause",
    act: ({ cursor, causeMs }) => causeMs !== null && cursor.setCursor(causeMs),
  },
  {
    keys: ["-", "+"],
    does: "Zoom out or in",
    act: ({ cursor }, direction) => cursor.zoom(ZOOM_STEP ** -direction),
  },
  { keys: ["[", "]"], does: "Pan", act: ({ cursor }, direction) => cursor.pan(direction * PAN_STEP) },
  { keys: ["0"], does: "The whole run", act: ({ cursor }) => cursor.setRange(cursor.whole) },
  { keys: ["Space"], does: "Play or pause", act: ({ player }) => player.toggle() },
  { keys: ["L"], does: "Follow a live run", act: ({ cursor }) => cursor.release() },
  { keys: ["?"], does: "This help", act: ({ showHelp }) => showHelp() },
];

const NAMES: Readonly<Record<string, string>> = { ArrowLeft: "←", ArrowRight: "→", " ": "Space", "=": "+" };

function nameOf({ key, shiftKey }: KeyboardEvent): string {
  const name = NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return shiftKey && /^[A-Z←→]$/.test(name) ? `Shift+${name}` : name;
}

/** Whether the key already means something where the focus is. */
function isTaken(event: KeyboardEvent): boolean {
  const isIn = (selector: string): boolean => (event.target as Element).closest(selector) !== null;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return true;
  if (event.key === " " && isIn("button, summary, [type=checkbox], [type=radio]")) return true;
  if (event.key.length > 1 && isIn(".panel-body")) return true;
  return isIn("select, dialog");
}

export function useKeys(controls: Controls): void {
  const latest = useRef(controls);
  latest.current = controls;
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const name = nameOf(event);
      const binding = BINDINGS.find(({ keys }) => keys.includes(name));
      if (binding === undefined || isTaken(event)) return;
      event.preventDefault();
      binding.act(latest.current, name === binding.keys.at(-1) ? 1 : -1);
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
}
