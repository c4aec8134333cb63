import { BUILT_IN_GUARDS, type Extension } from "../../../actors/task/guards.ts";
import { refusal } from "../refusal.ts";

function* mistakesIn(extension: Extension): Iterable<string> {
  for (const key of ["name", "version"] as const) {
    if (typeof extension[key] === "string" && extension[key] !== "") continue;
    yield `extension.${key}: it is missing or not text. Give one, since the cell's hash stands on it.`;
  }
  for (const [name, guard] of Object.entries(extension.guards ?? {})) {
    const at = `extension.guards.${name}`;
    if (Object.hasOwn(BUILT_IN_GUARDS, name)) yield `${at}: a built-in guard has this name. Rename yours.`;
    if (!/^\w+$/.test(name)) yield `${at}: no condition can name it. Use only letters, digits and _.`;
    if (typeof guard !== "function")
      yield `${at}: it is not a function. Give one that takes the guard's view.`;
  }
}

/** An extension is code, so its mistakes have no line in the cell file. */
export function requireSoundExtension(extension: Extension): void {
  const mistakes = [...mistakesIn(extension)].map((text) => ({ offset: 0, text }));
  if (mistakes.length > 0) throw refusal(mistakes);
}
