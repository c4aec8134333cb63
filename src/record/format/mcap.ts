import { createRequire } from "node:module";
import type * as mcap from "@mcap/core";

// The CommonJS build loads in 5 ms and the ES one in 30, which every run's writer thread would pay.
const library: typeof mcap = createRequire(import.meta.url)("@mcap/core");

export const { MCAP_MAGIC, McapIndexedReader, McapRecordBuilder, McapStreamReader, Opcode } = library;
export type McapRecordBuilder = mcap.McapRecordBuilder;
export type Opcode = mcap.Opcode;
export type { Chunk, Metadata, SummaryOffset, TypedMcapRecord } from "@mcap/core";
