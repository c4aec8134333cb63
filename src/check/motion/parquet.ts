import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Compressors } from "hyparquet";
import { damageOf, InputError } from "../../errors.ts";

/** Both of LeRobot's layouts number their files with leading zeros, so names sort in the order of episodes. */
export async function parquetFiles(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  // macOS leaves a binary ._NAME beside each file that it archives.
  const files = names.filter((name) => /^[^.].*\.parquet$/.test(basename(name))).sort();
  if (files.length > 0) return files.map((name) => join(folder, name));
  throw new InputError(`${folder}: it holds no parquet file. Download the dataset's data folder too.`);
}

/** hyparquet's own zstd ignores the size that a page declares, and unpacks whatever it is given. */
async function boundedCompressors(): Promise<Compressors> {
  const { compressors } = await import("hyparquet-compressors");
  const { decompress, isLoaded } = await import("@foxglove/wasm-zstd");
  await isLoaded;
  return { ...compressors, ZSTD: decompress };
}

/** Some columns of a file, a row group at a time. */
export async function* rowGroups(path: string, columns: string[]): AsyncGenerator<Record<string, unknown>[]> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } = await import("hyparquet");
  const [{ checkGroup, GroupTooLarge }, compressors] = await Promise.all([
    import("./parquet-bounds.ts"),
    boundedCompressors(),
  ]);
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rows = Number(group.num_rows);
      await checkGroup(file, group, columns);
      yield await parquetReadObjects({
        file,
        metadata,
        columns,
        compressors,
        rowStart,
        rowEnd: rowStart + rows,
      });
      rowStart += rows;
    }
  } catch (error) {
    if (error instanceof GroupTooLarge)
      throw new InputError(
        `${path}: ${error.message}. Write it again with a smaller row_group_size in pyarrow.`,
      );
    throw new InputError(
      `${path}: it cannot be read (${damageOf(error)}). If it is a Git LFS pointer or cut short, download it again.`,
    );
  }
}
