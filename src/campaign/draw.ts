import type { Random } from "../../actors/random.ts";

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[Math.floor(random.uniform(0, items.length))];
}

export function chance(random: Random, share: number): boolean {
  return random.uniform() < share;
}

/** To three places, so that a story reads well and has no exponent. */
export function rounded(value: number): number {
  return Number(value.toFixed(3)) + 0;
}

/** As likely in each decade: brief faults matter as much as long ones. */
export function logUniform(random: Random, low: number, high: number): number {
  return rounded(low * (high / low) ** random.uniform());
}
