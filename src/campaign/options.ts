import { availableParallelism } from "node:os";
import { z } from "zod";
import { DEFAULT_CELL } from "../cell/find-cell.ts";
import { InputError } from "../errors.ts";
import { checkKeys } from "../runtime/options.ts";

export interface CampaignProgress {
  readonly done: number;
  readonly runs: number;
  /** How many of `done` an earlier call had played. */
  readonly resumed: number;
  readonly failed: number;
  readonly folder: string;
  /** How many workers Redis knows of. Null on the local cores. */
  readonly workers: number | null;
}

/** Where runs are played and kept. None of it changes a run. */
export interface PlayOptions {
  /** Local threads. By default one a core. */
  readonly jobs?: number;
  /** A `redis://` URL. The runs are then played by workers. */
  readonly redis?: string;
  /** By default a folder under `runs/` that is named after the plan. */
  readonly out?: string;
  /** Aborting keeps what is done. The same call then goes on from there. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: CampaignProgress) => void;
}

export interface CampaignOptions extends PlayOptions {
  /** Cell files or ready cells, which take turns. Default `insert`. */
  readonly cells?: readonly string[];
  /** Merged over each cell file. */
  readonly overrides?: Readonly<Record<string, unknown>>;
  /** By default each cell's first. */
  readonly skill?: string;
  /** In all. Default 100. */
  readonly runs?: number;
  /** The first seed. Default 0. */
  readonly seed?: number;
  /** The longest run. By default the skill's deadline, or a few seconds for a skill with no end. */
  readonly durationS?: number;
  /** For every run, each `kind[=value][@when]`. */
  readonly faults?: readonly string[];
  /** The most random faults in one run. Default 3, or 0 if `faults` are given. */
  readonly randomFaults?: number;
  /** By dotted path in the cell file, the values to try. Every combination is played. */
  readonly params?: Readonly<Record<string, readonly unknown[]>>;
}

export const jobsSchema = z.int().min(1).max(256).default(availableParallelism);

export const playSchema = z.object({
  jobs: jobsSchema,
  redis: z.string().optional(),
  out: z.string().min(1).optional(),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: z.custom<PlayOptions["onProgress"]>((value) => typeof value === "function").optional(),
});
export type RunnerOptions = z.output<typeof playSchema>;

const optionsSchema = playSchema.extend({
  cells: z.array(z.string()).min(1).default([DEFAULT_CELL]),
  overrides: z.record(z.string(), z.unknown()).default({}),
  skill: z.string().optional(),
  runs: z.int().min(1).max(1e7).default(100),
  seed: z.uint32().default(0),
  durationS: z.number().positive().max(600).optional(),
  faults: z.array(z.string()).default([]),
  randomFaults: z.int().min(0).max(10).optional(),
  params: z.record(z.string(), z.array(z.json()).min(1)).default({}),
});
export type CheckedOptions = z.output<typeof optionsSchema>;

/** @throws InputError that names each wrong option. */
export function parseOptions<Schema extends z.ZodObject>(schema: Schema, options: object): z.output<Schema> {
  checkKeys(options, Object.keys(schema.shape));
  const parsed = schema.safeParse(options);
  if (parsed.success) return parsed.data;
  throw new InputError(
    parsed.error.issues.map(({ path, message }) => `Option ${path.join(".")}: ${message}.`).join("\n"),
  );
}

export function checkCampaignOptions(options: CampaignOptions): CheckedOptions {
  return parseOptions(optionsSchema, options);
}
