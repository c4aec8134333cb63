/** Far above any real cell, and low enough that the wrong file is refused at once. */
export const FILE_LIMITS = { bytes: 256 * 1024, depth: 32, aliases: 1000, values: 100_000 } as const;
