import type { Story } from "reins";
import { onInsert } from "./common.ts";

/** Tool poses that point down: x, y, z, then a quaternion. */
const IN_THIN_AIR = [0.36, -0.16, 0.13, 0, 1, 0, 0];
const OUT_OF_REACH = [0.59, -0.44, 0.3, 0, 1, 0, 0];
const AT_THE_PEG = [0.36, -0.16, 0.055, 0, 1, 0, 0];

export const grasp: Story[] = [
  onInsert("second-grasp", "The first candidate closes on nothing, so the second is tried.", {
    overrides: { simulation: { partErrorM: 0 } },
    policy: { replies: [{ card: "grasp", actions: [IN_THIN_AIR, AT_THE_PEG] }] },
    expect: {
      outcome: "succeeded",
      inserted: true,
      holders: ["task", "task", "task", "task", "proposer", "contact", "task", "task"],
      never: ["scripted-grasp"],
    },
  }),
  onInsert("scripted-grasp", "No candidate can be reached, so the cell's own grasp is used.", {
    policy: { replies: [{ card: "grasp", actions: [OUT_OF_REACH, OUT_OF_REACH] }] },
    expect: {
      outcome: "succeeded",
      inserted: true,
      reasons: ["UNREACHABLE"],
      states: { task: ["grasp", "scripted-grasp", "lift"] },
    },
  }),
];
