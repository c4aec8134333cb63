import type { ChunkBar } from "../../protocol.ts";

export const VERDICT_GLYPHS: Record<ChunkBar["verdict"], string> = {
  accepted: "✓",
  trimmed: "◗",
  blended: "≈",
  ignored: "○",
  rejected: "✕",
};

export const isRefused = ({ verdict }: ChunkBar): boolean => verdict === "rejected" || verdict === "ignored";
