import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import type { ActionNews } from "../../actors/inputs.ts";

const MAX_WAYPOINTS = 256;

const velocitySchema = z.tuple([z.number(), z.number(), z.number()]);

export function parseVelocity(proposal: unknown): ActionNews {
  const { data } = velocitySchema.safeParse(proposal);
  if (!data) throw new Error("a velocity is three finite numbers, [vx, vy, yawRate]");
  return { kind: "velocity", velocity: data };
}

export function pathParser({ limits }: Cell): (proposal: unknown) => ActionNews {
  const count = limits.joints.length;
  const schema = z.strictObject({
    waypoints: z.array(z.array(z.number()).length(count)).min(1).max(MAX_WAYPOINTS),
    speed: z.number().min(0.01).max(1).default(0.5),
  });
  const wanted = `a path has 1 to ${MAX_WAYPOINTS} \`waypoints\` of ${count} finite numbers, and may have a \`speed\` from 0.01 to 1`;
  return (proposal) => {
    const { data } = schema.safeParse(proposal);
    if (!data) throw new Error(wanted);
    return { kind: "path", ...data };
  };
}
