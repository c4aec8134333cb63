import type { Story } from "reins";
import { onFollow, onInsert } from "./common.ts";

const UNBROKEN: Story["expect"] = {
  outcome: "running",
  holders: ["proposer"],
  spans: [{ at: 0.5, forS: 1.5, commands: "moving" }],
};

/** Faults between the policy and the runtime. */
export const linkFaults: Story[] = [
  onFollow("delay-is-trimmed", "Replies 300 ms later are trimmed, and the motion is unbroken.", {
    faults: ["delay=300@0.5"],
    expect: { ...UNBROKEN, chunks: [{ chunkId: "C2", verdict: "trimmed" }] },
  }),
  onFollow("delay-past-the-age-limit", "Replies that are too old are never sent, and the arm stops.", {
    faults: ["delay=1100@0.5"],
    durationS: 3.5,
    expect: {
      outcome: "running",
      reasons: ["STALE_OBSERVATION"],
      chunks: [{ chunkId: "C2", verdict: "rejected", reasons: ["STALE_OBSERVATION"], sent: false }],
      states: { fallback: ["DEGRADED"] },
      spans: [{ at: 2.1, commands: "still" }],
    },
  }),
  onFollow("jitter", "Uneven latency does not break the motion.", {
    faults: ["jitter=250"],
    expect: UNBROKEN,
  }),
  onFollow("dropped-reply", "A lost reply is asked for again before the queue runs dry.", {
    faults: ["drop@0.5"],
    expect: { ...UNBROKEN, chunks: [{ chunkId: "C3", verdict: "trimmed", sent: true }] },
  }),
  onFollow("silent-policy", "A policy that falls silent counts as lost.", {
    faults: ["drop=1@0.5"],
    overrides: { policy: { replyTimeoutMs: 1000 }, recovery: { maxRecoveries: 0 } },
    durationS: 4,
    expect: {
      outcome: "held",
      cause: "POLICY_TIMEOUT",
      holders: ["proposer", "fallback"],
      states: { fallback: ["DEGRADED", "SAFE_HOLD"] },
    },
  }),
  onFollow("reordered-reply", "A reply that was overtaken is dropped.", {
    faults: ["reorder@0.5"],
    expect: {
      ...UNBROKEN,
      chunks: [
        { chunkId: "C3", verdict: "trimmed", sent: true },
        { chunkId: "C2", verdict: "rejected", reasons: ["REORDERED"], sent: false },
      ],
    },
  }),
  onFollow("duplicate-reply", "A reply that comes twice has no second effect.", {
    faults: ["duplicate@0.5"],
    expect: {
      ...UNBROKEN,
      chunks: [
        { chunkId: "C2", verdict: "trimmed" },
        { chunkId: "C2", verdict: "ignored" },
      ],
    },
  }),
  ...(
    [
      ["nan", "NON_FINITE"],
      ["jump", "DISCONTINUOUS"],
      ["phase-change", "PHASE_MISMATCH"],
    ] as const
  ).map(([fault, reason]) =>
    onFollow(`${fault}-in-one-reply`, `One chunk is dropped as ${reason} while the last one plays on.`, {
      faults: [`${fault}@0.5`],
      expect: {
        ...UNBROKEN,
        chunks: [{ chunkId: "C2", verdict: "rejected", reasons: [reason], sent: false }],
      },
    }),
  ),
  onFollow("nan-in-every-reply", "With no good chunk the arm never moves, and recoveries run out.", {
    faults: ["nan=100"],
    durationS: 5,
    expect: {
      outcome: "held",
      cause: "NON_FINITE",
      reasons: ["RECOVERIES_SPENT"],
      spans: [{ at: 0, commands: "still" }],
    },
  }),
  onFollow("disconnect-drains", "Live actions play out under the old lease, and then fallback holds.", {
    faults: ["disconnect@0.6"],
    durationS: 2.3,
    expect: {
      outcome: "held",
      cause: "POLICY_LOST",
      holders: ["proposer", "fallback"],
      spans: [
        { at: 0.6, forS: 1, holder: "proposer", commands: "moving" },
        { at: 2.1, holder: "fallback", commands: "still" },
      ],
    },
  }),
  onFollow("disconnect-purges", "On a card that purges, the arm brakes as soon as the policy is lost.", {
    faults: ["disconnect@0.6"],
    overrides: { chunks: { onLoss: "purge" } },
    durationS: 1.2,
    expect: {
      outcome: "held",
      cause: "POLICY_LOST",
      reasons: ["QUEUE_PURGED"],
      spans: [
        { at: 0.6, forS: 0.02, holder: "NONE" },
        { at: 0.9, holder: "fallback", commands: "still" },
      ],
    },
  }),
  onFollow("reconnect-inside-the-window", "The arm goes on by itself, through VALIDATE and in a new epoch.", {
    faults: ["disconnect=0.6@0.6"],
    overrides: { chunks: { onLoss: "purge" }, recovery: { resumeWindowS: 1 } },
    durationS: 2.3,
    expect: {
      outcome: "running",
      holders: ["proposer", "fallback", "proposer"],
      states: { fallback: ["DEGRADED", "VALIDATE", "RUNNING"] },
      spans: [{ at: 1.9, forS: 0.4, commands: "moving" }],
    },
  }),
  onFollow("reconnect-after-the-window", "An arm that has stood too long waits until a person says so.", {
    faults: ["disconnect=1@0.6"],
    overrides: { chunks: { onLoss: "purge" }, recovery: { resumeWindowS: 0.5 } },
    inputs: [{ at: 2.3, do: "resume" }],
    durationS: 2.8,
    expect: {
      outcome: "running",
      reasons: ["RESUME_WINDOW_PASSED"],
      states: { fallback: ["DEGRADED", "SAFE_HOLD", "VALIDATE", "RUNNING"] },
      spans: [
        { at: 0.9, forS: 1.4, holder: "fallback", commands: "still" },
        { at: 2.5, forS: 0.3, commands: "moving" },
      ],
    },
  }),
  onFollow("policy-throws", "An error is never an action. The policy is greeted again, then followed.", {
    policy: { replies: [{ request: 1, error: "out of memory" }] },
    durationS: 1,
    expect: {
      outcome: "running",
      reasons: ["POLICY_ERROR"],
      messages: ["out of memory"],
      states: { fallback: ["DEGRADED", "VALIDATE", "RUNNING"] },
      spans: [{ at: 0.5, forS: 0.5, commands: "moving" }],
    },
  }),
  onInsert(
    "insert-over-a-bad-link",
    "Jitter, a NaN, a duplicate and a short outage do not cost the insertion.",
    {
      faults: ["jitter=150", "duplicate=5", "nan@PRE_CONTACT", "disconnect=0.4@0.02"],
      expect: { outcome: "succeeded", inserted: true, reasons: ["POLICY_LOST", "NON_FINITE"] },
    },
  ),
];
