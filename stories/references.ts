import type { ReasonCode, Story } from "reins";
import { onInsert, onlySkill } from "./common.ts";

const ON_TABLE = [{ links: ["left_finger", "right_finger"], surfaces: ["table"], depthM: 0.01 }];

/** A twist, the force along the tool's axis, and the share of the vertical stiffness. */
const PRESSING = {
  space: "cartesian",
  anchor: "velocity",
  rateHz: 20,
  wrench: { axes: ["fz"], frame: "tool", maxForceN: 12 },
  stiffness: { axes: ["z"], minShare: 0.2 },
};

/** The fingertips come to just above the table. The policy then holds the cards `touch` and `press`. */
export function overTheTable(): Record<string, unknown> {
  const byPolicy = { mode: "compliant", touch: ON_TABLE, actions: PRESSING, chunks: { late: "trim" } };
  return {
    world: { workspace: null, frames: { table: { atM: [0.3, -0.07, 0.0101], rpyRad: [Math.PI, 0, 0] } } },
    ...onlySkill({
      cards: [
        { name: "hover", holder: "task", moves: [{ to: "table", offsetM: [0, 0, 0.01] }] },
        {
          name: "lower",
          holder: "task",
          touch: ON_TABLE,
          moves: [{ to: "table", straight: true, speed: 0.1 }],
        },
        {
          name: "touch",
          state: "PRE_CONTACT",
          ...byPolicy,
          goal: { frame: "table" },
          until: ["poseInTolerance"],
        },
        { name: "press", state: "CONTACT", ...byPolicy },
      ],
    }),
  };
}

/** A second of standing still, with the force and the share that each action asks for. */
export const asking = (demandAt: (action: number) => number[]): number[][] =>
  Array.from({ length: 20 }, (_, action) => [0, 0, 0, 0, 0, 0, ...demandAt(action)]);

const EIGHT_NEWTONS = { card: "press", actions: asking(() => [8, 1]), latencyMs: 40 };

function refuses(name: string, cause: ReasonCode, actions: number[][], description: string): Story {
  return onInsert(name, description, {
    overrides: overTheTable(),
    policy: { replies: [{ ...EIGHT_NEWTONS, actions }] },
    durationS: 4,
    expect: { outcome: "held", cause, never: ["CONTACT_CONFIRMED"] },
  });
}

export const references: Story[] = [
  onInsert("policy-presses", "A policy holds the contact card, and presses on the table with 8 N.", {
    overrides: overTheTable(),
    policy: { replies: [EIGHT_NEWTONS] },
    durationS: 3,
    expect: {
      outcome: "running",
      holders: ["task", "task", "proposer", "proposer"],
      states: { task: ["CONTACT"], contact: ["CONTACT_CONFIRMED"] },
    },
  }),
  refuses(
    "wrench-out-of-range",
    "WRENCH_RANGE",
    asking(() => [30, 1]),
    "A force past the contract's bound is refused, not cut down. The table is never pressed.",
  ),
  refuses(
    "stiffness-too-fast",
    "STIFFNESS_RATE",
    asking((action) => [8, action < 10 ? 1 : 0.2]),
    "A chunk whose stiffness jumps is refused whole, with the force that it asks for.",
  ),
];
