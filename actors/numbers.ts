const BLANKS: number[][] = [];

/** An array to fill. `new Array` would make one with holes, and V8 then boxes each number read from it. */
export function blankArray(length: number): number[] {
  if (BLANKS[length] === undefined) {
    BLANKS[length] = [];
    while (BLANKS[length].length < length) BLANKS[length].push(Number.NaN);
  }
  return BLANKS[length].slice();
}

/** A plain copy, which is what packets hold. Far cheaper than `Array.from` on a typed array. */
export function copyOf(values: ArrayLike<number>): number[] {
  const copy = blankArray(values.length);
  for (let index = 0; index < values.length; index++) copy[index] = values[index];
  return copy;
}

export function distanceBetween(a: ArrayLike<number>, b: ArrayLike<number>, offset = 0): number {
  const x = a[offset] - b[offset];
  const y = a[offset + 1] - b[offset + 1];
  const z = a[offset + 2] - b[offset + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

/** Four significant digits, for messages. */
export function brief(value: number): string {
  return String(Number(value.toPrecision(4)));
}

/** A deep copy of plain data, for a host that might change it. `structuredClone` costs ten times as much. */
export function detached<Value>(value: Value): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.slice();
    for (let at = 0; at < items.length; at++)
      if (typeof items[at] === "object") items[at] = detached(items[at]);
    return items as Value;
  }
  if (value instanceof Float64Array) return value.slice() as Value;
  const copy = { ...value };
  for (const key in value) {
    const field = value[key];
    if (typeof field === "object" && field !== null) copy[key] = detached(field);
  }
  return copy;
}
