import { isMap } from "../data.ts";
import type { Path } from "../problem.ts";

/** The two slips that YAML invites in a node's command. Its text is not repeated, since it may hold a secret. */
export function explainCommand(path: Path, value: unknown): string | undefined {
  if (path[0] !== "bringup" || path.length < 4) return undefined;
  if (path.at(-1) === "command" && typeof value === "string")
    return 'this is one text, and a command never passes through a shell. Write a list of the program and each argument, as in [python3, serve.py, --port, "8000"].';
  const isText = path.at(-2) === "command" || path.at(-2) === "env" || path.at(-2) === "probe";
  if (isText && isMap(value))
    return 'YAML reads bare braces as a map. Put a placeholder in quotes, as in "{node}".';
  return undefined;
}
