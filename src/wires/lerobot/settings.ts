import type { Cell } from "../../../actors/cell/cell.ts";
import { lerobotSchema } from "../../../actors/cell/policy.ts";
import { InputError } from "../../errors.ts";
import { closest } from "../../suggest.ts";
import type { Address } from "../address.ts";

export type LerobotSettings = Cell["policy"]["lerobot"];

const KEYS = Object.keys(lerobotSchema.shape);

function queryValue(key: string, text: string): unknown {
  if (key === "rename") return Object.fromEntries(text.split(",").map((pair) => pair.split(":")));
  return key === "actionsPerChunk" || key === "loadTimeoutMs" ? Number(text) : text;
}

/** The URL's query goes over the cell's `policy.lerobot`. */
export function lerobotSettings({ url, label }: Address, cell: Cell): LerobotSettings {
  const query = [...url.searchParams].map(([key, text]) => {
    if (KEYS.includes(key)) return [key, queryValue(key, text)];
    throw new InputError(
      `${label}: the URL's query has an unknown key. Try ${closest(key, KEYS) ?? KEYS.join(", ")}.`,
    );
  });
  const parsed = lerobotSchema.safeParse({ ...cell.policy.lerobot, ...Object.fromEntries(query) });
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new InputError(`${label}: the URL's ${String(path[0])} is wrong (${message}). Correct it.`);
}
