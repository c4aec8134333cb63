import type { Input, PolicyIdentity } from "../../actors/inputs.ts";
import { changedParts, type Tuple, tupleName } from "./tuple.ts";

/** Why a tuple is not among those listed, by what sets it apart from the nearest. */
export function unlisted(tuple: Tuple, listed: readonly Tuple[]): string | null {
  if (listed.some(({ hash }) => hash === tuple.hash)) return null;
  const distance = (other: Tuple): number => changedParts(tuple, other).length;
  const nearest = listed.toSorted((a, b) => distance(b) - distance(a)).at(-1);
  const why = nearest
    ? `it differs in ${changedParts(tuple, nearest).join(", ")} from the allowed ${tupleName(nearest)}`
    : "none is";
  return `Tuple ${tupleName(tuple)} is not allowed: ${why}.`;
}

const refusal = (message: string): Input => ({ type: "policy.lost", code: "NOT_ALLOWLISTED", message });

export const isRollback = (input: Input): boolean =>
  input.type === "human" && input.request.action === "rollback";

export interface Allowed {
  /** Null lets any tuple drive. */
  readonly tuples: readonly Tuple[] | null;
  /** What a rollback from this tuple selects. */
  before(tuple: Tuple | null): Tuple | null;
}

/** Checks each handshake and chunk on its way to the core. A refusal is an input too, so it replays. */
export class Allowlist {
  /** Of the last handshake that was let through. */
  running: Tuple | null = null;
  private tuples: Allowed["tuples"];
  private selected: Tuple | null = null;

  constructor(
    private readonly tupleFor: (identity: PolicyIdentity) => Tuple,
    private readonly allowed: Allowed,
  ) {
    this.tuples = allowed.tuples;
  }

  screen(inputs: readonly Input[]): readonly Input[] {
    return inputs.length === 0 ? inputs : this.screenAll(inputs);
  }

  /** A rollback goes first, so that it also binds the other inputs of its tick. */
  private screenAll(inputs: readonly Input[]): Input[] {
    const rollbacks = inputs.filter(isRollback);
    return [...rollbacks.map(() => this.rollBack()), ...inputs.map((input) => this.check(input))];
  }

  private check(input: Input): Input {
    if (input.type === "chunk" && this.tuples) {
      const objection = unlisted(this.tupleFor(input.envelope), this.tuples);
      return objection ? refusal(`${input.envelope.chunkId}: ${objection}`) : input;
    }
    if (input.type !== "policy.ready") return input;
    const tuple = this.tupleFor(input.identity);
    const objection = this.tuples && unlisted(tuple, this.tuples);
    if (objection) return refusal(objection);
    this.running = tuple;
    return { ...input, tuple: { hash: tuple.hash, proof: tuple.proof } };
  }

  /** Dropping the link makes the proposer shake hands again. */
  private rollBack(): Input {
    const previous = this.allowed.before(this.selected ?? this.running);
    this.selected = previous ?? this.selected;
    this.tuples = previous ? [previous] : [];
    return refusal(
      previous
        ? `A person rolled back to tuple ${tupleName(previous)}. Serve that, then resume.`
        : "A person rolled back, and there is no earlier tuple. No policy may drive in this run.",
    );
  }
}
