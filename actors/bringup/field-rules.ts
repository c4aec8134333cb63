import type { FieldRule } from "../cell/bringup.ts";

const MAX_SHOWN = 80;

type Test = (value: unknown) => boolean;
const isBoolean: Test = (value) => typeof value === "boolean";
const isString: Test = (value) => typeof value === "string" && value !== "";
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.length > 0 && value.every(test);

const TYPES: Record<NonNullable<FieldRule["type"]>, readonly [words: string, test: Test]> = {
  boolean: ["true or false", isBoolean],
  integer: ["a whole number", Number.isSafeInteger],
  number: ["a finite number", Number.isFinite],
  string: ["a text that is not empty", isString],
  booleans: ["a list of true or false", listOf(isBoolean)],
  numbers: ["a list of finite numbers", listOf(Number.isFinite)],
  strings: ["a list of texts", listOf(isString)],
};

export function shown(value: unknown): string {
  // JSON would show a number that is not finite as null.
  const text = typeof value === "number" ? String(value) : (JSON.stringify(value) ?? "missing");
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

function rangeWords({ min, max }: FieldRule): string {
  if (min === undefined) return `at most ${max}`;
  return max === undefined ? `at least ${min}` : `from ${min} to ${max}`;
}

/** What the value would have to be, or undefined if it keeps the rule. Nothing is coerced: 1 is not true. */
export function unmet(value: unknown, rule: FieldRule): string | undefined {
  const { type, equals, min = -Infinity, max = Infinity } = rule;
  if (equals !== undefined && value !== equals) return shown(equals);
  if (type && !TYPES[type][1](value)) return TYPES[type][0];
  const isInRange: Test = (each) => typeof each === "number" && each >= min && each <= max;
  const hasRange = rule.min !== undefined || rule.max !== undefined;
  if (hasRange && !isInRange(value) && !listOf(isInRange)(value)) return rangeWords(rule);
  return value === undefined || value === null ? "reported" : undefined;
}
