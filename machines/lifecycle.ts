import { assign, emit, setup } from "xstate";

export type LifecycleEvent =
  | { type: "needs.open" }
  | { type: "evidence.valid" }
  | { type: "evidence.refused" }
  | { type: "evidence.expired" }
  | { type: "start.timedOut" }
  | { type: "exited"; isClean: boolean }
  /** The process and all its descendants have ended. */
  | { type: "gone" }
  | { type: "backoff.over" }
  /** Another node's failure takes this one with it. */
  | { type: "recycle" }
  | { type: "shutdown" };

export type LifecycleEffect = { type: "start" | "open" | "close" | "fail" | "stop" | "backOff" | "giveUp" };

export interface LifecycleInput {
  /** A step that runs to its end. */
  readonly once: boolean;
  readonly maxRestarts: number;
}

interface Context extends LifecycleInput {
  readonly lifecycleEpoch: number;
  readonly restarts: number;
}

const fails = { target: "FAILING" } as const;
const whileAlive = {
  exited: fails,
  recycle: { target: "RECYCLING", actions: "stop" },
  shutdown: { target: "STOPPING", actions: "stop" },
} as const;

export const lifecycleChart = setup({
  types: {
    context: {} as Context,
    input: {} as LifecycleInput,
    events: {} as LifecycleEvent,
    emitted: {} as LifecycleEffect,
  },
  guards: {
    runsOnce: ({ context }) => context.once,
    exitedCleanly: ({ event }) => event.type === "exited" && event.isClean,
    hasRestartsLeft: ({ context }) => context.restarts < context.maxRestarts,
  },
  actions: {
    advanceEpoch: assign({ lifecycleEpoch: ({ context }) => context.lifecycleEpoch + 1 }),
    countRestart: assign({ restarts: ({ context }) => context.restarts + 1 }),
    start: emit({ type: "start" }),
    openEdges: emit({ type: "open" }),
    closeEdges: emit({ type: "close" }),
    reportFailure: emit({ type: "fail" }),
    stop: emit({ type: "stop" }),
    backOff: emit({ type: "backOff" }),
    giveUp: emit({ type: "giveUp" }),
  },
}).createMachine({
  id: "lifecycle",
  description:
    "One node of a bring-up. Only READY and DONE open the edges behind it, and only evidence leads there.",
  context: ({ input }) => ({ ...input, lifecycleEpoch: 0, restarts: 0 }),
  initial: "WAITING",
  states: {
    WAITING: {
      description: "No process. A node that it needs has no valid, current evidence.",
      on: { "needs.open": { target: "STARTING", actions: ["advanceEpoch", "start"] }, shutdown: "STOPPED" },
    },
    STARTING: {
      description: "Its process runs, and has proved nothing yet.",
      on: {
        ...whileAlive,
        "evidence.valid": [{ guard: "runsOnce", target: "FINISHING" }, { target: "READY" }],
        "start.timedOut": fails,
      },
    },
    FINISHING: {
      description: "A step has given valid evidence, and must still exit with code 0.",
      on: {
        ...whileAlive,
        exited: [{ guard: "exitedCleanly", target: "CLEARING" }, fails],
        "evidence.refused": "STARTING",
        "start.timedOut": fails,
      },
    },
    CLEARING: {
      description: "A step has ended well. What it left running is being ended.",
      entry: "stop",
      on: { gone: "DONE", recycle: "RECYCLING", shutdown: "STOPPING" },
    },
    READY: {
      description: "Its evidence is valid and current, so the edges behind it are open.",
      entry: "openEdges",
      exit: "closeEdges",
      on: { ...whileAlive, "evidence.refused": fails, "evidence.expired": fails },
    },
    DONE: {
      description: "A step gave valid evidence and ended well, so the edges behind it are open.",
      entry: "openEdges",
      exit: "closeEdges",
      on: { recycle: "WAITING", shutdown: "STOPPED" },
    },
    FAILING: {
      description: "It exited, came too late, or its evidence lapsed. What is left of it is being ended.",
      entry: ["reportFailure", "stop"],
      on: {
        gone: [{ guard: "hasRestartsLeft", target: "BACKING_OFF" }, { target: "FAILED" }],
        shutdown: "STOPPING",
      },
    },
    RECYCLING: {
      description: "It is being ended because of another node's failure, and will start anew.",
      on: { gone: "WAITING", shutdown: "STOPPING" },
    },
    BACKING_OFF: {
      description: "No process. It pauses before a restart.",
      entry: ["countRestart", "backOff"],
      on: { "backoff.over": "WAITING", shutdown: "STOPPED" },
    },
    STOPPING: { description: "It is being ended for good.", on: { gone: "STOPPED" } },
    STOPPED: { description: "Shut down, with no descendant left." },
    FAILED: { description: "It failed with no restart left.", entry: "giveUp" },
  },
});
