import { z } from "zod";
import type { RobotModel } from "../geometry/model.ts";
import type { JointLimits } from "../motion/limits.ts";
import { actionsSchema, chunkTermsSchema } from "./actions.ts";
import { baseSchema } from "./base.ts";
import { bringupSchema } from "./bringup.ts";
import { camerasSchema } from "./cameras.ts";
import { contactSchema } from "./contact.ts";
import { episodesSchema } from "./episodes.ts";
import { missionSchema } from "./mission.ts";
import { observationSchema } from "./observation.ts";
import { policySchema } from "./policy.ts";
import { robotSchema } from "./robot.ts";
import { simulationSchema } from "./simulation.ts";
import { skillSchema } from "./skill.ts";
import { name, nonNegative } from "./values.ts";
import { worldSchema } from "./world.ts";

const recoverySchema = z.strictObject({
  resumeWindowS: nonNegative
    .default(2)
    .describe("How long after coming to rest the arm may resume by itself."),
  maxRecoveries: z.int().nonnegative().default(5),
  maxReplans: z.int().nonnegative().default(3),
});

export const cellSchema = z.strictObject({
  version: z.literal(1).describe("The version of the cell format."),
  name: z.string().min(1),
  robot: robotSchema,
  base: baseSchema.optional().describe("A mobile base. With one, `world` is in the map's frame."),
  mission: missionSchema.optional(),
  world: worldSchema.prefault({}),
  actions: actionsSchema.prefault({}),
  observation: observationSchema.prefault({}),
  cameras: camerasSchema.default({}),
  episodes: episodesSchema.prefault({}),
  chunks: chunkTermsSchema.default({}),
  policy: policySchema.prefault({}),
  recovery: recoverySchema.prefault({}),
  contact: contactSchema.optional(),
  simulation: simulationSchema.prefault({}),
  bringup: bringupSchema.optional().describe("The processes that `reins up` starts."),
  skills: z
    .record(name, skillSchema)
    .prefault({ follow: { version: "1.0.0", cards: [{ name: "follow" }] } })
    .describe("The first is the default. Without any, the policy drives until stopped."),
});
export type CellSettings = z.output<typeof cellSchema>;

/** A checked cell file with its model read in. Plain JSON, so it can cross threads and be recorded. */
export interface Cell extends CellSettings {
  readonly model: RobotModel;
  readonly limits: JointLimits;
  /** The host's module of guards and skills, if the cell was loaded with one. */
  readonly extension: { readonly name: string; readonly version: string; readonly guards: string[] } | null;
  /** Canonical: comments, key order and `folder` do not change it. */
  readonly hash: string;
  /** What the cell's relative paths start from. */
  readonly folder: string;
}
