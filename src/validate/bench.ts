import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import type { ContactSettings } from "../../actors/cell/contact.ts";
import { resolveSkill, type Skill } from "../../actors/cell/resolve-skill.ts";
import { addVariant, type Params, withParams } from "../campaign/make-kit.ts";
import { type PlayOptions, playSchema } from "../campaign/options.ts";
import { type Case, type Kit, REINS_VERSION, type Variant } from "../campaign/plan.ts";
import { DEFAULT_CELL } from "../cell/find-cell.ts";
import { InputError } from "../errors.ts";

export interface BenchOptions extends PlayOptions {
  /** A cell file or a ready cell. Default `insert`. */
  readonly cell?: string;
  /** By dotted path in the cell file, a value to put there. */
  readonly set?: Readonly<Record<string, unknown>>;
  /** By default the cell's first. */
  readonly skill?: string;
  /** The first seed. Default 0. */
  readonly seed?: number;
  /** For every run, each `kind[=value][@when]`. */
  readonly faults?: readonly string[];
}

export const benchSchema = playSchema.extend({
  cell: z.string().default(DEFAULT_CELL),
  set: z.record(z.string(), z.json()).default({}),
  skill: z.string().optional(),
  seed: z.uint32().default(0),
  faults: z.array(z.string()).default([]),
});

/** A run as a gate or a comparison asks for it. */
export interface Wanted extends Partial<Omit<Case, "name" | "variant">> {
  readonly name: string;
  /** By dotted path, what differs from the pinned cell. */
  readonly params?: Params;
}

/** The pinned cell, which all runs start from. */
export interface Subject {
  readonly cell: Cell;
  readonly skill: Skill;
  readonly contact: ContactSettings;
  readonly maxForceN: number;
}

function subjectOf({ cells }: Omit<Kit, "plan">, { cellHash, skill: name, label }: Variant): Subject {
  const cell = cells[cellHash];
  const skill = resolveSkill(cell, name);
  const { contact } = cell;
  if (!contact || !skill.cards.some(({ state }) => state === "CONTACT"))
    throw new InputError(
      `${label}: the skill "${name}" has no CONTACT card, so there is no contact to measure. Name another with --skill, or use \`reins campaign\`.`,
    );
  return { cell, skill, contact, maxForceN: Math.min(contact.maxForceN, skill.maxForceN ?? Infinity) };
}

/** Gathers named runs of one cell into a plan for the campaign runner. */
export class Bench {
  private readonly files: Omit<Kit, "plan"> = { cells: {}, scenes: {} };
  private readonly variants = new Map<string, Variant>();
  private readonly cases: Case[] = [];

  constructor(private readonly options: z.output<typeof benchSchema>) {}

  /** @throws InputError if the cell with these parameters does not load, or makes no contact. */
  async subject(params: Params = {}): Promise<Subject> {
    return subjectOf(this.files, await this.variant(params));
  }

  /** Gives the run's index. */
  async add({ params = {}, ...wanted }: Wanted): Promise<number> {
    const own = await this.variant(params);
    const variant = [...this.variants.values()].indexOf(own);
    const plain = { seed: this.options.seed, faults: [], recorded: false, plotted: false };
    return this.cases.push({ ...plain, ...wanted, variant }) - 1;
  }

  kit(): Kit {
    const { cases, options } = this;
    const { seed, faults } = options;
    const head = {
      version: 1 as const,
      reins: REINS_VERSION,
      runs: cases.length,
      seed,
      faults,
      randomFaults: 0,
    };
    return { ...this.files, plan: { ...head, variants: [...this.variants.values()], cases } };
  }

  private async variant(params: Params): Promise<Variant> {
    const { cell, set, skill, faults } = this.options;
    const key = JSON.stringify(params);
    const variant =
      this.variants.get(key) ??
      (await addVariant(this.files, cell, params, { overrides: withParams({}, set), skill, faults }));
    this.variants.set(key, variant);
    return variant;
  }
}
