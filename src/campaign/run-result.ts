import { z } from "zod";
import { contactResultSchema } from "./contact-result.ts";

export const FALSE_SUCCESS = "A false success: the simulator says that the part is not in its place.";

export const runResultSchema = z.strictObject({
  version: z.literal(1).describe("Of a result's format."),
  index: z.int().nonnegative(),
  cell: z.string(),
  seed: z.uint32(),
  params: z.record(z.string(), z.unknown()),
  faults: z.array(z.string()),
  idleFaults: z.array(z.string()).describe("Each `kind@when` that never came into play."),
  person: z.boolean(),
  outcome: z.enum(["succeeded", "running", "held", "failed", "estop", "recover_required", "threw"]),
  success: z.boolean().describe("The skill succeeded or, if it has no end, was still running."),
  inserted: z
    .boolean()
    .nullable()
    .describe("The simulator's own judgement. Null with no hole and no delivery."),
  cause: z.string().nullable(),
  reasons: z.array(z.string()),
  commandHash: z.string().nullable(),
  figures: z.record(z.string(), z.number()),
  contact: contactResultSchema.nullable().describe("Null for a cell with no `contact`."),
  promises: z.record(z.string(), z.boolean()).describe("Whether each held."),
  problems: z.array(z.string()).describe("Why the run is a failure. Empty if it is none."),
});

/** One line of a campaign's `results.jsonl`. */
export type RunResult = z.output<typeof runResultSchema>;

/** Somewhere that runs are played. */
export interface Player {
  /** How many runs to ask for at once. */
  readonly width: number;
  readonly workers: number | null;
  play(index: number): Promise<RunResult>;
  /** Runs that are under way reject. */
  close(): Promise<void>;
}
