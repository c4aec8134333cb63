import { textOf } from "../actors/thrown.ts";

/** A mistake in what the user gave. Its message names the place, the cause and the fix. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : textOf(error);
}

/** Why a reader failed. The engine's words, such as a TypeError's, mean nothing to a user. */
export function damageOf(error: unknown): string {
  const isEngines = error instanceof Error && /^(Type|Range|Runtime)Error$/.test(error.name);
  return isEngines ? "it is damaged" : messageOf(error);
}
