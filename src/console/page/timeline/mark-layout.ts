import type { ChunkBar, Stretch } from "../../protocol.ts";
import { seconds } from "../format.ts";
import { isRefused, VERDICT_GLYPHS } from "../shell/verdicts.ts";
import { type Axis, overlaps, pixelOf } from "./axis.ts";

const CHARACTER_PX = 7;
const GLYPH_PX = 12;
const THINNEST_PX = 2;

/** A button on the timeline, which moves the cursor to `atMs`. */
export interface Mark {
  readonly key: string;
  readonly atMs: number;
  readonly name: string;
  readonly look: string;
  readonly label: string;
  readonly leftPx: number;
  readonly widthPx: number;
  /** The length of the bar under the label. */
  readonly barPx: number;
}

type Wish = Omit<Mark, "label" | "widthPx"> & {
  /** Longest first. */
  readonly labels: readonly string[];
};

const lengthOf = (label: string): number => GLYPH_PX + (label.length - 1) * CHARACTER_PX;

/** Gives each mark of a row the longest label that ends before the next mark, so that none covers another. */
function layOutRow(wishes: readonly Wish[], axis: Axis): Mark[] {
  const row = wishes
    .map((wish) => ({ ...wish, leftPx: Math.min(wish.leftPx, axis.widthPx - GLYPH_PX) }))
    .sort((a, b) => a.leftPx - b.leftPx);
  return row.map(({ labels, ...mark }, index) => {
    const roomPx = (row[index + 1]?.leftPx ?? axis.widthPx) - mark.leftPx;
    const label = labels.find((text) => lengthOf(text) <= roomPx) ?? "";
    const widthPx = Math.max(THINNEST_PX, Math.min(roomPx, Math.max(mark.barPx, lengthOf(label), GLYPH_PX)));
    return { ...mark, label, widthPx };
  });
}

function chunkWish(chunk: ChunkBar, axis: Axis): Wish {
  const { chunkId, verdict, observedMs, verdictMs } = chunk;
  const glyph = VERDICT_GLYPHS[verdict];
  const leftPx = pixelOf(axis, observedMs);
  return {
    key: `${chunkId} ${verdict} ${verdictMs}`,
    atMs: verdictMs,
    name: `${chunkId} ${verdict}`,
    look: `verdict ${verdict}${isRefused(chunk) ? " refused" : ""}`,
    labels: [`${glyph} ${chunkId} ${verdict}`, `${glyph} ${chunkId}`, glyph],
    leftPx,
    barPx: Math.max(THINNEST_PX, pixelOf(axis, verdictMs) - leftPx),
  };
}

/** Refused chunks have a row to themselves, so that one among hundreds still stands out. */
export function chunkMarks(chunks: readonly ChunkBar[], axis: Axis): Mark[] {
  const shown = chunks.filter(({ observedMs, verdictMs }) => overlaps(axis, observedMs, verdictMs));
  return [shown.filter((chunk) => !isRefused(chunk)), shown.filter(isRefused)]
    .flatMap((row) =>
      layOutRow(
        row.map((chunk) => chunkWish(chunk, axis)),
        axis,
      ),
    )
    .sort((a, b) => a.atMs - b.atMs);
}

type Reason = Stretch["reasons"][number];

function reasonWish(crowd: readonly Reason[], axis: Axis): Wish {
  const lead = crowd.find(({ response }) => response !== null) ?? crowd[0];
  const glyph = lead.response === null ? "◇" : "▲";
  const more = crowd.length > 1 ? ` +${crowd.length - 1}` : "";
  return {
    key: String(lead.seq),
    atMs: lead.t,
    name: `${lead.code}${more} at ${seconds(lead.t)}`,
    look: lead.response === null ? "verdict ignored" : "verdict rejected",
    labels: [`${glyph} ${lead.code}${more}`, `${glyph}${more}`, glyph],
    leftPx: Math.max(0, pixelOf(axis, crowd[0].t) - GLYPH_PX / 2),
    barPx: 0,
  };
}

/** Reasons too close to tell apart share a mark, named after the first of them that stopped the robot. */
export function reasonMarks(reasons: readonly Reason[], axis: Axis): Mark[] {
  const crowds: Reason[][] = [];
  for (const reason of reasons.filter(({ t }) => overlaps(axis, t, t))) {
    const crowd = crowds.at(-1);
    if (crowd && pixelOf(axis, reason.t) - pixelOf(axis, crowd[0].t) <= GLYPH_PX) crowd.push(reason);
    else crowds.push([reason]);
  }
  return layOutRow(
    crowds.map((crowd) => reasonWish(crowd, axis)),
    axis,
  );
}
