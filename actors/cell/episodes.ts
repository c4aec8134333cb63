import { z } from "zod";
import { positive } from "./values.ts";

export const episodesSchema = z.strictObject({ timeLimitS: positive.optional() });
