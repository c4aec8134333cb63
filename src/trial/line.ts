import { z } from "zod";

/** No control characters, which could hide part of a card from its reviewer. */
export const line = z.string().regex(/^(?=.*\S)\P{C}{1,200}$/u, "write one line of at most 200 characters");
