import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "../../errors.ts";

/** A row group is decoded whole. LeRobot writes one for each episode, or for about 100 MB. */
const MAX_GROUP_ROWS = 2_000_000;

/** Both of LeRobot's layouts number their files with leading zeros, so names sort in the order of episodes. */
export async function parquetFiles(folder: string): Promise<string[]> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const files = names.filter((name) => name.endsWith(".parquet")).sort();
  if (files.length > 0) return files.map((name) => join(folder, name));
  throw new InputError(`${folder}: it holds no parquet file. Download the dataset's data folder too.`);
}

/** Some columns of a file, a row group at a time. */
export async function* rowGroups(path: string, columns: string[]): AsyncGenerator<Record<string, unknown>[]> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  try {
    const file = await asyncBufferFromFile(path);
    const metadata = await parquetMetadataAsync(file);
    let rowStart = 0;
    for (const group of metadata.row_groups) {
      const rows = Number(group.num_rows);
      if (rows > MAX_GROUP_ROWS)
        throw new Error(`a row group has ${rows} rows, and the limit is ${MAX_GROUP_ROWS}`);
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
    throw new InputError(
      `${path}: it cannot be read (${messageOf(error)}). If it is a Git LFS pointer or cut short, download it again.`,
    );
  }
}
