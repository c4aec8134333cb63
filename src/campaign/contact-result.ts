import { z } from "zod";

const curvesSchema = z.strictObject({
  tS: z.array(z.number()),
  trueN: z.array(z.number()),
  measuredN: z.array(z.number()),
  errorMm: z.array(z.number()),
});
/** Each point is the largest value of its stretch of time, so that no peak is lost. */
export type Curves = z.output<typeof curvesSchema>;

export const contactResultSchema = z.strictObject({
  peakForceN: z.number().describe("The true one, as are all forces here."),
  peakTorqueNm: z.number(),
  endForceN: z.number(),
  peakErrorM: z.number().describe("From the reference to the tool."),
  rmsErrorM: z.number(),
  saturatedMs: z.number(),
  maxSampleAgeMs: z.number(),
  states: z.array(z.string()).describe("Of the contact chart, in the order in which they first came."),
  response: z.string().nullable().describe("The last that fallback entered."),
  touch: z
    .strictObject({
      cosine: z.number().describe("From the measured force to the true one."),
      pushN: z.number().describe("The mean measured force against the tool's axis."),
    })
    .nullable()
    .describe("Null if no touch was confirmed."),
  retreatM: z.number().describe("How far back along the tool's axis it went after the first retreat began."),
  curves: curvesSchema.nullable(),
});

/** From a run's first PRE_CONTACT card on. Error and sample age count only in PRE_CONTACT and CONTACT. */
export type ContactResult = z.output<typeof contactResultSchema>;
