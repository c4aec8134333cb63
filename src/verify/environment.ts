import type { ReasonCode } from "../../machines/reasons.ts";
import type { Facts, Truth } from "../../machines/signals.ts";
import { factOf, type TaskPlan } from "../../machines/task.ts";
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
export type Step = { readonly do: keyof typeof REQUESTS } | { readonly do: "event"; readonly event: Cue };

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

/** All that the world can do next, evidence aside. */
export function stepsFrom({ live, stop, doomed }: Watch): Step[] {
  const cues = [
    ...AT_ANY_TIME,
    ...(doomed ? [] : plainEventsOf("task")),
    ...(stop === "on" && !doomed ? plainEventsOf("safety") : []),
    ...(live ? UNDER_A_LEASE : []),
    ...(live && live.mode !== "position" ? UNDER_COMPLIANCE : []),
    ...(live?.holder === "fallback" ? plainEventsOf("fallback") : []),
  ];
  return [...Object.keys(REQUESTS).map((request) => ({ do: request }) as Step), ...cues.map(cue)];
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
export function wayOut({ preconditions }: TaskPlan): Step[] {
  const met = ["robotIsReady", ...preconditions].map((one) => [factOf(one), one === factOf(one)]);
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
  const details = Object.entries("facts" in fields ? fields.facts : fields);
  return [type, details.map(([key, value]) => `${key}: ${value}`).join(", ")].join(" ").trim();
}
