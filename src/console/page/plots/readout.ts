import type { Figure } from "./figures.ts";

function withMinusSign(text: string): string {
  return text.replace("-", "−");
}

/** With no more digits than it needs. */
export function plain(value: number): string {
  return withMinusSign(String(Number(value.toPrecision(6))));
}

/** With a steady number of decimals, so that the text keeps still while the cursor moves. */
export function readout(value: number | undefined, { digits, unit }: Figure): string {
  if (value === undefined) return "none";
  return `${withMinusSign(Number(value.toFixed(digits)).toFixed(digits))} ${unit}`;
}
