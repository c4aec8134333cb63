import type { Story } from "reins";
import { onFollow, onInsert, onlySkill, waistAt } from "./common.ts";

/** The flange meets it as the waist passes 0.42 rad. */
const UNKNOWN_WALL = {
  simulation: { obstacles: { wall: { shape: "box", sizeM: [0.3, 0.02, 0.8], atM: [0.33, 0.14, 0.4] } } },
};
const BEFORE_THE_WALL = { q: waistAt(0.39), within: 0.02 };

/** What protects an arm that feels no force. */
export const sensorless: Story[] = [
  onFollow(
    "unknown-obstacle",
    "The arm hits a wall that the cell lacks, backs off it, and waits for a person.",
    {
      overrides: UNKNOWN_WALL,
      policy: { path: [{ q: waistAt(0.8), inS: 1.5 }] },
      expect: {
        outcome: "held",
        cause: "ARM_DISPLACED",
        holders: ["proposer", "fallback"],
        states: { fallback: ["SAFE_HOLD"] },
        endsAt: BEFORE_THE_WALL,
      },
    },
  ),
  onFollow("jog-into-an-unknown-obstacle", "A collision ends a person's jog too.", {
    overrides: UNKNOWN_WALL,
    inputs: [
      { at: 0, do: "takeOver" },
      { at: 0.1, do: "jogJoints", velocity: [0.7, 0, 0, 0, 0, 0], forMs: 1000 },
    ],
    expect: {
      outcome: "held",
      reasons: ["ARM_DISPLACED"],
      holders: ["human", "fallback"],
      endsAt: BEFORE_THE_WALL,
    },
  }),
  onInsert(
    "stalled-gripper",
    "The peg stops the gripper, which closes no further, lifts it and lets it go.",
    {
      overrides: onlySkill({
        part: "peg",
        cards: [
          { name: "see", holder: "nobody", until: ["partSeen"] },
          {
            name: "grasp",
            holder: "task",
            moves: [
              { to: "peg", offsetM: [0, 0, 0.05] },
              { to: "peg", straight: true },
              { gripper: "closed" },
            ],
            until: ["movesDone", "gripped"],
          },
          {
            name: "lift",
            holder: "task",
            while: ["gripped"],
            moves: [0.01, -0.01].map((byM) => ({ to: "tool", offsetM: [0, 0, byM], straight: true })),
          },
          {
            name: "release",
            holder: "task",
            moves: [{ gripper: "open" }],
            until: ["movesDone", "gripperOpen"],
          },
        ],
        success: ["gripperOpen"],
      }),
      expect: { outcome: "succeeded", reasons: ["GRIPPER_STALLED"], messages: ["grip: stalled at"] },
    },
  ),
];
