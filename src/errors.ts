/** A mistake in what the user gave. Its message names the place, the cause and the fix. */
export class InputError extends Error {
  override readonly name = "InputError";
}
