import { createRequire } from "node:module";
import type { Cell } from "../../actors/cell/cell.ts";
import type { ModelSource } from "../model/source.ts";

export const REINS_VERSION: string = createRequire(import.meta.url)("reins/package.json").version;

/** What a run with no fault goes through, which is where random faults are aimed. */
export interface Course {
  readonly lengthS: number;
  readonly states: readonly string[];
}

/** One cell with one value for each parameter. */
export interface Variant {
  /** As the user named it. */
  readonly label: string;
  /** A ready cell's name, or an absolute path. */
  readonly source: string;
  readonly params: Readonly<Record<string, unknown>>;
  readonly overrides: Record<string, unknown>;
  readonly cellHash: string;
  readonly sceneHash: string;
  readonly skill: string;
  readonly hasEnd: boolean;
  readonly durationS: number;
  /** Null without random faults. */
  readonly course: Course | null;
}

/** One run that is planned by name, and measured in contact. */
export interface Case {
  /** Fit for a folder. */
  readonly name: string;
  /** Its place among the plan's variants. */
  readonly variant: number;
  readonly seed: number;
  /** Besides the plan's. */
  readonly faults: readonly string[];
  /** Whether its record is kept. */
  readonly recorded: boolean;
  /** Whether its result holds curves to plot. */
  readonly plotted: boolean;
}

/** All that decides the runs. Where and how fast they are played is no part of it. */
export interface Plan {
  /** Of the plan's format. */
  readonly version: 1;
  readonly reins: string;
  readonly runs: number;
  readonly seed: number;
  readonly faults: readonly string[];
  readonly randomFaults: number;
  readonly variants: readonly Variant[];
  /** One for each run. Without them the variants take turns, and the seeds count up. */
  readonly cases?: readonly Case[];
}

/** A plan and all that it names, so that its runs can be played with no file. */
export interface Kit {
  readonly plan: Plan;
  /** By `cellHash`. */
  readonly cells: Record<string, Cell>;
  /** By `sceneHash`. */
  readonly scenes: Record<string, ModelSource>;
}

export function variantOf({ variants, cases }: Plan, index: number): Variant {
  return variants[cases?.[index].variant ?? index % variants.length];
}

export function loadedFor(kit: Kit, { cellHash, sceneHash }: Variant): { cell: Cell; scene: ModelSource } {
  return { cell: kit.cells[cellHash], scene: kit.scenes[sceneHash] };
}
