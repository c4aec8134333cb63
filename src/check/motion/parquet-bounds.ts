import type { AsyncBuffer, ColumnMetaData, RowGroup } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { MIB } from "../../bounded-file.ts";

/**
 * A row group is decoded whole. LeRobot writes one for each episode, or for about 100 MB.
 * pyarrow starts a new one at this many rows.
 */
const MAX_ROWS = 2 ** 20;
/** Of one column in a row group. */
const MAX_VALUES = 20_000_000;
const MAX_MIB = 512;

export class GroupTooLarge extends Error {}

function requireAtMost(count: number, limit: number, what: string): void {
  if (count < 0 || Number.isNaN(count)) throw new Error("it is damaged");
  if (count > limit)
    throw new GroupTooLarge(`a row group has ${Math.ceil(count)} ${what}, and the limit is ${limit}`);
}

/** The decoder allocates what each page's header declares. So those must add up to what the footer declares. */
async function checkPages(file: AsyncBuffer, column: ColumnMetaData): Promise<void> {
  const start = Number(column.dictionary_page_offset || column.data_page_offset);
  const end = start + Number(column.total_compressed_size);
  if (!(start >= 0 && start <= end && end <= file.byteLength)) throw new Error("it is cut short");
  const reader = { view: new DataView(await file.slice(start, end)), offset: 0 };
  let [values, bytes] = [0, 0];
  while (reader.offset < reader.view.byteLength - 1) {
    const page = parquetHeader(reader);
    const count = (page.data_page_header ?? page.data_page_header_v2)?.num_values ?? 0;
    const words = page.dictionary_page_header?.num_values ?? 0;
    reader.offset += page.compressed_page_size;
    values += count;
    bytes += page.uncompressed_page_size;
    const sizes = [count, page.compressed_page_size, page.uncompressed_page_size - words];
    if (!sizes.every((size) => size >= 0) || values > column.num_values) throw new Error("it is damaged");
    requireAtMost(bytes / MIB, MAX_MIB, "MiB in a column");
  }
}

/** Throws unless these columns of a row group are within the limits. Nothing is decompressed. */
export async function checkGroup(
  file: AsyncBuffer,
  group: RowGroup,
  names: readonly string[],
): Promise<void> {
  requireAtMost(Number(group.num_rows), MAX_ROWS, "rows");
  for (const { meta_data: column } of group.columns) {
    if (!column || !names.includes(column.path_in_schema[0])) continue;
    requireAtMost(Number(column.num_values), MAX_VALUES, "values in a column");
    requireAtMost(Number(column.total_compressed_size) / MIB, MAX_MIB, "MiB in a column");
    await checkPages(file, column);
  }
}
