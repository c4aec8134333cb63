/** A host's code can throw anything, even a value that has no text. */
export function textOf(thrown: unknown): string {
  try {
    return String(thrown);
  } catch {
    return "a value that cannot be printed";
  }
}
