import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { cellText, quickGraph } from "../../../dist/bench/upsets/graph.js";
import { Site } from "../../../dist/bench/upsets/site.js";
import { openRecord } from "../../../dist/src/index.js";

vi.setConfig({ testTimeout: 120_000, maxConcurrency: 3 });

export function siteWith({ onTestFinished }, nodes) {
  const site = new Site(mkdtempSync(join(tmpdir(), "bringup-")), cellText(nodes));
  onTestFinished(() => site.clear());
  return site;
}

/** The quick graph with changes. Its evidence lasts long, since several share the machine. */
export const quickSite = (context, changes = {}) => siteWith(context, quickGraph(changes, 4000));

/** A bring-up through the library, already running. */
export async function started(context, changes = {}) {
  const site = quickSite(context, changes);
  const up = await site.open();
  context.onTestFinished(() => up.close());
  const waits = [];
  up.nodes$.subscribe(({ name, waitingFor }) => waits.push(`${name}: ${waitingFor}`));
  return { site, up, waits, ended: up.run() };
}

export async function packets(run, topic) {
  const found = [];
  for await (const batch of (await openRecord(run)).messages([topic]))
    found.push(...batch.map(({ packet }) => packet));
  return found;
}

export const livesOf = ({ nodes }) =>
  Object.fromEntries(Object.entries(nodes).map(([name, { lives }]) => [name, lives.length]));

/** When the robot last moved, on the manifest's clock. */
export function lastMotionMs({ writes, manifest }) {
  const last = writes.findLast(
    ({ q, pid }, at) => writes[at - 1]?.pid === pid && Math.abs(q[0] - writes[at - 1].q[0]) > 1e-9,
  );
  return last.atMs - manifest.monotonicOriginMs;
}
