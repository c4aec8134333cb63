import { z } from "zod";
import { name, nonNegative, positive } from "./values.ts";

export const DEFAULT_RESTARTS = 3;

const ROLES = ["bridge", "estimator", "policy", "runtime", "recorder", "dashboard", "other"] as const;
export type Role = (typeof ROLES)[number];

export const MAX_NODES = 256;
const MAX_WAIT_S = 86_400;

const word = z.string().max(8192);
const argv = z
  .array(word)
  .min(1)
  .max(256)
  .describe("The program, then each argument. It never passes through a shell.");

const fieldRuleSchema = z.strictObject({
  type: z.enum(["boolean", "integer", "number", "string", "booleans", "numbers", "strings"]).optional(),
  equals: z.union([z.boolean(), z.number(), z.string()]).optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  sameAs: z.string().optional().describe("NODE.FIELD, a field of a needed node's evidence."),
});
export type FieldRule = z.output<typeof fieldRuleSchema>;

const evidenceSchema = z.strictObject({
  schema: z.record(name, fieldRuleSchema).default({}).describe("Fields on top of those that the role needs."),
  maxAgeMs: positive
    .min(20)
    .max(MAX_WAIT_S * 1000)
    .default(2000)
    .describe("Evidence that is not reported again within this time expires."),
  maxUncertainty: nonNegative.default(0.1).describe("The most that an estimator may report."),
  allowZeros: z.boolean().default(false).describe("A state of all zeros is real here, not a placeholder."),
});

const probeSchema = z.strictObject({
  http: word
    .optional()
    .describe("A URL that answers with status 2xx. A JSON object in the reply is evidence."),
  policy: word.optional().describe("A policy server's address, as for `reins run --policy`."),
  executor: word.optional().describe("An executor's address, as for `reins run --robot`."),
  file: word.optional().describe("A file that the program writes. A JSON object in it is evidence."),
  timeoutMs: positive
    .max(1000 * MAX_WAIT_S)
    .optional()
    .describe("For one attempt. By default 5000, and for a policy the node's start timeout."),
  anyOwner: z
    .boolean()
    .default(false)
    .describe("Accept an answer from a process that is not the node's own, as in a container."),
});
export type ProbeSettings = z.output<typeof probeSchema>;
export const PROBE_KINDS = ["http", "policy", "executor", "file"] as const;

const nodeSchema = z.strictObject({
  role: z.enum(ROLES).default("other").describe("It sets the evidence needed, and what a failure does."),
  command: argv.optional(),
  cwd: word.optional().describe("From the cell file's folder, which is the default."),
  env: z.record(z.string(), word).default({}),
  needs: z.array(name).max(MAX_NODES).default([]).describe("The nodes that must be ready first."),
  domain: name.optional().describe("Nodes of one domain restart together."),
  once: z.boolean().default(false).describe("A step that runs to its end. Its evidence does not expire."),
  ports: z
    .array(z.int().min(1).max(65_535))
    .max(64)
    .default([])
    .describe("TCP ports that must be free first."),
  evidence: evidenceSchema.prefault({}),
  probe: probeSchema.optional().describe("For a program that reports no evidence itself."),
  startTimeoutS: positive.max(MAX_WAIT_S).default(60).describe("How long it may take to become ready."),
  restarts: z.int().min(0).max(100).default(DEFAULT_RESTARTS),
  onFailure: z
    .enum(["stop", "continue"])
    .default("stop")
    .describe("What a recorder's failure does to the robot."),
  stop: z
    .strictObject({
      command: argv.optional().describe("A hook that runs before the node is signalled."),
      graceS: positive.max(600).default(2).describe("The time for each step: the hook, SIGTERM, SIGKILL."),
    })
    .prefault({}),
});
export type NodeSettings = z.output<typeof nodeSchema>;

export const bringupSchema = z.strictObject({ nodes: z.record(name, nodeSchema) });
export type BringupSettings = z.output<typeof bringupSchema>;
