import type { ReasonCode } from "../../machines/reasons.ts";
import type { Facts, Resource, Truth } from "../../machines/signals.ts";
import { factOf, restartNeedsOf, type TaskPlan } from "../../machines/task.ts";
import { ACKNOWLEDGED, type Cue, PLAIN_EVENTS } from "../story/cues.ts";
import type { Watch } from "./monitor.ts";

/** A person's requests as a story names them, and the events that the human owner makes of each. */
export const REQUESTS = {
  hold: ["hold"],
  takeOver: ["takeover"],
  handBack: ["handback"],
  resume: ["resume"],
  reset: ["reset"],
  abort: ["hold", "abort"],
} as const;

/** One thing that the world does. It is also a story's input, less the moment. */
export type Step =
  | { readonly do: keyof typeof REQUESTS }
  | { readonly do: "jogBase" | "jogTool"; readonly velocity: number[]; readonly forMs: number }
  | { readonly do: "event"; readonly event: Cue };

/** By the resource that a person holds: a jog of the other, which asks for its lease. */
const OTHER_JOG: Record<Resource, Step> = {
  arm: { do: "jogBase", velocity: [0, 0, 0], forMs: 1 },
  base: { do: "jogTool", velocity: [0, 0, 0, 0, 0, 0], forMs: 1 },
};

export const cue = (event: Cue): Step => ({ do: "event", event });

const plainEventsOf = (chart: string): Cue[] =>
  Object.entries(PLAIN_EVENTS).flatMap(([type, owner]) => (owner === chart ? [{ type } as Cue] : []));

/** One reason for each response, with and without a person, and those that a guard names. */
const RAISED: readonly ReasonCode[] = [
  "PROPOSER_FAILED",
  "ARM_DISPLACED",
  "ACK_TIMEOUT",
  "HUMAN_FAILED",
  "CONTACT_FAILED",
  "FEASIBILITY_FAILED",
  "SAFETY_FAILED",
];
const REFUSED: readonly ReasonCode[] = ["NON_FINITE", "POSITION_LIMIT", "STATE_DIVERGED", "LOW_CONFIDENCE"];

const AT_ANY_TIME: readonly Cue[] = [
  { type: "trip", reason: "EXTERNAL_STOP" },
  { type: "trip", reason: "STALE_STATE" },
  ...[true, false].map((atRest): Cue => ({ type: "executor.released", atRest })),
  ...ACKNOWLEDGED.map((of): Cue => ({ type: "executor.acknowledged", of })),
  { type: "handoff.timeout", reason: "ACK_TIMEOUT" },
  { type: "handoff.timeout", reason: "NOT_AT_REST" },
  { type: "permit.ended", reason: "PERMIT_ENDED" },
  ...plainEventsOf("proposer"),
  { type: "link.lost", reason: "POLICY_LOST" },
  ...REFUSED.map((reason): Cue => ({ type: "chunk.refused", reason, actionsRemain: false })),
  { type: "chunk.refused", reason: "NON_FINITE", actionsRemain: true },
  ...RAISED.map((reason): Cue => ({ type: "fault", reason })),
];
const UNDER_A_LEASE: readonly Cue[] = [
  ...(["fits", "slowed", "bent"] as const).map((fit): Cue => ({ type: "path.checked", fit })),
  { type: "motion.blocked", reason: "COLLISION" },
];
const UNDER_COMPLIANCE: readonly Cue[] = [
  ...plainEventsOf("contact"),
  { type: "anomaly", reason: "FORCE_LIMIT" },
  ...plainEventsOf("energy"),
  { type: "energy.persisted", reason: "UNEXPLAINED_ENERGY" },
];

/** One executor has the offer right, and the other is silent, behind or wrong. */
const DISPUTES: readonly Cue[] = [
  { type: "executor.acknowledged", of: "the offer", base: "nothing" },
  ...ACKNOWLEDGED.filter((wrong) => wrong !== "the offer").flatMap((wrong): Cue[] => [
    { type: "executor.acknowledged", of: "the offer", base: wrong },
    { type: "executor.acknowledged", of: wrong, base: "the offer" },
  ]),
];

/** The ledger answers late, twice or never, and may hold an earlier run's mission. */
function missionEvents({ cards }: TaskPlan, { task }: Watch): Cue[] {
  const resumePoints = task === "new" ? new Set(cards.map(({ resumeAt }) => resumeAt)) : [];
  return [
    { type: "intent.durable" },
    { type: "recover", reason: "OBJECT_UNKNOWN" },
    ...[...resumePoints].map((card): Cue => ({ type: "mission.resumed", card })),
  ];
}

/** All that the world can do next, evidence and a card's failure aside. */
export function stepsFrom(plan: TaskPlan, watch: Watch): Step[] {
  const { live, stop, doomed } = watch;
  const cues = [
    ...AT_ANY_TIME,
    ...(doomed ? [] : plainEventsOf("task")),
    ...(plan.isMission && !doomed ? missionEvents(plan, watch) : []),
    ...(stop === "on" && !doomed ? plainEventsOf("safety") : []),
    ...(plan.isMission && watch.offer ? DISPUTES : []),
    ...(live ? UNDER_A_LEASE : []),
    ...(live && live.mode !== "position" ? UNDER_COMPLIANCE : []),
    ...(live?.holder === "fallback" ? plainEventsOf("fallback") : []),
  ];
  const jogs = plan.isMission && live?.holder === "human" ? [OTHER_JOG[live.resource]] : [];
  return [...Object.keys(REQUESTS).map((request) => ({ do: request }) as Step), ...jogs, ...cues.map(cue)];
}

/** Every way for these facts to be unknown, false and true. */
export function* everyEvidence([fact, ...others]: readonly string[]): Generator<Facts> {
  if (fact === undefined) yield {};
  else {
    for (const rest of everyEvidence(others))
      for (const truth of ["unknown", false, true] satisfies Truth[]) yield { [fact]: truth, ...rest };
  }
}

/** What a willing world and a person do to get a task going: twice, since one round may only end a hold. */
export function wayOut(plan: TaskPlan): Step[] {
  const needed = ["robotIsReady", ...plan.preconditions, ...restartNeedsOf(plan, plan.cards[0].name)];
  const met = needed.map((one) => [factOf(one), one === factOf(one)]);
  const handoff = [
    cue({ type: "executor.released", atRest: true }),
    cue({ type: "executor.acknowledged", of: "the offer" }),
  ];
  const round: Step[] = [
    ...(["inputs.clear", "start", "queue.dry", "link.ready"] as const).map((type) => cue({ type })),
    ...handoff,
    ...(["retreat.ended", "rest.confirmed"] as const).map((type) => cue({ type })),
    { do: "reset" },
    { do: "resume" },
    cue({ type: "evidence", facts: Object.fromEntries(met) }),
    ...(plan.isMission ? [cue({ type: "intent.durable" })] : []),
    ...handoff,
  ];
  return [...round, ...round];
}

/** A recovery may not rest on a new fault, such as pressing the stop to get out of a hold. */
export function helps(step: Step): boolean {
  if (step.do !== "event") return step.do === "reset" || step.do === "resume";
  return (
    !("reason" in step.event) && step.event.type !== "card.failed" && step.event.type !== "window.passed"
  );
}

export function describeStep(step: Step): string {
  if (step.do !== "event") return `person: ${step.do}`;
  const { type, ...fields } = step.event;
  const details = Object.entries("facts" in fields ? (fields.facts ?? {}) : fields);
  return [type, details.map(([key, value]) => `${key}: ${value}`).join(", ")].join(" ").trim();
}
