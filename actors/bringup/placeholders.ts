import type { Evidence } from "./evidence.ts";

/** Node itself, the command line's script, the cell file, the out folder, the example's, and the control rate. */
export const FIXED_PLACEHOLDERS = ["node", "reins", "cell", "out", "example", "rateHz"] as const;
export type FixedPlaceholders = Readonly<Record<(typeof FIXED_PLACEHOLDERS)[number], string>>;

/** Other braces stay as they are, so JSON and `${VAR}` need no escape. `{{word}}` gives `{word}`. */
const PLACEHOLDER = /\{(\{[A-Za-z][\w.-]*\})\}|(?<!\$)\{([A-Za-z][\w.-]*)\}/g;

export function placeholdersIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([, , inner]) => (inner ? [inner] : []));
}

/** The value that NODE.FIELD names, if it has been reported. */
export function fieldOf(reference: string, needs: Readonly<Record<string, Evidence | undefined>>): unknown {
  const [node, field] = reference.split(".");
  const evidence = Object.hasOwn(needs, node) ? needs[node] : undefined;
  return evidence && Object.hasOwn(evidence, field) ? evidence[field] : undefined;
}

/** One pass, so a reported value is never read as a placeholder. `missing` lists those with no plain value. */
export function fillPlaceholders(
  text: string,
  fixed: FixedPlaceholders,
  needs: Readonly<Record<string, Evidence | undefined>>,
): { text: string; missing: string[] } {
  const missing: string[] = [];
  const filled = text.replace(PLACEHOLDER, (whole, escaped: string | undefined, inner: string) => {
    if (escaped) return escaped;
    const value = Object.hasOwn(fixed, inner) ? Reflect.get(fixed, inner) : fieldOf(inner, needs);
    if (["string", "number", "boolean"].includes(typeof value)) return String(value);
    missing.push(inner);
    return whole;
  });
  return { text: filled, missing };
}
