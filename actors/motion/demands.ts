/** A demand is the wrench that the tool should exert, in the base frame, and then six shares of the stiffness. */
export const DEMAND_WIDTH = 12;
export const FIRST_STIFFNESS = 6;
/** No wrench, and the cell's own stiffness. */
export const NO_DEMAND: readonly number[] = [0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1];

/** `rows` has a demand for each action, and action `i` is at place `i + 1`, as on a path. */
export function demandAt(rows: Float64Array, place: number, out: Float64Array): void {
  const last = rows.length / DEMAND_WIDTH - 1;
  const along = Math.max(0, Math.min(last, place - 1));
  const row = Math.floor(along);
  const here = row * DEMAND_WIDTH;
  const next = Math.min(last, row + 1) * DEMAND_WIDTH;
  for (let axis = 0; axis < DEMAND_WIDTH; axis++)
    out[axis] = rows[here + axis] + (along - row) * (rows[next + axis] - rows[here + axis]);
}

/** Moves the demand of one action towards `other`, by `share` of the way. */
export function mixDemand(rows: Float64Array, action: number, other: Float64Array, share: number): void {
  const first = action * DEMAND_WIDTH;
  for (let axis = 0; axis < DEMAND_WIDTH; axis++)
    rows[first + axis] += share * (other[axis] - rows[first + axis]);
}

export function asksWrench(demand: ArrayLike<number> | null): boolean {
  for (let axis = 0; demand && axis < FIRST_STIFFNESS; axis++) if (demand[axis] !== 0) return true;
  return false;
}
