import { z } from "zod";
import { positive } from "./values.ts";

export const contactSchema = z.strictObject({
  maxForceN: positive,
  retreatM: positive.describe("The longest retreat along the way in."),
  retreatSpeedMps: positive,
});

export const insertionSchema = z.strictObject({ depthM: positive });
