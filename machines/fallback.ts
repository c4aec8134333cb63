import { assign, emit, setup } from "xstate";
import { REASONS, RESPONSES, type Response, severityOf } from "./reasons.ts";
import type { HeardBy } from "./routing.ts";
import type { Signal } from "./signals.ts";

/** What fallback may do without a person. */
export interface RecoveryBounds {
  readonly maxRecoveries: number;
  readonly maxReplans: number;
  readonly mayRetreat: boolean;
}

export interface FallbackContext {
  readonly bounds: RecoveryBounds;
  /** Of the response in force. Zero while running. */
  readonly severity: number;
  readonly needsPerson: boolean;
  readonly policyUp: boolean;
  readonly recoveries: number;
  readonly replans: number;
}

export type FallbackEvent =
  | HeardBy<"fallback">
  /** A fresh state shows the arm at rest, inside the resume window. */
  | { type: "rest.confirmed" }
  | { type: "window.passed" }
  | { type: "retreat.ended" };

const STOP_SEVERITY = RESPONSES.CONTROLLER_STOP.severity;
const severityIn = (event: FallbackEvent): number => (event.type === "fault" ? severityOf(event.reason) : 0);
const letsGo = (event: FallbackEvent): boolean =>
  event.type === "fault" && ["HOLD_REQUESTED", "HUMAN_FAILED", "PERMIT_ENDED"].includes(event.reason);

const chart = setup({
  types: {
    context: {} as FallbackContext,
    events: {} as FallbackEvent,
    emitted: {} as Signal,
    input: {} as RecoveryBounds,
    tags: {} as "awaitingPerson" | "recovering" | "retreating",
  },
  guards: {
    escalatesTo: ({ context, event }, params: { response: Response }) =>
      severityIn(event) === RESPONSES[params.response].severity && severityIn(event) > context.severity,
    stopsAgain: ({ context, event }) =>
      severityIn(event) >= STOP_SEVERITY && severityIn(event) <= context.severity,
    handoffFailed: ({ event }) =>
      event.type === "fault" && (event.reason === "ACK_TIMEOUT" || event.reason === "NOT_AT_REST"),
    personLetsGo: ({ event }) => letsGo(event),
    jogMustEnd: ({ event }) => letsGo(event) || (event.type === "fault" && event.reason === "ARM_DISPLACED"),
    fallbackHolds: ({ event }) => event.type === "lease.granted" && event.lease.holder === "fallback",
    notStopped: ({ context }) => context.severity < STOP_SEVERITY,
    needsPerson: ({ context }) => context.needsPerson,
    retreatForbidden: ({ context }) => !context.bounds.mayRetreat,
    policyIsUp: ({ context }) => context.policyUp,
    recoveriesSpent: ({ context }) => context.recoveries >= context.bounds.maxRecoveries,
    replansSpent: ({ context }) => context.replans >= context.bounds.maxReplans,
  },
  actions: {
    respond: assign((_, params: { response: Response }) => ({
      severity: RESPONSES[params.response].severity,
    })),
    noteFault: assign({
      needsPerson: ({ context, event }) =>
        context.needsPerson || (event.type === "fault" && !REASONS[event.reason].selfRecovers),
    }),
    notePolicy: assign({ policyUp: ({ event }) => event.type === "policy.restored" }),
    forgetFault: assign({ severity: 0, needsPerson: false }),
    spendRecovery: assign({ recoveries: ({ context }) => context.recoveries + 1 }),
    spendReplan: assign({ replans: ({ context }) => context.replans + 1 }),
    renewBudgets: assign({ recoveries: 0, replans: 0 }),
    suspendTask: emit({ type: "task.suspend", forPerson: false }),
    suspendTaskForPerson: emit({ type: "task.suspend", forPerson: true }),
    resumeTask: emit({ type: "task.resume" }),
    closeAdmission: emit({ type: "policy.close" }),
    takeLease: emit({ type: "lease.request", holder: "fallback", mode: "position", settle: "rest" }),
    giveLeaseToPerson: emit({ type: "lease.request", holder: "human", mode: "position", settle: "rest" }),
    latchStop: emit({ type: "stop.latch" }),
    unlatchStop: emit({ type: "stop.unlatch" }),
    reportSpent: emit({ type: "fault", reason: "RECOVERIES_SPENT" }),
    reportWindow: emit({ type: "fault", reason: "RESUME_WINDOW_PASSED" }),
  },
});

const AWAIT_PERSON = "#fallback.SAFE_HOLD.awaitingPerson";
const VALIDATE = "#fallback.VALIDATE";
const respond = <Name extends Response>(response: Name) =>
  ({ type: "respond", params: { response } }) as const;
const byPerson = { target: VALIDATE, actions: "renewBudgets" } as const;

const stopping = {
  description: "The robot brakes, and the lease passes to fallback.",
  entry: "takeLease",
  on: { "lease.granted": { guard: "fallbackHolds", target: "recovering" } },
} as const;

const recovering = <Onward>(spent: "recoveriesSpent" | "replansSpent", onward: Onward) =>
  ({
    description: "It holds, and may go on by itself while its budget and the resume window last.",
    tags: "recovering",
    always: [
      { guard: "needsPerson", target: AWAIT_PERSON },
      { guard: spent, target: AWAIT_PERSON, actions: "reportSpent" },
    ],
    on: { "window.passed": { target: AWAIT_PERSON, actions: "reportWindow" }, "rest.confirmed": onward },
  }) as const;

