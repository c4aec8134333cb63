// How the protocol lays out its numbers. Apart from the messages, whose codec loads only with a connection.

/** A base's joints. Their values are velocities in its own frame. */
export const BASE_AXES = ["vx", "vy", "yawRate"] as const;

/** A command's `stop`, from its rows laid end to end. It shares their memory. */
export function stopBytes(rows: Float64Array): Uint8Array {
  return new Uint8Array(rows.buffer, rows.byteOffset, rows.byteLength);
}

/** The rows of a command's `stop`, laid end to end. Throws unless they are whole and finite. */
export function stopRows(stop: Uint8Array, jointCount: number): Float64Array {
  const isWhole = stop.length % (jointCount * Float64Array.BYTES_PER_ELEMENT) === 0;
  // A copy, since the bytes need not be aligned.
  const rows = isWhole ? new Float64Array(new Uint8Array(stop).buffer) : null;
  if (rows?.every(Number.isFinite)) return rows;
  throw new Error(`A message is malformed at \`stop\`: expected rows of ${jointCount} finite numbers.`);
}
