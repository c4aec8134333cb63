import { createPublicKey, type KeyObject } from "node:crypto";
import { z } from "zod";
import { InputError } from "../errors.ts";
import { authenticate, type CardTerms, sealCard, type TrialCard } from "./card.ts";
import { envelopeFor } from "./envelope.ts";
import { HOUR_MS, objectionTo, stagesThat } from "./evidence.ts";
import { load, writeJson } from "./json-file.ts";
import { readSigningKey, trustedKeysOf } from "./keys.ts";
import { line } from "./line.ts";
import {
  allowTuple,
  entriesBefore,
  filesFor,
  type Manifest,
  manifestIn,
  type TrialFiles,
} from "./manifest.ts";
import { besideCell, PROMOTION, type Promotion } from "./promotion.ts";
import { hashOf, remakeTuple } from "./tuple.ts";
import { contactTerms, type StepOptions } from "./widen.ts";

const MAX_HOURS = 24 * 90;

const factsSchema = z.object({
  robot: line,
  calibration: line,
  stop: line,
  holder: line,
  hours: z.number().positive().max(MAX_HOURS).default(8),
  margin: z.number().min(0).max(1).optional(),
  bench: z.boolean().default(false),
});
type Facts = z.output<typeof factsSchema>;

const HINTS: Record<keyof Facts, string> = {
  robot: "the driver's `identity.id`, in one line",
  calibration: "the driver's `identity.calibration`, in one line",
  stop: "one line that names a stop that works without Reins, such as the servos' power switch",
  holder: "the name of the person who holds that stop, in one line",
  hours: `a number above 0 and at most ${MAX_HOURS}`,
  margin: "a number from 0 to 1, in rad or m",
  bench: "true or false",
};

export interface SignOptions extends TrialFiles, StepOptions {
  /** A promotion or its file. By default the one beside the cell. */
  readonly promotion?: Promotion | string;
  /** The robot's `identity.id` and `identity.calibration`. By default those in the promotion. */
  readonly robot?: string;
  readonly calibration?: string;
  /** The stop that works without Reins, and who holds it. */
  readonly stop: string;
  readonly holder: string;
  /** Until the card expires. Default 8. */
  readonly hours?: number;
  /** How far outside its range a joint may be found at the start, in rad or m. By default `robot.maxFollowingError`. */
  readonly margin?: number;
  readonly bench?: boolean;
  /** By default the one in the user's config folder. */
  readonly keyFile?: string;
  /** Asks a person whether the limits that the cell marks as assumed are right for this robot. */
  confirmLimits?(limits: readonly string[]): boolean | Promise<boolean>;
  /** Asks a person whether to sign a tuple that was rolled back from, at that time. */
  confirmRolledBack?(time: string): boolean | Promise<boolean>;
  /** Shows the terms to a person. Only `true` signs. */
  confirm(terms: CardTerms): boolean | Promise<boolean>;
}

export interface Signed extends Required<TrialFiles> {
  readonly card: TrialCard;
}

function factsOf(options: SignOptions, { robot: heard }: Promotion): Facts {
  const { robot = heard?.id, calibration = heard?.calibration } = options;
  const { data: facts, error } = factsSchema.safeParse({ ...options, robot, calibration });
  if (!facts) {
    const keys = new Set(error.issues.map(({ path }) => path[0] as keyof Facts));
    throw new InputError(
      [...keys].map((key) => `--${key} is missing or wrong. Give ${HINTS[key]}.`).join("\n"),
    );
  }
  if (!heard || (heard.id === robot && heard.calibration === calibration)) return facts;
  throw new InputError(
    `The promotion was made with robot "${heard.id}", calibration "${heard.calibration}". Run \`reins promote\` with this one.`,
  );
}

async function confirmedLimits({ cell, confirmLimits }: SignOptions): Promise<string[]> {
  const limits = Object.values(cell.robot.joints).flatMap(({ assumed = [] }, joint) =>
    assumed.map((limit) => `${cell.limits.joints[joint]}.${limit} = ${cell.limits[limit][joint]}`),
  );
  for (const [name, { driver }] of Object.entries(cell.robot.joints))
    if (driver?.assumed) limits.push(`${name}.driver = sign ${driver.sign} and offset ${driver.offset}`);
  if (limits.length === 0 || (await confirmLimits?.(limits)) === true) return limits;
  throw new InputError(
    `These limits are only assumed: ${limits.join(", ")}. Check them against the robot, then confirm them with --confirm-limits.`,
  );
}

async function confirmedRollback(
  { confirmRolledBack }: SignOptions,
  time: string | undefined,
): Promise<Pick<CardTerms, "rolledBackAt">> {
  if (time === undefined) return {};
  if ((await confirmRolledBack?.(time)) === true) return { rolledBackAt: time };
  throw new InputError(
    `A person rolled back from this tuple at ${time}. Promote another, or sign it with --despite-rollback.`,
  );
}

/** The last of these cards that was signed for this robot. It may have expired: the new one covers it. */
async function lastSigned(
  entries: Manifest["allowed"],
  facts: Facts,
  key: KeyObject,
): Promise<CardTerms | null> {
  const trusted = [createPublicKey(key), ...(await trustedKeysOf(undefined))];
  for (const entry of entries.toReversed()) {
    const card = authenticate(entry.card, trusted);
    if (typeof card === "string") continue;
    const { tuple, robot } = card.terms;
    if (
      tuple.hash === entry.tuple.hash &&
      robot.id === facts.robot &&
      robot.calibration === facts.calibration
    )
      return card.terms;
  }
  return null;
}

/** Signs a trial card, saves it and lists its tuple in the manifest. Null if the person does not confirm. */
export async function signCard(options: SignOptions): Promise<Signed | null> {
  const { cell } = options;
  const files = filesFor(cell, options);
  const promotion = await load(PROMOTION, options.promotion ?? besideCell(cell, "promotion"));
  const tuple = { ...remakeTuple(cell, promotion.tuple), proof: promotion.tuple.proof };
  const objection = objectionTo(promotion, tuple, cell);
  if (objection) throw new InputError(`${objection} Mend that, and run \`reins promote\` again.`);
  const facts = factsOf(options, promotion);
  const key = await readSigningKey(cell.folder, options.keyFile);
  const { allowed, rolledBack } = await manifestIn(files.manifestFile);
  const last = await lastSigned(allowed, facts, key);
  const before = await lastSigned(await entriesBefore(files.manifestFile, tuple), facts, key);
  const terms: CardTerms = {
    ...(await contactTerms(options, tuple, last?.step)),
    ...(await confirmedRollback(options, rolledBack?.[tuple.hash])),
    cell: cell.name,
    tuple,
    bench: facts.bench,
    robot: { id: facts.robot, calibration: facts.calibration },
    evidence: {
      promotionHash: hashOf(promotion),
      time: promotion.time,
      passed: stagesThat("passed", promotion),
      untested: stagesThat("untested", promotion),
      untestedFaults: promotion.untestedFaults ?? [],
      confirmedLimits: await confirmedLimits(options),
    },
    envelope: envelopeFor(cell, tuple.skill, facts.margin ?? cell.robot.maxFollowingError),
    expires: new Date(Date.now() + facts.hours * HOUR_MS).toISOString(),
    independentStop: facts.stop,
    stopHolder: facts.holder,
    rollback: before?.tuple ?? null,
  };
  if ((await options.confirm?.(structuredClone(terms))) !== true) return null;
  const card = sealCard(terms, key);
  await allowTuple(files.manifestFile, tuple, card);
  await writeJson(files.cardFile, card);
  return { card, ...files };
}
