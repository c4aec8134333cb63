import { existsSync } from "node:fs";
import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import { InputError } from "../errors.ts";
import { cardSchema, type TrialCard } from "./card.ts";
import { type Format, load, writeJson } from "./json-file.ts";
import type { Part } from "./parts.ts";
import { besideCell } from "./promotion.ts";
import { changedParts, hashSchema, remakeTuple, type Tuple, tupleSchema } from "./tuple.ts";

const manifestSchema = z.strictObject({
  version: z.literal(1),
  /** Oldest first. The last is the one in use. */
  allowed: z.array(z.strictObject({ tuple: tupleSchema, card: cardSchema.optional() })),
  /** By tuple hash, when a person last rolled back from it. */
  rolledBack: z.record(hashSchema, z.iso.datetime()).optional(),
});

/** The tuples that may drive a cell. It can only narrow what a trial card permits. */
export type Manifest = z.output<typeof manifestSchema>;

export const MANIFEST: Format<Manifest> = {
  name: "manifest",
  schema: manifestSchema,
  fix: "`reins sign` writes one.",
};

/** Where the two files lie. By default beside the cell. */
export interface TrialFiles {
  readonly manifestFile?: string;
  readonly cardFile?: string;
}

export function filesFor(cell: Cell, { manifestFile, cardFile }: TrialFiles): Required<TrialFiles> {
  return {
    manifestFile: manifestFile ?? besideCell(cell, "manifest"),
    cardFile: cardFile ?? besideCell(cell, "card"),
  };
}

export async function manifestIn(file: string): Promise<Manifest> {
  return existsSync(file) ? load(MANIFEST, file) : { version: 1, allowed: [] };
}

/** The manifest's entries, less the tuple that is about to become its last. */
export async function entriesBefore(file: string, tuple: Tuple): Promise<Manifest["allowed"]> {
  return (await manifestIn(file)).allowed.filter((entry) => entry.tuple.hash !== tuple.hash);
}

/** Lists a tuple last, as the one in use. */
export async function allowTuple(file: string, tuple: Tuple, card?: TrialCard): Promise<void> {
  const allowed = [...(await entriesBefore(file, tuple)), { tuple, card }];
  await writeJson(file, { ...(await manifestIn(file)), allowed });
}

export interface Rollback {
  readonly withdrawn: Tuple;
  /** Its `checkpoint` and `configHash` are what to serve. */
  readonly selected: Tuple;
  /** The parts of the cell that must be put back too. */
  readonly restore: readonly Part[];
  /** The selected tuple's card, now back in its file. */
  readonly card: { readonly file: string; readonly expires: string } | null;
}

/** Takes the last tuple off the manifest, and so selects the one before. */
export async function rollBack(cell: Cell, files: TrialFiles = {}): Promise<Rollback> {
  const { manifestFile, cardFile } = filesFor(cell, files);
  const { allowed, rolledBack } = await load(MANIFEST, manifestFile);
  if (allowed.length < 2)
    throw new InputError(`${manifestFile} lists no earlier tuple to roll back to. Promote and sign another.`);
  const [{ tuple: selected, card }, { tuple: withdrawn }] = allowed.slice(-2);
  const restore: Part[] = Object.hasOwn(cell.skills, selected.skill)
    ? changedParts(selected, remakeTuple(cell, selected))
    : ["skill"];
  await writeJson(manifestFile, {
    version: 1,
    allowed: allowed.slice(0, -1),
    rolledBack: { ...rolledBack, [withdrawn.hash]: new Date().toISOString() },
  });
  if (card) await writeJson(cardFile, card);
  return {
    withdrawn,
    selected,
    restore,
    card: card ? { file: cardFile, expires: card.terms.expires } : null,
  };
}
