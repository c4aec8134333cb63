/** Three numbers that hot loops write in place. */
export type Vector = Float64Array;

export function vector(): Vector {
  return new Float64Array(3);
}

export function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function length(a: Vector): number {
  return Math.sqrt(dot(a, a));
}

export function scale(a: Vector, factor: number, out: Vector): void {
  out[0] = a[0] * factor;
  out[1] = a[1] * factor;
  out[2] = a[2] * factor;
}

/** a += factor × b. */
export function addScaled(a: Vector, factor: number, b: Vector): void {
  a[0] += factor * b[0];
  a[1] += factor * b[1];
  a[2] += factor * b[2];
}

export function normalise(a: Vector): void {
  scale(a, 1 / length(a), a);
}

export function copy(a: Vector, out: Vector): void {
  out[0] = a[0];
  out[1] = a[1];
  out[2] = a[2];
}

export function subtract(a: Vector, b: Vector, out: Vector): void {
  out[0] = a[0] - b[0];
  out[1] = a[1] - b[1];
  out[2] = a[2] - b[2];
}

export function cross(a: Vector, b: Vector, out: Vector): void {
  const x = a[1] * b[2] - a[2] * b[1];
  const y = a[2] * b[0] - a[0] * b[2];
  out[2] = a[0] * b[1] - a[1] * b[0];
  out[0] = x;
  out[1] = y;
}

/** a · (b × c). */
export function volume(a: Vector, b: Vector, c: Vector): number {
  return (
    a[0] * (b[1] * c[2] - b[2] * c[1]) +
    a[1] * (b[2] * c[0] - b[0] * c[2]) +
    a[2] * (b[0] * c[1] - b[1] * c[0])
  );
}
