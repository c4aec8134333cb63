import { z } from "zod";
import type { Format } from "../trial/json-file.ts";
import { hashSchema, tupleSchema } from "../trial/tuple.ts";

export const VALIDATION_FILE = "validation.json";
export const GATE_NUMBERS = [1, 2, 3, 4, 5, 6] as const;

const checkSchema = z.strictObject({
  name: z.string(),
  passed: z.boolean(),
  /** What was seen. */
  detail: z.string(),
  /** The folder of the run's record and story, from the validation's own. */
  trace: z.string().nullable(),
});
export type GateCheck = z.output<typeof checkSchema>;

/** A gate with no checks has shown nothing. */
export function verdictOf(checks: readonly GateCheck[]): "PASS" | "NO-GO" {
  return checks.length > 0 && checks.every(({ passed }) => passed) ? "PASS" : "NO-GO";
}

const gateSchema = z
  .strictObject({
    gate: z.literal(GATE_NUMBERS),
    title: z.string(),
    verdict: z.enum(["PASS", "NO-GO"]),
    seeds: z.array(z.uint32()),
    checks: z.array(checkSchema),
  })
  .refine(({ verdict, checks }) => verdict === verdictOf(checks), "its verdict is not that of its checks");
export type GateResult = z.output<typeof gateSchema>;

const validationSchema = z.strictObject({
  version: z.literal(1),
  /** Every gate that was asked for passed. */
  passed: z.boolean(),
  /** False after an interrupt. */
  complete: z.boolean(),
  cell: z.string(),
  pinned: z.strictObject({
    reins: z.string(),
    cellHash: z.string(),
    /** Of the scene and the model files. */
    sceneHash: hashSchema,
    /** Of every run's cell, seed and faults. */
    planHash: hashSchema,
    set: z.record(z.string(), z.unknown()),
    faults: z.array(z.string()),
    tuple: tupleSchema,
  }),
  gates: z.array(gateSchema),
  folder: z.string(),
  /** The HTML file. */
  report: z.string(),
});

/** What `validation.json` holds. */
export type Validation = z.output<typeof validationSchema>;

export const VALIDATION: Format<Validation> = {
  name: "validation",
  schema: validationSchema,
  fix: "Make one with `reins validate`.",
};
