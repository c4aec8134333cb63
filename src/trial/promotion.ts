import { join } from "node:path";
import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import { type Format, load, writeJson } from "./json-file.ts";
import { line } from "./line.ts";
import { tupleSchema } from "./tuple.ts";

export const STAGES = ["schemas", "charts", "replay", "faults", "controller", "shadow", "trial"] as const;
export type StageName = (typeof STAGES)[number];

const statusSchema = z.enum(["passed", "failed", "untested"]);
export type Status = z.output<typeof statusSchema>;

const checkSchema = z.strictObject({
  name: z.string(),
  status: statusSchema,
  /** What was seen, or why nothing was. */
  detail: z.string(),
  /** Set on a check that tries one of the deployment's fallbacks: its name. `sign` needs these passed. */
  fallback: z.string().optional(),
});
export type Check = z.output<typeof checkSchema>;

/** Untested is never passed, and neither is a stage with no checks. */
function statusOf(checks: readonly Pick<Check, "status">[]): Status {
  if (checks.some(({ status }) => status === "failed")) return "failed";
  return checks.length > 0 && checks.every(({ status }) => status === "passed") ? "passed" : "untested";
}

const stageSchema = z
  .strictObject({ name: z.enum(STAGES), status: statusSchema, checks: z.array(checkSchema) })
  .refine(({ status, checks }) => status === statusOf(checks), "its status is not that of its checks");
export type Stage = z.output<typeof stageSchema>;

export function stageOf(name: StageName, checks: readonly Check[]): Stage {
  return { name, status: statusOf(checks), checks: [...checks] };
}

const promotionSchema = z.strictObject({
  version: z.literal(1),
  tuple: tupleSchema,
  /** When the stages ended, as `toISOString` gives it. */
  time: z.iso.datetime(),
  /** The robot that the controller stage listened to, if any. */
  robot: z.object({ id: z.string(), calibration: z.string() }).optional(),
  /** Only in a quick promotion: the fault scenarios that it left out. */
  untestedFaults: z.array(line).optional(),
  stages: z
    .array(stageSchema)
    .refine(
      (stages) => stages.map(({ name }) => name).join() === STAGES.join(),
      `expected ${STAGES.join(", ")}, in that order`,
    ),
});

/** The evidence for one tuple. */
export type Promotion = z.output<typeof promotionSchema>;

export const PROMOTION: Format<Promotion> = {
  name: "promotion",
  schema: promotionSchema,
  fix: "Make one with `reins promote`.",
};

/** Where a cell's promotion, manifest and trial card lie unless the user says otherwise. */
export function besideCell(
  cell: Cell,
  kind: "promotion" | "manifest" | "card" | "ledger",
  ending = "json",
): string {
  return join(cell.folder, `${cell.name.normalize().replace(/[^\p{L}\p{N}_-]/gu, "_")}.${kind}.${ending}`);
}

export function readPromotion(file: string): Promise<Promotion> {
  return load(PROMOTION, file);
}

export async function writePromotion(file: string, promotion: Promotion): Promise<void> {
  await writeJson(file, await load(PROMOTION, promotion));
}
