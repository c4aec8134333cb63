import { z } from "zod";

export const positive = z.number().positive();
export const nonNegative = z.number().nonnegative();
export const vec3 = z.tuple([z.number(), z.number(), z.number()]);
export const name = z
  .string()
  .max(64)
  .regex(/^[A-Za-z][\w-]*$/, "a name starts with a letter and has only letters, digits, _ and -");

/** A position in the base frame, turned by roll, pitch and yaw about the fixed axes. */
export const placement = { atM: vec3.default([0, 0, 0]), rpyRad: vec3.default([0, 0, 0]) };
