import type { ComponentChildren } from "preact";
import { linkTo } from "./link.ts";

interface Props {
  readonly t: number;
  readonly title?: string;
  readonly children: ComponentChildren;
  setCursor(ms: number): void;
}

/** Moves the cursor, and can also be copied or opened in a new tab. */
export function MomentLink({ t, title, children, setCursor }: Props) {
  function follow(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    setCursor(t);
  }
  return (
    <a href={linkTo({ cursorMs: t })} title={title} onClick={follow}>
      {children}
    </a>
  );
}
