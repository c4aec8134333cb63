import { textOf } from "../actors/thrown.ts";

/** A mistake in what the user gave. Its message names the place, the cause and the fix. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : textOf(error);
}
