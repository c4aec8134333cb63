import { closest, otherAccents } from "../suggest.ts";

export type Path = readonly PropertyKey[];

/** One mistake in a cell, not yet placed in its file. */
export interface Problem {
  readonly path: Path;
  /** The cause, then the fix. */
  readonly message: string;
  /** The key is at fault, not its value. */
  readonly inKey?: boolean;
}

export type Problems = Iterable<Problem>;

const MAX_LISTED = 20;
const MAX_QUOTED = 60;

export function pathText(path: Path): string {
  return path
    .map((key, depth) => (typeof key === "number" ? `[${key}]` : `${depth > 0 ? "." : ""}${String(key)}`))
    .join("");
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text);
}

export function listed(names: readonly string[]): string {
  return [...names.slice(0, MAX_LISTED), ...(names.length > MAX_LISTED ? ["…"] : [])].join(", ");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The fix for a word that is none of `known`. */
export function choiceAmong(word: string, known: readonly string[]): string {
  const meant = closest(word, known);
  return otherAccents(word, known) ?? (meant ? `Did you mean "${meant}"?` : `Use one of: ${listed(known)}.`);
}

/** A problem if `name` is none of `known`. */
export function* checkName(path: Path, name: string | undefined, kind: string, known: string[]): Problems {
  if (name === undefined || known.includes(name)) return;
  const fix = known.length > 0 ? choiceAmong(name, known) : "Add it under world.";
  yield { path, message: `there is no ${kind} ${quoted(name)}. ${fix}` };
}
