import { z } from "zod";

const event = z.object({ atMs: z.number(), why: z.string() });
const transitions = z.array(event.extend({ to: z.string() }));
const proof = z.object({ node: z.string(), lifecycleEpoch: z.number(), heardAtMs: z.number() });
const life = z.object({
  lifecycleEpoch: z.number(),
  startedAtMs: z.number(),
  ready: proof.nullable(),
  failure: event.nullable(),
  record: z.string().nullable(),
});

/** What `explain` and the console read of a manifest. */
const shape = z.object({
  transitions,
  nodes: z.record(z.string(), z.object({ needs: z.array(z.string()), transitions, lives: z.array(life) })),
  permits: z.array(z.object({ serial: z.number(), issuedAtMs: z.number(), snapshot: z.array(proof) })),
  ending: z.object({ kind: z.string(), why: z.string() }).nullable(),
});

/** With no seal yet, only its shape shows that a manifest is damaged. */
export function checkShape(manifest: unknown): void {
  const [issue] = shape.safeParse(manifest).error?.issues ?? [];
  if (issue) throw new Error(`it is malformed at ${issue.path.join(".")}`);
}
