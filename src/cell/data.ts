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

/** Whether `overrides` replaced the value at `path`, or added something that holds it. */
export function isOverridden(data: unknown, overrides: unknown, path: Path): boolean {
  if (overrides === undefined) return false;
  if (!isMap(overrides) || !isMap(data)) return true;
  const step = path.slice(0, 1);
  return step.length > 0 && isOverridden(valueAt(data, step), valueAt(overrides, step), path.slice(1));
}
