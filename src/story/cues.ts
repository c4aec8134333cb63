import { z } from "zod";
import { agreedOf } from "../../actors/authority/agreement.ts";
import type { InputOf } from "../../actors/inputs.ts";
import { REASONS, type ReasonCode } from "../../machines/reasons.ts";
import type { ChartName } from "../../machines/routing.ts";
import type { Lease } from "../../machines/signals.ts";

/** The events that carry nothing but their type, and their charts. */
export const PLAIN_EVENTS = {
  start: "task",
  "inputs.clear": "safety",
  "link.ready": "proposer",
  "handshake.overdue": "proposer",
  "queue.low": "proposer",
  "queue.dry": "proposer",
  "reply.overdue": "proposer",
  "chunk.admitted": "proposer",
  "touch.sensed": "contact",
  "touch.faded": "contact",
  "touch.confirmed": "contact",
  "part.misaligned": "contact",
  "part.aligned": "contact",
  "hole.missed": "contact",
  "hole.found": "contact",
  "part.wedged": "contact",
  "part.freed": "contact",
  "part.seated": "contact",
  "account.broken": "energy",
  "energy.gained": "energy",
  "rest.confirmed": "fallback",
  "window.passed": "fallback",
  "retreat.ended": "fallback",
} as const;

const EVENTS_WITH_REASON = {
  trip: "safety",
  "link.lost": "proposer",
  "motion.blocked": "feasibility",
  anomaly: "contact",
  "energy.persisted": "energy",
  "handoff.timeout": "authority",
  "permit.ended": "authority",
} as const;

const CHART_OF = {
  ...PLAIN_EVENTS,
  ...EVENTS_WITH_REASON,
  evidence: "task",
  "card.failed": "task",
  "intent.durable": "task",
  "mission.resumed": "task",
  recover: "task",
  "chunk.refused": "proposer",
  "path.checked": "feasibility",
  "executor.released": "authority",
  "executor.acknowledged": "authority",
} as const;

const keysOf = <Table extends object>(table: Table): (keyof Table & string)[] =>
  Object.keys(table) as (keyof Table & string)[];
/** Each of these events ends in a fault, and fallback has no response to a note. */
const reason = z
  .enum(keysOf(REASONS))
  .refine(
    (code) => REASONS[code].response !== "NOTE",
    "this reason is only a note, and stops nothing. Give one that has a response.",
  );
const facts = z.record(z.string(), z.literal([true, false, "unknown"]));

export const ACKNOWLEDGED = [
  "the offer",
  "the lease before",
  "another id",
  "another epoch",
  "another mode",
] as const;

export const cueSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.enum([...keysOf(PLAIN_EVENTS), "intent.durable"]) }),
  z.strictObject({ type: z.enum([...keysOf(EVENTS_WITH_REASON), "recover", "fault"]), reason }),
  z.strictObject({ type: z.literal("chunk.refused"), reason, actionsRemain: z.boolean() }),
  z.strictObject({ type: z.literal("path.checked"), fit: z.enum(["fits", "slowed", "bent"]) }),
  z.strictObject({ type: z.literal("evidence"), facts }),
  z.strictObject({ type: z.literal("card.failed"), facts: facts.optional() }),
  z.strictObject({ type: z.literal("mission.resumed"), card: z.string() }),
  z.strictObject({ type: z.literal("executor.released"), atRest: z.boolean() }),
  z.strictObject({
    type: z.literal("executor.acknowledged"),
    of: z.enum(ACKNOWLEDGED),
    base: z
      .enum([...ACKNOWLEDGED, "nothing"])
      .optional()
      .describe("What the base says. By default the same."),
  }),
]);

/** What an owner's numerics could tell its chart, or a fault that they could raise. */
export type Cue = z.output<typeof cueSchema>;
type Acknowledged = (typeof ACKNOWLEDGED)[number];

export const chartOf = ({ type }: Cue): ChartName | null => (type === "fault" ? null : CHART_OF[type]);

/** The same lease, had it been given so many epochs earlier. */
export function earlier(lease: Lease, epochs: number): Lease {
  const id = lease.id.replace(/\d+$/, (count) => String(Number(count) - epochs));
  return { ...lease, id, epoch: lease.epoch - epochs };
}

function acknowledgement(of: Acknowledged, offer: Lease): Pick<Lease, "epoch" | "mode"> & { lease: string } {
  const before = earlier(offer, 1);
  return {
    lease: of === "the lease before" || of === "another id" ? before.id : offer.id,
    epoch: of === "the lease before" || of === "another epoch" ? before.epoch : offer.epoch,
    mode: of === "another mode" ? (offer.mode === "position" ? "admittance" : "position") : offer.mode,
  };
}

/** What the authority's owner makes of the two executors' last words. `disputed` is for the monitors alone. */
function joined({ of, base = of }: Extract<Cue, { type: "executor.acknowledged" }>, offer: Lease): object {
  const said = [acknowledgement(of, offer), base === "nothing" ? null : acknowledgement(base, offer)];
  const agreed = agreedOf(said);
  return agreed ? { ...agreed, disputed: base !== of } : { lease: null };
}

const FIRST_LEASE: Lease = { id: "arm-1", epoch: 1, holder: "task", mode: "position", resource: "arm" };

function fieldsOf(cue: Cue, lastOffer: Lease | null): object {
  if (cue.type === "executor.acknowledged") return joined(cue, lastOffer ?? FIRST_LEASE);
  if (cue.type === "card.failed") return { ...cue, why: "the story says so" };
  if (!("reason" in cue)) return cue;
  const code: ReasonCode = cue.reason;
  return { ...cue, finding: { code, message: REASONS[code].trigger } };
}

/** An acknowledgement is told relative to the last lease offered, so that a story need not count epochs. */
export function inputOf(cue: Cue, lastOffer: Lease | null): InputOf<"script.event" | "script.fault"> {
  if (cue.type === "fault") return { type: "script.fault", code: cue.reason };
  const event = { ...fieldsOf(cue, lastOffer), type: cue.type };
  return { type: "script.event", chart: CHART_OF[cue.type], event };
}
