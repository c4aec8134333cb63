import type { ReasonCode, Story } from "reins";
import { HOME, holding, onFollow, waistAt } from "./common.ts";

type Reply = NonNullable<NonNullable<Story["policy"]>["replies"]>[number];

/** The second reply is bad. It is dropped and counted, and the first plays on until the third comes. */
function dropped(
  name: string,
  description: string,
  reply: Reply,
  reasons: ReasonCode[],
  overrides = {},
): Story {
  return onFollow(name, description, {
    overrides,
    policy: { replies: [{ request: 2, ...reply }] },
    expect: {
      outcome: "running",
      holders: ["proposer"],
      chunks: [
        { chunkId: "C2", verdict: "rejected", reasons, sent: false },
        { chunkId: "C3", verdict: "trimmed", sent: true },
      ],
      spans: [{ at: 0.3, commands: "moving" }],
    },
  });
}

export const admission: Story[] = [
  dropped("wrong-shape", "Seven numbers for six joints.", { actions: holding([...HOME, 0], 5) }, [
    "WRONG_SHAPE",
  ]),
  dropped("too-large", "More actions than the cell allows.", { actions: holding(HOME, 61) }, ["TOO_LARGE"], {
    actions: { maxCount: 60 },
  }),
  dropped(
    "old-epoch",
    "An earlier epoch loses, however high its sequence.",
    { queueEpoch: 0, sequence: 999 },
    ["OLD_QUEUE_EPOCH"],
  ),
  dropped("other-mode", "A chunk for another controller mode.", { mode: "admittance" }, ["MODE_MISMATCH"]),
  dropped("other-calibration", "A chunk for another calibration.", { calibrationEpoch: 3 }, [
    "CALIBRATION_MISMATCH",
  ]),
  dropped(
    "not-allowlisted",
    "A chunk from a checkpoint that is not on the list.",
    { checkpoint: "nightly" },
    ["NOT_ALLOWLISTED"],
    {
      policy: { allow: [{ checkpoint: "stand-in" }] },
    },
  ),
  dropped(
    "server-tightens-the-age",
    "The server's own age limit counts when it is the lower.",
    { maxObservationAgeMs: 50 },
    ["STALE_OBSERVATION"],
  ),
  dropped("no-live-action", "Every action is past its age limit on arrival.", { maxActionAgeMs: 80 }, [
    "STALE_ACTION",
  ]),
  dropped(
    "timely-but-elsewhere",
    "A timely chunk starts where the arm is not.",
    { actions: holding(waistAt(-1), 50) },
    ["STATE_DIVERGED"],
  ),
  dropped(
    "every-reason-is-given",
    "A chunk that is wrong in four ways is rejected for all four.",
    { actions: [[0]], mode: "admittance", calibrationEpoch: 3, maxObservationAgeMs: 50 },
    ["WRONG_SHAPE", "MODE_MISMATCH", "CALIBRATION_MISMATCH", "STALE_OBSERVATION"],
  ),
  onFollow("conflicting-duplicate", "A used id comes again with other actions.", {
    policy: { replies: [{ request: 2, chunkId: "C1" }] },
    durationS: 1.5,
    expect: {
      outcome: "running",
      holders: ["proposer"],
      chunks: [
        { chunkId: "C1", verdict: "accepted" },
        { chunkId: "C1", verdict: "rejected", reasons: ["CONFLICTING_DUPLICATE"] },
      ],
    },
  }),
  onFollow("degrees-for-radians", "A chunk far out of range is refused, not clamped.", {
    policy: { replies: [{ actions: holding([0, -11.5, -5.7, 0, 57.3, 0], 50) }] },
    expect: {
      outcome: "held",
      cause: "POSITION_LIMIT",
      spans: [{ at: 0, commands: "still" }],
    },
  }),
  onFollow("low-confidence", "A low score asks for a person.", {
    overrides: { chunks: { minConfidence: 0.5 } },
    policy: { replies: [{ confidence: 0.9 }, { request: 2, confidence: 0.2 }] },
    expect: { outcome: "held", cause: "LOW_CONFIDENCE", states: { fallback: ["HUMAN_RECOVERY"] } },
  }),
  onFollow("out-of-distribution", "An unfamiliar observation makes a hold, which a fresh one at rest ends.", {
    overrides: { chunks: { maxOutOfDistribution: 3 } },
    policy: { replies: [{ request: 2, outOfDistribution: 5 }] },
    expect: {
      outcome: "running",
      chunks: [{ chunkId: "C2", verdict: "rejected", reasons: ["OUT_OF_DISTRIBUTION"], sent: false }],
      states: { fallback: ["SAFE_HOLD", "VALIDATE", "RUNNING"] },
    },
  }),
];
