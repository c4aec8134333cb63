import { existsSync } from "node:fs";
import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import { InputError } from "../errors.ts";
import { authenticate, CARD, type TrialCard } from "./card.ts";
import { load, readJson } from "./json-file.ts";
import { trustedKeysOf } from "./keys.ts";
import { MANIFEST, type Manifest } from "./manifest.ts";
import { besideCell, PROMOTION, type Promotion } from "./promotion.ts";
import type { Tuple } from "./tuple.ts";

export interface TrialOptions {
  /** A signed card, or its file. */
  readonly card: TrialCard | string;
  /** Ed25519 public keys as PEM text. By default those in the user's config folder. */
  readonly trustedKeys?: readonly string[];
  /** The latest promotion, or its file. A change under a bench card needs one. By default the one beside the cell. */
  readonly promotion?: Promotion | string;
}

export interface PaperOptions {
  readonly cell: Cell;
  /** What hardware needs before anything is sent to it. */
  readonly trial?: TrialOptions;
  /** Only the tuples that it lists may drive. With `trial`, by default the one beside the cell. */
  readonly manifest?: Manifest | string;
}

/** A run's files, read and checked. Plain data, so that it can cross threads. */
export interface Papers {
  /** With a trusted signature, or else why it is refused. */
  readonly card: TrialCard | string | null;
  readonly promotion: Promotion | null;
  /** The manifest's tuples. */
  readonly allowed: readonly Tuple[] | null;
  readonly rolledBack?: Manifest["rolledBack"];
}

/** The card beside the cell, if there is one. */
export function trialBeside(cell: Cell): TrialOptions | undefined {
  const card = besideCell(cell, "card");
  return existsSync(card) ? { card } : undefined;
}

export const NO_PAPERS: Papers = { card: null, promotion: null, allowed: null };

const trialSchema = z.strictObject({
  card: z.union([z.string(), z.object({})]),
  trustedKeys: z.array(z.string()).optional(),
  promotion: z.unknown().optional(),
});

async function readCard(trial: TrialOptions): Promise<Papers["card"]> {
  if (!trialSchema.safeParse(trial).success)
    throw new InputError("`trial` takes a `card`, and optionally a `promotion` and a list of `trustedKeys`.");
  const data = typeof trial.card === "string" ? await readJson(CARD, trial.card) : trial.card;
  return authenticate(data, await trustedKeysOf(trial.trustedKeys));
}

export async function readPapers({ cell, trial, manifest: given }: PaperOptions): Promise<Papers> {
  const card = trial === undefined ? null : await readCard(trial);
  const beside = (kind: "manifest" | "promotion"): string | undefined =>
    card && existsSync(besideCell(cell, kind)) ? besideCell(cell, kind) : undefined;
  const promotion = trial?.promotion ?? beside("promotion");
  const source = given ?? beside("manifest");
  const manifest = source === undefined ? null : await load(MANIFEST, source);
  return {
    card,
    promotion: promotion === undefined ? null : await load(PROMOTION, promotion),
    allowed: manifest?.allowed.map(({ tuple }) => tuple) ?? null,
    rolledBack: manifest?.rolledBack,
  };
}

/** Whether the run must know the policy's checkpoint before it can tell if the robot may move. */
export function awaitsHandshake({ card }: Papers): boolean {
  return typeof card === "object" && card !== null;
}
