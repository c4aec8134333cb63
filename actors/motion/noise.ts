/** The fewest actions from which noise can be told from motion. */
export const MIN_NOISE_SAMPLES = 7;
const MAX_SAMPLES = 128;
/** By order: the median size of the differences of unit white noise. */
const MEDIAN_OF_UNIT_NOISE = [1, 2, 6, 20, 70, 252, 924].map((variance) => 0.6745 * Math.sqrt(variance));

const differences = new Float64Array(MAX_SAMPLES);

/** A rough deviation of the white noise on the first `count` values. Steps and smooth motion give zero. */
export function roughNoise(values: Float64Array, count: number): number {
  let size = Math.min(count, MAX_SAMPLES);
  // One step spoils `order` differences, which must be under half of them for the median to ignore it.
  const order = Math.min(6, Math.floor((size - 1) / 3));
  for (let index = 0; index < size; index++) differences[index] = values[index];
  for (let pass = 0; pass < order; pass++) {
    size--;
    for (let index = 0; index < size; index++)
      differences[index] = differences[index + 1] - differences[index];
  }
  let agreement = 0;
  for (let index = 1; index < size; index++) agreement += differences[index] * differences[index - 1];
  // Differences of noise alternate in sign. Those of motion do not.
  if (agreement >= 0) return 0;
  for (let index = 0; index < size; index++) differences[index] = Math.abs(differences[index]);
  return differences.subarray(0, size).sort()[size >> 1] / MEDIAN_OF_UNIT_NOISE[order];
}
