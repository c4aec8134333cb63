import { isMap } from "../data.ts";
import { choiceAmong, counted, listed, quoted } from "../problem.ts";
import { type Outline, variantsOf } from "./outline.ts";

const TYPE_NAMES: Readonly<Record<string, string>> = {
  number: "a number",
  integer: "a whole number",
  string: "text",
  boolean: "true or false",
  object: "a map of keys",
  array: "a list",
  null: "null",
};

function typesOf(outline: Outline): string[] {
  return [...new Set(variantsOf(outline).flatMap(({ type }) => type ?? []))];
}

function choicesOf(outline: Outline): string[] {
  return variantsOf(outline).flatMap((variant) => (variant.enum ?? [variant.const ?? []].flat()).map(String));
}

export function wantedBy(outline: Outline): string {
  const choices = choicesOf(outline);
  if (choices.length > 0) return choices.length === 1 ? choices[0] : `one of: ${listed(choices)}`;
  return typesOf(outline)
    .map((type) => TYPE_NAMES[type])
    .join(" or ");
}

export function describeValue(value: unknown): string {
  if (value === null) return "nothing";
  if (typeof value === "string") return `the text ${quoted(value)}`;
  if (Array.isArray(value)) return `a list of ${counted(value.length, "item")}`;
  return isMap(value) ? "a map" : String(value);
}

function numberFix(text: string, unit: string | undefined): string {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return `Write ${Number(text)}, with no quotes.`;
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return `Write ${text.replace(",", "")} or ${text.replace(",", ".")}, whichever you mean.`;
  }
  if (/^[-+]?\d+,\d+$/.test(text)) return `Write ${text.replace(",", ".")}, with a decimal point.`;
  if (/^[-+]?\d+([_' ]\d{3})+$/.test(text)) return `Write ${text.replace(/[_' ]/g, "")}, with no separators.`;
  if (/^[\u2212\u2013]/.test(text)) return "Type its minus sign as a plain hyphen.";
  if (text.includes("#")) return "Put a space before the # that starts a comment.";
  return `Write only the number${unit ? `, in ${unit}` : ""}.`;
}

function booleanFix(value: unknown): string {
  if (/^(y|yes|on|true|1)$/i.test(String(value))) return "Write true, with no quotes.";
  return /^(n|no|off|false|0)$/i.test(String(value)) ? "Write false, with no quotes." : "Write one of them.";
}

function fixFor(value: unknown, outline: Outline, unit: string | undefined): string {
  const [type] = typesOf(outline);
  const isScalar = typeof value !== "object";
  if (value === null) return "Give it a value, or remove it.";
  if (type === "boolean") return booleanFix(value);
  if (type === "array") return "Write it in brackets, as in [a, b], or start each item's line with a dash.";
  if (type === "object") return 'Write "key: value" lines under it, indented and with no dashes.';
  if (!isScalar || choicesOf(outline).length > 0) return `Write ${wantedBy(outline)}.`;
  if (type === "string") return "Put it in quotes.";
  if (typeof value === "string") return numberFix(value, unit);
  return Number.isFinite(value) ? "Round it." : "Write a finite number.";
}

/** What to say of a value that is of the wrong type, or none of the choices. */
export function explainValue(value: unknown, outline: Outline, unit: string | undefined): string {
  const choices = choicesOf(outline);
  if (choices.length > 1 && typeof value === "string") {
    return `${quoted(value)} is not one of the choices. ${choiceAmong(value, choices)}`;
  }
  return `found ${describeValue(value)}, but it must be ${wantedBy(outline)}. ${fixFor(value, outline, unit)}`;
}
