import type { Mark } from "./mark-layout.ts";

interface Props {
  readonly name: string;
  readonly marks: readonly Mark[];
  readonly cursorMs: number;
  setCursor(ms: number): void;
}

/** A lane of buttons with one tab stop, at the cursor. The arrows select the neighbours. */
export function Marks({ name, marks, cursorMs, setCursor }: Props) {
  const tabStop = marks.findLast(({ atMs }) => atMs <= cursorMs) ?? marks[0];

  function rove(event: KeyboardEvent): void {
    const from = event.target as Element;
    const ways: Record<string, Element | null> = {
      ArrowLeft: from.previousElementSibling,
      ArrowRight: from.nextElementSibling,
    };
    if (event.shiftKey || event.altKey || !(event.key in ways)) return;
    event.preventDefault();
    const next = ways[event.key] as HTMLElement | null;
    next?.focus();
    next?.click();
  }

  return (
    <div class="track" role="toolbar" aria-label={name} onKeyDown={rove}>
      {marks.map((mark) => (
        <button
          key={mark.key}
          type="button"
          class={`mark ${mark.look}`}
          style={{ left: `${mark.leftPx}px`, width: `${mark.widthPx}px`, "--bar": `${mark.barPx}px` }}
          tabIndex={mark === tabStop ? 0 : -1}
          title={mark.name}
          aria-label={mark.name}
          aria-current={mark.atMs === cursorMs}
          onClick={() => setCursor(mark.atMs)}
        >
          {mark.label}
        </button>
      ))}
    </div>
  );
}
