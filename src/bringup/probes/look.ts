import type { Evidence } from "../../../actors/bringup/evidence.ts";
import type { NodeSettings } from "../../../actors/cell/bringup.ts";
import type { Cell } from "../../../actors/cell/cell.ts";
import { isMap } from "../../cell/data.ts";

export const MAX_EVIDENCE_BYTES = 64 * 1024;

export interface ProbeOptions {
  readonly cell: Cell;
  /** It has a `probe`. */
  readonly node: NodeSettings;
  /** Fills in the placeholders of the probe's address or path. */
  readonly fill: (text: string) => string;
  /** The node's working folder. */
  readonly cwd: string;
  readonly configGeneration: number;
  readonly robotEpoch: number;
}

/** One attempt. It throws what the node is still waited for, and gives null if there is nothing new to say. */
export type Look = (signal: AbortSignal) => Promise<Evidence | null>;

export function objectIn(bytes: Buffer): Evidence | null {
  try {
    const value: unknown = JSON.parse(bytes.toString());
    return isMap(value) ? value : null;
  } catch {
    return null;
  }
}
