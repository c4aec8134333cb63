import type { JSX } from "preact";

/** How a line looks. Lines that share a picture differ by more than their colour. */
export interface Stroke {
  /** One of the theme's variables. */
  readonly colour: string;
  readonly widthPx: number;
  readonly dashPx: readonly number[];
}

/** A piece of the line, for a legend. */
export function StrokeSample({ colour, widthPx, dashPx }: Stroke): JSX.Element {
  return (
    <svg width="20" height="8" aria-hidden="true" style={{ flex: "none" }}>
      <path
        d="M0 4H20"
        stroke={`var(--${colour})`}
        stroke-width={widthPx}
        stroke-dasharray={dashPx.join(" ")}
      />
    </svg>
  );
}
