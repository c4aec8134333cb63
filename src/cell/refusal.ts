import { InputError } from "../errors.ts";

/** A finished line of a message, and how far into the file it points. */
export interface Placed {
  readonly offset: number;
  readonly text: string;
}

const MAX_SHOWN = 10;

/** One line for each problem, from the top of the file down. */
export function refusal(problems: readonly Placed[]): InputError {
  const lines = [...new Set(problems.toSorted((a, b) => a.offset - b.offset).map(({ text }) => text))];
  const more = lines.length > MAX_SHOWN ? ["… and more. Fix these first."] : [];
  return new InputError([...lines.slice(0, MAX_SHOWN), ...more].join("\n"));
}
