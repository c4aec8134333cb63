import type { ChunkPlace } from "../../record/read/chunk-table.ts";
import type { Stretch, StretchQuery } from "../protocol.ts";
import { Bands } from "./bands.ts";
import { type ChunkStore, isShort } from "./chunk-store.ts";
import type { Digest } from "./digest.ts";
import { Sampler } from "./sampler.ts";
import { Timeline } from "./timeline.ts";

/** A line is broken where this many ticks are missing. */
const HOLE_TICKS = 10;
/** A chunk that was observed in the stretch may get its verdict this long after it. */
const LATE_VERDICT_MS = 5000;

function exactStretch(
  store: ChunkStore,
  digest: Digest,
  bands: Bands,
  places: readonly ChunkPlace[],
): Timeline {
  const sampler = new Sampler(store.cell, store.skill, bands);
  const timeline = new Timeline();
  if (places.length === 0) return timeline;
  const [{ startMs }, last] = [places[0], places[places.length - 1]];
  const before = digest.recall.transition("task", startMs - 1e-3);
  if (before) timeline.phases.mark(before.toPath, before.t);
  for (const place of places) {
    for (const message of store.load(place)) {
      sampler.add(message);
      if (message.topic === "command") timeline.addCommand(message.packet);
      else timeline.addEvent(message);
    }
    sampler.flush();
  }
  timeline.phases.extendTo(last.endMs);
  const after = store.table.places.slice(
    last.index + 1,
    store.table.indexAt(last.endMs + LATE_VERDICT_MS) + 1,
  );
  for (const place of after.filter(store.holding(["chunk"])))
    for (const message of store.skim(place, ["chunk"]))
      if (message.topic === "chunk") timeline.addEvent(message);
  return timeline;
}

/** A short stretch is exact to the tick. A long one comes from the digest, as far as that has been read. */
export function stretchOf(store: ChunkStore, digest: Digest, query: StretchQuery): Stretch {
  const { fromMs, toMs } = query;
  const bands = new Bands(query);
  const places = store.table.between(fromMs, toMs);
  const holeMs = (HOLE_TICKS * 1000) / store.cell.robot.rateHz;
  if (isShort(places)) {
    const timeline = exactStretch(store, digest, bands, places);
    return { ...bands.reply(holeMs), ...timeline.between(fromMs, toMs) };
  }
  digest.overview.fill(bands);
  return { ...bands.reply(holeMs + digest.overview.widthMs), ...digest.timeline.between(fromMs, toMs) };
}
