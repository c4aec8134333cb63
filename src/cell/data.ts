import type { Path } from "./problem.ts";

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(data: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) =>
      typeof value === "object" && value && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
    data,
  );
}

/** Maps merge, lists and scalars replace, and null deletes. Neither argument is changed. */
export function applyOverrides(data: unknown, overrides: unknown): unknown {
  if (!isMap(overrides)) return overrides;
  const merged = new Map(Object.entries(isMap(data) ? data : {}));
  for (const [key, value] of Object.entries(overrides)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, applyOverrides(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Whether the value at `path`, or a list around it, comes from `overrides`. */
export function isOverridden(overrides: unknown, path: Path): boolean {
  if (!isMap(overrides)) return overrides !== undefined;
  return path.length > 0 && isOverridden(valueAt(overrides, path.slice(0, 1)), path.slice(1));
}
