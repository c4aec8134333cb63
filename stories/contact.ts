import type { ReasonCode, Story } from "reins";
import { onInsert, onlySkill, PRESS, UP_TO_CONTACT } from "./common.ts";

/** Over the hole, with the peg's tip clear of the fixture. The tool is at 0.095 with the tip at the mouth. */
const OUT_OF_THE_HOLE: Story["expect"]["toolEndsIn"] = {
  minM: [0.355, 0.155, 0.097],
  maxM: [0.365, 0.165, 0.125],
};

function retreats(name: string, fault: string, cause: ReasonCode, description: string): Story {
  return onInsert(name, description, {
    faults: [fault],
    expect: {
      outcome: "held",
      cause,
      without: ["RETREAT_BLOCKED"],
      holders: [...UP_TO_CONTACT, "fallback"],
      states: { fallback: ["CONTACT_FALLBACK"] },
      toolEndsIn: OUT_OF_THE_HOLE,
      inserted: false,
    },
  });
}

const BACKS_OUT = {
  outcome: "held",
  without: ["RETREAT_BLOCKED"],
  never: ["SEATED", "VERIFY"],
  toolEndsIn: OUT_OF_THE_HOLE,
  inserted: false,
} satisfies Story["expect"];

const DOWN = [Math.PI, 0, 0];
const ON_TABLE = [{ links: ["left_finger", "right_finger"], surfaces: ["table"], depthM: 0.01 }];
const fingersOnTable = { mode: "admittance", touch: ON_TABLE };
const C41_TERMS = {
  actions: { space: "cartesian", anchor: "previous", rateHz: 100 },
  chunks: { maxObservationAgeMs: 120, maxActionAgeMs: 120 },
};
const descent = (stepM: number): number[][] => Array.from({ length: 12 }, () => [0, 0, -stepM, 0, 0, 0]);

export const contact: Story[] = [
  retreats(
    "stale-wrench",
    "stale-wrench@CONTACT",
    "STALE_WRENCH",
    "The wrench freezes as contact begins. Fallback backs away along the way in.",
  ),
  retreats(
    "wrong-normal",
    "wrong-normal@CONTACT",
    "WRONG_NORMAL",
    "The force points the wrong way, and fallback retreats.",
  ),
  retreats(
    "controller-crash",
    "controller-crash@INSERT",
    "CONTACT_FAILED",
    "The contact owner throws in the hole, and fallback retreats without it.",
  ),
  onInsert("object-stuck", "A peg that jams half way in is never called seated.", {
    faults: ["object-stuck@INSERT"],
    expect: {
      outcome: "held",
      cause: "CONTACT_JAM",
      reasons: ["RETREAT_BLOCKED"],
      holders: [...UP_TO_CONTACT, "fallback"],
      never: ["SEATED", "VERIFY"],
      inserted: false,
    },
  }),
  onInsert("impedance", "A torque-controlled arm seats the peg as a spring and damper.", {
    overrides: { contact: { controller: "impedance" } },
    expect: {
      outcome: "succeeded",
      inserted: true,
      states: { contact: ["CONTACT_CANDIDATE", "CONTACT_CONFIRMED", "INSERT", "SEATED"] },
    },
  }),
  onInsert("search", "The peg lands on the rim, well beyond the chamfer, and a spiral finds the hole.", {
    seed: 7,
    overrides: { simulation: { holeErrorM: 0.011 } },
    expect: { outcome: "succeeded", inserted: true, states: { contact: ["SEARCH", "ALIGN", "SEATED"] } },
  }),
  onInsert("blocked-hole", "Something lies just above the seat. The force is right, and the depth is not.", {
    seed: 1,
    overrides: { simulation: { holeBlockedShare: 1 } },
    expect: { ...BACKS_OUT, cause: "CONTACT_JAM", states: { contact: ["UNWEDGE", "RETREAT"] } },
  }),
  onInsert("missing-hole", "The search ends at its radius, and the retreat lifts the peg from there.", {
    overrides: { simulation: { holeMissingShare: 1 } },
    expect: {
      ...BACKS_OUT,
      cause: "SEARCH_EXHAUSTED",
      states: { contact: ["SEARCH", "RETREAT"] },
      toolEndsIn: { minM: [0.345, 0.145, 0.105], maxM: [0.375, 0.175, 0.125] },
    },
  }),
  onInsert(
    "insert-after-a-retreat",
    "Only a person restarts after a retreat, and it is from before contact.",
    {
      faults: ["stale-wrench=0.1@INSERT"],
      inputs: [{ at: "awaitingPerson", afterS: 0.2, do: "resume" }],
      expect: {
        outcome: "succeeded",
        inserted: true,
        holders: [...UP_TO_CONTACT, "fallback", "proposer", "contact", "task", "task"],
      },
    },
  ),
  onInsert("no-contact-without-a-wrench", "With a stale wrench the arm holds short of contact.", {
    faults: ["stale-wrench@transport"],
    expect: { outcome: "held", reasons: ["STALE_WRENCH"], never: ["CONTACT"], toolEndsIn: OUT_OF_THE_HOLE },
  }),
  onInsert("c41", "The reference trace: C41 is not late, and is still no longer true of the world.", {
    overrides: {
      world: { workspace: null, frames: { table: { atM: [0.3, -0.07, 0.01037], rpyRad: DOWN } } },
      ...onlySkill({
        cards: [
          // Six leases, so that the approach has epoch 7.
          ...[1, 2, 3, 4].map((lease) => ({
            name: `wait-${lease}`,
            holder: "task",
            until: ["modeAcknowledged"],
          })),
          { name: "hover", holder: "task", moves: [{ to: "table", offsetM: [0, 0, 0.01] }] },
          {
            name: "lower",
            holder: "task",
            touch: ON_TABLE,
            moves: [{ to: "table", straight: true, speed: 0.1 }],
          },
          {
            name: "approach",
            state: "PRE_CONTACT",
            ...fingersOnTable,
            ...C41_TERMS,
            goal: { frame: "table", offsetM: [0, 0, -0.005] },
            until: ["poseInTolerance"],
          },
          {
            name: "press",
            state: "CONTACT",
            holder: "contact",
            ...fingersOnTable,
            ...C41_TERMS,
            insertion: PRESS,
            until: ["approved"],
          },
        ],
      }),
    },
    policy: {
      replies: [
        { card: "approach", actions: descent(0.0006), latencyMs: 103 },
        { card: "approach", request: 1, chunkId: "C40", latencyMs: 1 },
        { card: "approach", request: 2, chunkId: "C41" },
      ],
    },
    durationS: 1.8,
    expect: {
      outcome: "running",
      states: { task: ["PRE_CONTACT", "CONTACT"] },
      chunks: [
        { chunkId: "C40", verdict: "accepted", sent: true },
        {
          chunkId: "C41",
          verdict: "rejected",
          reasons: ["PHASE_MISMATCH", "STATE_DIVERGED", "OLD_QUEUE_EPOCH"],
          sent: false,
        },
      ],
    },
  }),
];
