import type { Story } from "reins";
import { onFollow, waistAt } from "./common.ts";

/** The waist turns by 0.01 rad with each action. */
const ramp = (count: number): number[][] =>
  Array.from({ length: count }, (_, at) => waistAt(0.01 * (at + 1)));

/** How chunks meet the queue. */
export const queue: Story[] = [
  onFollow("blend", "A new chunk is averaged with the one that is playing.", {
    overrides: { chunks: { merge: "blend" } },
    expect: {
      outcome: "running",
      chunks: [{ chunkId: "C2", verdict: "blended", sent: true }],
      spans: [{ at: 0.3, forS: 1.7, commands: "moving" }],
    },
  }),
  onFollow("play-first", "Only the first ten of fifty actions are played.", {
    overrides: { chunks: { playFirst: 10, synchronous: true } },
    policy: {
      replies: [
        { request: 1, actions: ramp(50) },
        { request: 2, latencyMs: 900 },
      ],
    },
    durationS: 1.2,
    expect: { outcome: "running", endsAt: { q: waistAt(0.1), within: 0.002 } },
  }),
  onFollow("synchronous", "Each chunk is played out before the next is asked for, and pauses are no fault.", {
    overrides: { chunks: { synchronous: true }, policy: { standIn: { count: 15 } } },
    expect: {
      outcome: "running",
      without: ["QUEUE_DRY"],
      holders: ["proposer"],
      chunks: ["C1", "C2", "C3"].map((chunkId) => ({ chunkId, verdict: "accepted", sent: true })),
    },
  }),
  onFollow("late-is-rejected", "A card that does not trim takes a chunk only from its first action.", {
    overrides: { chunks: { late: "reject" } },
    durationS: 2.5,
    expect: {
      outcome: "running",
      chunks: [{ chunkId: "C2", verdict: "rejected", reasons: ["LATE_CHUNK"], sent: false }],
      spans: [{ at: 2.2, forS: 0.3, commands: "moving" }],
    },
  }),
  onFollow("stop-and-go", "A policy too slow for its chunks still works, and is told what it would need.", {
    overrides: { policy: { standIn: { count: 15 } } },
    policy: { path: [{ q: waistAt(0.6), inS: 1 }], replies: [{ latencyMs: 600 }] },
    durationS: 4,
    expect: {
      outcome: "running",
      holders: ["proposer"],
      messages: ["A chunk lasts 500 ms, and at a latency of 600 ms unbroken motion needs 1330 ms"],
      endsAt: { q: waistAt(0.6), within: 0.015 },
    },
  }),
  onFollow("slow-first-reply", "An arm that stood still starts at action 0, however long the reply took.", {
    overrides: { policy: { standIn: { count: 30 } } },
    policy: { replies: [{ latencyMs: 300 }, { request: 1, latencyMs: 700 }] },
    durationS: 4,
    expect: {
      outcome: "running",
      without: ["QUEUE_DRY"],
      chunks: [
        { chunkId: "C1", verdict: "accepted" },
        { chunkId: "C2", verdict: "trimmed" },
      ],
    },
  }),
  onFollow("actions-age-out", "A chunk that outlasts the age limit is stopped short of its end.", {
    overrides: { chunks: { maxObservationAgeMs: 500, maxActionAgeMs: 800, synchronous: true } },
    policy: {
      replies: [
        { request: 1, actions: ramp(50) },
        { request: 2, latencyMs: 490 },
      ],
    },
    durationS: 1.2,
    expect: { outcome: "running", reasons: ["STALE_ACTION"], spans: [{ at: 0.81, commands: "still" }] },
  }),
];
