import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { resolveSkill } from "../../../actors/cell/resolve-skill.ts";
import type { Random } from "../../../actors/random.ts";
import type { ChartSet } from "../../../machines/root.ts";
import { readyCells } from "../../../src/cell/find-cell.ts";
import { INFO_FILE, openDataset } from "../../../src/check/motion/dataset.ts";
import { parseFault } from "../../../src/faults/spec.ts";
import { FAULTS, findStory, loadCell, readFrame, readyStories } from "../../../src/index.ts";
import { mutateBytes, mutateJson, mutateText, mutateValue, pick } from "../mutate.ts";
import { drain, ROOT, SAMPLES, type Target, type Trial } from "../target.ts";

function mutateYaml(random: Random, text: string): string {
  if (random.uniform() < 0.5) return mutateText(random, text);
  return stringify(mutateValue(random, parse(text, { merge: true })));
}

async function cells(folder: string): Promise<Trial> {
  cpSync(join(ROOT, "cells"), folder, { recursive: true });
  const texts = (await readyCells()).map((name) => readFileSync(join(folder, `${name}.yaml`), "utf8"));
  const file = join(folder, "cell.yaml");
  return async (random) => {
    writeFileSync(file, mutateYaml(random, pick(random, texts)));
    const { robot } = await loadCell(file);
    assert([robot.rateHz, ...robot.home].every(Number.isFinite));
  };
}

async function stories(folder: string): Promise<Trial> {
  const [ready, file] = [await readyStories(), join(folder, "story.yaml")];
  return (random) => {
    writeFileSync(file, mutateYaml(random, stringify(pick(random, ready))));
    return findStory(file);
  };
}

function faultSpec(random: Random): void {
  const spec = mutateText(random, `${pick(random, Object.keys(FAULTS))}=0.5@1.5`);
  const { kind, value } = parseFault(spec, {} as ChartSet);
  assert(Object.hasOwn(FAULTS, kind) && value >= 0);
}

async function datasets(folder: string): Promise<Trial> {
  const cell = await loadCell("follow");
  const [card] = resolveSkill(cell, "follow").cards;
  const [info, data] = [INFO_FILE, "data/file-000.parquet"].map((name) => join(folder, name));
  return async (random) => {
    cpSync(join(SAMPLES, "dataset"), folder, { recursive: true });
    if (random.uniform() < 0.2) writeFileSync(info, mutateJson(random, readFileSync(info, "utf8")));
    else writeFileSync(data, mutateBytes(random, readFileSync(data)));
    for (const piece of await drain((await openDataset(folder, cell, card)).pieces()))
      if (piece.kind === "asked")
        assert(piece.targets.every((row) => Array.from(row).every(Number.isFinite)));
  };
}

async function images(folder: string): Promise<Trial> {
  const { default: sharp } = await import("sharp");
  // Each case has the same file name.
  sharp.cache(false);
  const image = sharp({ create: { width: 8, height: 8, channels: 3, background: "teal" } });
  const [samples, file] = [
    [await image.png().toBuffer(), await image.jpeg().toBuffer()],
    join(folder, "frame"),
  ] as const;
  return async (random) => {
    writeFileSync(file, mutateBytes(random, pick(random, samples)));
    const { data, width, height } = await readFrame(file);
    assert.equal(data.length, 3 * width * height);
  };
}

export const userFileTargets: Record<string, Target> = {
  cell: { share: 0.05, open: cells },
  story: { share: 0.05, open: stories },
  fault: { share: 0.2, open: () => faultSpec },
  dataset: { share: 0.1, open: datasets },
  image: { share: 0.05, open: images },
};
