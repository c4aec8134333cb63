import type { Story } from "reins";
import { HOME, holding, onFollow, onInsert, waistAt } from "./common.ts";

const inDegrees = (q: number[]): number[] => q.map((rad) => (rad * 180) / Math.PI);
const BACKWARDS = ["flange_roll", "wrist_pitch", "wrist_roll", "elbow", "shoulder", "waist"];

export const contract: Story[] = [
  onFollow("declared-degrees", "A policy in degrees and in its own joint order, as the cell declares.", {
    overrides: { actions: { unit: "deg", names: BACKWARDS } },
    durationS: 1,
    policy: { replies: [{ actions: holding(inDegrees(waistAt(0.2)).reverse(), 30) }] },
    expect: { outcome: "running", endsAt: { q: waistAt(0.2), within: 0.005 } },
  }),
  onFollow(
    "undeclared-degrees",
    "Degrees that the cell does not declare are refused, with the likely cause.",
    {
      policy: { replies: [{ actions: holding(inDegrees(HOME), 30) }] },
      expect: {
        outcome: "held",
        cause: "POSITION_LIMIT",
        messages: ["Is the policy in degrees? Set actions.unit."],
        endsAt: { q: HOME, within: 0.001 },
      },
    },
  ),
  onInsert("no-offer", "The policy offers no pose, so the cell's own grasp is used at once.", {
    policy: { replies: [{ card: "grasp", actions: [] }] },
    expect: {
      outcome: "succeeded",
      inserted: true,
      without: ["WRONG_SHAPE"],
      states: { task: ["grasp", "scripted-grasp", "lift"] },
      spans: [{ at: 0.5, forS: 0.1, holder: "task", commands: "moving" }],
    },
  }),
];
