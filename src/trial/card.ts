import { createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import canonicalize from "canonicalize";
import { z } from "zod";
import { envelopeSchema } from "./envelope.ts";
import type { Format } from "./json-file.ts";
import { fingerprintOf } from "./keys.ts";
import { line } from "./line.ts";
import { STAGES } from "./promotion.ts";
import { STEP_NAMES } from "./steps.ts";
import { hashSchema, tupleSchema } from "./tuple.ts";

const termsSchema = z.strictObject({
  cell: z.string(),
  tuple: tupleSchema,
  /** Whether checkpoint, prompt and tuning may vary, each time with a fresh promotion. */
  bench: z.boolean(),
  robot: z.strictObject({ id: line, calibration: line }),
  evidence: z.strictObject({
    promotionHash: hashSchema,
    time: z.iso.datetime(),
    passed: z.array(z.enum(STAGES)),
    untested: z.array(z.enum(STAGES)),
    /** The fault scenarios that a quick promotion left out. */
    untestedFaults: z.array(line),
    /** The limits that the cell marks as assumed, which the signer has confirmed. */
    confirmedLimits: z.array(z.string()),
  }),
  envelope: envelopeSchema,
  /** Only for a skill with contact. */
  step: z.enum(STEP_NAMES).optional(),
  /** Of the passed gates, where the step lets the tool touch. */
  validationHash: hashSchema.optional(),
  expires: z.iso.datetime(),
  /** The stop that works without Reins. */
  independentStop: line,
  stopHolder: line,
  /** What may drive after a person rolls back. With none, the robot holds. */
  rollback: tupleSchema.nullable(),
  /** When a person rolled back from this very tuple, which the signer was told. */
  rolledBackAt: z.iso.datetime().optional(),
});
export type CardTerms = z.output<typeof termsSchema>;

export const cardSchema = z.strictObject({
  version: z.literal(1),
  terms: termsSchema,
  /** The key's fingerprint. The key itself is never taken from a card. */
  signedBy: z.string().regex(/^[0-9a-f]{32}$/),
  signature: z.base64(),
});
export type TrialCard = z.output<typeof cardSchema>;

export const CARD: Format<TrialCard> = {
  name: "trial card",
  schema: cardSchema,
  fix: "Make one with `reins sign`.",
};

/** The prefix keeps a signature made for anything else from passing as a card's. */
const signedBytes = (terms: CardTerms): Buffer => Buffer.from(`reins trial card 1\n${canonicalize(terms)}`);

export function sealCard(terms: CardTerms, privateKey: KeyObject): TrialCard {
  const signature = sign(null, signedBytes(terms), privateKey).toString("base64");
  return { version: 1, terms, signedBy: fingerprintOf(createPublicKey(privateKey)), signature };
}

function isSignedBy(key: KeyObject, { terms, signature }: TrialCard): boolean {
  try {
    return verify(null, signedBytes(terms), key, Buffer.from(signature, "base64"));
  } catch {
    // Text with a broken character has no canonical form, so it was never signed.
    return false;
  }
}

/** The card, or why nothing on it can be believed. */
export function authenticate(data: unknown, trustedKeys: readonly KeyObject[]): TrialCard | string {
  const { data: card, error } = cardSchema.safeParse(data);
  if (!card) {
    const place = error.issues[0].path.join(".") || "the whole";
    return `The trial card was altered, or is no card of version 1 (see ${place}). ${CARD.fix}`;
  }
  const key = trustedKeys.find((trusted) => fingerprintOf(trusted) === card.signedBy);
  if (!key) return `The trial card is signed by key ${card.signedBy}, which is not trusted here.`;
  return isSignedBy(key, card) ? card : "The trial card was altered after it was signed. Sign a new one.";
}
