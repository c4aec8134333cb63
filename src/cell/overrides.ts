export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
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