const stop = (response: "CONTROLLER_STOP" | "E_STOP", description: string) =>
  ({
    description,
    entry: [respond(response), "latchStop", "suspendTask"],
    tags: "awaitingPerson",
    initial: "latched",
    states: {
      latched: {
        description: "The stop stays until its cause is gone and a person resets.",
        on: { "safety.cleared": "reset" },
      },
      reset: {
        description: "The stop is reset. Motion takes a separate resume or takeover.",
        on: {
          fault: { guard: "stopsAgain", target: "latched" },
          "person.resume": { target: VALIDATE, actions: ["unlatchStop", "renewBudgets"] },
          "person.takeover": { target: "#fallback.HUMAN_RECOVERY.driving", actions: "unlatchStop" },
        },
      },
    },
  }) as const;

export const fallbackChart = chart.createMachine({
  id: "fallback",
  description:
    "The response to each reason code, and the way back. A response gives way only to a more severe one.",
  context: ({ input }) => ({
    bounds: input,
    severity: 0,
    needsPerson: false,
    policyUp: false,
    recoveries: 0,
    replans: 0,
  }),
  initial: "RUNNING",
  on: {
    fault: [
      ...(Object.keys(RESPONSES) as Response[]).map(
        (response) =>
          ({
            guard: { type: "escalatesTo", params: { response } },
            target: `.${response}`,
            actions: "noteFault",
          }) as const,
      ),
      { actions: "noteFault" },
    ],
    "person.takeover": { guard: "notStopped", target: ".HUMAN_RECOVERY.driving" },
    "policy.restored": { actions: "notePolicy" },
    "policy.down": { actions: "notePolicy" },
  },
  states: {
    RUNNING: {
      description: "No response is in force.",
      on: { "episode.started": { actions: "renewBudgets" } },
    },
    VALIDATE: {
      description: "The task checks its evidence again before it goes on.",
      entry: ["forgetFault", "resumeTask"],
      on: { "task.validated": "RUNNING" },
    },
    DEGRADED: {
      description: "The policy is lost or unfit. Admission is closed, and the task is suspended.",
      entry: [respond("DEGRADED"), "suspendTask", "closeAdmission"],
      initial: "draining",
      states: {
        draining: {
          description: "Actions that may still play do so.",
          always: { guard: "needsPerson", target: "stopping" },
          on: { "queue.drained": "stopping" },
        },
        stopping,
        recovering: recovering("recoveriesSpent", {
          guard: "policyIsUp",
          target: VALIDATE,
          actions: "spendRecovery",
        } as const),
      },
    },
    REPLAN_OR_RETREAT: {
      description: "The motion is infeasible. The robot stops, and the card may be tried afresh.",
      entry: [respond("REPLAN_OR_RETREAT"), "suspendTask"],
      initial: "stopping",
      states: {
        stopping,
        recovering: recovering("replansSpent", { target: VALIDATE, actions: "spendReplan" } as const),
      },
    },
    SAFE_HOLD: {
      description: "The robot stops, and holds under fallback's lease.",
      entry: [respond("SAFE_HOLD"), "suspendTask"],
      initial: "stopping",
      on: { "person.resume": byPerson },
      states: {
        stopping: {
          ...stopping,
          on: { ...stopping.on, fault: { guard: "handoffFailed", target: "awaitingPerson" } },
        },
        recovering: recovering("recoveriesSpent", { target: VALIDATE, actions: "spendRecovery" } as const),
        awaitingPerson: { description: "Only a person can resume.", tags: "awaitingPerson" },
      },
    },
    HUMAN_RECOVERY: {
      description: "A person is to decide how to go on.",
      entry: [respond("HUMAN_RECOVERY"), "suspendTaskForPerson"],
      tags: "awaitingPerson",
      initial: "holding",
      on: { "person.resume": byPerson },
      states: {
        holding: { description: "Fallback takes the lease, and holds.", entry: "takeLease" },
        driving: {
          description: "The lease goes to the person.",
          entry: "giveLeaseToPerson",
          on: { fault: { guard: "jogMustEnd", target: "holding" } },
        },
      },
    },
    CONTACT_FALLBACK: {
      description: "Contact went wrong. The tool stops and, if the skill allows, backs away.",
      entry: [respond("CONTACT_FALLBACK"), "suspendTask"],
      initial: "stopping",
      on: { fault: { guard: "personLetsGo", target: "HUMAN_RECOVERY.holding" } },
      states: {
        stopping: {
          description: "Fallback takes the lease, to retreat with it.",
          entry: "takeLease",
          on: {
            "lease.granted": { guard: "fallbackHolds", target: "retreating" },
            fault: { guard: "handoffFailed", target: "awaitingPerson" },
          },
        },
        retreating: {
          description: "The last compliant motion is undone, slowly.",
          tags: "retreating",
          always: { guard: "retreatForbidden", target: "awaitingPerson" },
          on: { "retreat.ended": "awaitingPerson" },
        },
        awaitingPerson: {
          description: "The arm holds. Only a person can resume.",
          tags: "awaitingPerson",
          on: { "person.resume": byPerson },
        },
      },
    },
    CONTROLLER_STOP: stop("CONTROLLER_STOP", "The gate has latched its stop, and nobody has the lease."),
    E_STOP: stop("E_STOP", "An emergency stop is latched, and nobody has the lease."),
  },
});
