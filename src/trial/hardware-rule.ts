import type { Cell } from "../../actors/cell/cell.ts";
import type { Input } from "../../actors/inputs.ts";
import type { RobotIdentity } from "../../actors/ports.ts";
import { type Allowed, unlisted } from "./allowlist.ts";
import type { CardTerms, TrialCard } from "./card.ts";
import { envelopeFor, excesses } from "./envelope.ts";
import { benchObjectionTo, laterFailure } from "./evidence.ts";
import type { Papers } from "./papers.ts";
import type { Part } from "./parts.ts";
import { hasContact } from "./steps.ts";
import { changedParts, driverOf, type Tuple, tupleName, tupleOf } from "./tuple.ts";
import { identityOf, isSimulated, type WholeRobot } from "./whole-robot.ts";

const BENCH_PARTS: readonly Part[] = ["checkpoint", "prompt", "tuning"];

export interface Applicant {
  readonly cell: Cell;
  readonly skill?: string;
  readonly robot: WholeRobot;
  readonly papers: Papers;
  /** What came of the policy's first handshake. */
  readonly greeting?: Input;
}

/** What the hardware rule made of a run. It goes into the record's header and the summary. */
export interface Trial {
  /** Why the run is receive-only. Null when the robot may move. */
  readonly refusal: string | null;
  readonly robot: RobotIdentity | null;
  /** Only with a trusted signature. */
  readonly card: TrialCard | null;
  /** What was about to run. Under a bench card it can differ from the card's. */
  readonly tuple: Tuple | null;
}

function robotObjection({ robot: named }: CardTerms, robot: RobotIdentity | null): string | null {
  if (!robot)
    return "The driver has no `identity`. Give it, and any base's, an `id`, a `calibration` and a `driver`.";
  if (robot.id !== named.id) return `The trial card is for robot "${named.id}", and this is "${robot.id}".`;
  if (robot.calibration === named.calibration) return null;
  return `The trial card is for calibration "${named.calibration}", and the robot has "${robot.calibration}".`;
}

function tupleObjection(terms: CardTerms, tuple: Tuple, cell: Cell, papers: Papers): string | null {
  const { promotion, rolledBack } = papers;
  const changed = changedParts(terms.tuple, tuple);
  if (changed.length === 0) return promotion && laterFailure(promotion, terms);
  const fixed = changed.filter((part) => !(terms.bench && BENCH_PARTS.includes(part)));
  if (fixed.length > 0)
    return `The trial card is for tuple ${tupleName(terms.tuple)}, and this run differs in ${fixed.join(", ")}. Promote and sign it.`;
  if (rolledBack?.[tuple.hash])
    return `A person rolled back from tuple ${tupleName(tuple)}, so no bench card covers it. Serve another, or sign it.`;
  const objection = promotion ? benchObjectionTo(promotion, tuple, cell, terms) : "There is no promotion.";
  return (
    objection && `The bench card needs a fresh promotion for the new ${changed.join(", ")}. ${objection}`
  );
}

function envelopeObjection({ envelope }: CardTerms, cell: Cell, skill: string): string | null {
  const beyond = excesses(envelopeFor(cell, skill), envelope);
  return beyond.length > 0 ? `The cell goes beyond the trial card's envelope in ${beyond.join(", ")}.` : null;
}

function stepObjection({ step }: CardTerms, cell: Cell, skill: string): string | null {
  if (step === "sensing") return "The trial card's step is sensing only. Next, sign with --step free-space.";
  return !step && hasContact(cell, skill)
    ? "The skill makes contact, and the trial card names no step."
    : null;
}

function refusalOf(
  { cell, papers, greeting }: Applicant,
  { robot, tuple }: Omit<Trial, "refusal">,
): string | null {
  const { card, allowed } = papers;
  if (card === null) return "The robot does not declare itself simulated, and there is no trial card.";
  if (typeof card === "string") return card;
  const { terms } = card;
  if (Date.now() >= Date.parse(terms.expires)) return expiryMessage(terms);
  const ofRobot = robotObjection(terms, robot);
  if (ofRobot) return ofRobot;
  if (!tuple)
    return `The checkpoint is not known. ${greeting?.type === "policy.lost" ? greeting.message : ""}`;
  return (
    tupleObjection(terms, tuple, cell, papers) ??
    envelopeObjection(terms, cell, tuple.skill) ??
    stepObjection(terms, cell, tuple.skill) ??
    // A bench card's changes stand or fall with the tuple that was signed.
    (allowed && unlisted(terms.tuple, allowed))
  );
}

export function expiryMessage({ expires }: CardTerms): string {
  return `The trial card expired at ${expires}.`;
}

/** Null for a robot that declares itself simulated, which needs no card. */
export function judgeTrial(applicant: Applicant): Trial | null {
  const { cell, skill, robot, papers, greeting } = applicant;
  if (isSimulated(robot)) return null;
  const identity = identityOf(robot);
  const driver = driverOf(robot);
  const found = {
    robot: identity ? { id: identity.id, calibration: identity.calibration, driver } : null,
    card: typeof papers.card === "string" ? null : papers.card,
    tuple:
      greeting?.type === "policy.ready"
        ? tupleOf(cell, { skill, identity: greeting.identity, driver })
        : null,
  };
  return { refusal: refusalOf(applicant, found), ...found };
}

/** On hardware only what the card covers may drive, and after a rollback only what it names for that. */
export function allowedIn(trial: Trial | null, { allowed }: Papers): Allowed {
  if (trial?.refusal === null && trial.card && trial.tuple) {
    const { tuple: signed, rollback } = trial.card.terms;
    const previous = trial.tuple.hash === signed.hash ? rollback : signed;
    const withdrawn = previous && allowed && unlisted(previous, allowed);
    return {
      tuples: [trial.tuple],
      before: (from) => (withdrawn || from?.hash === previous?.hash ? null : previous),
    };
  }
  const placeOf = (tuple: Tuple | null): number =>
    allowed?.findLastIndex(({ hash }) => !tuple || hash === tuple.hash) ?? 0;
  return { tuples: allowed, before: (from) => allowed?.[placeOf(from) - 1] ?? null };
}
