import type { Random } from "../../actors/random.ts";

/** Moves the x and y at `address` by an offset that is uniform over a disc. */
export function scatter(values: Float64Array, address: number, radiusM: number, random: Random): void {
  const distanceM = radiusM * Math.sqrt(random.uniform());
  const angleRad = random.uniform(0, 2 * Math.PI);
  values[address] += distanceM * Math.cos(angleRad);
  values[address + 1] += distanceM * Math.sin(angleRad);
}
