import type { Story } from "reins";
import { onInsert } from "./common.ts";

/** Seeds on which a campaign once broke a promise. */
export const found: Story[] = [
  onInsert("jog-with-the-peg-in-its-hole", "A fast sideways jog does not drive the peg into the wall.", {
    seed: 182,
    inputs: [
      { at: 6.847, do: "takeOver" },
      {
        at: 7.186,
        do: "jogJoints",
        velocity: [-1.386, 1.628, -1.013, -0.409, -0.368, 1.177, -0.04],
        forMs: 72,
      },
      { at: 7.4, do: "handBack" },
      { at: 7.786, do: "resume" },
    ],
    expect: { outcome: "succeeded", inserted: true },
  }),
  onInsert("jog-onto-the-seated-peg", "A fast jog towards a part that the model lacks does not crush it.", {
    seed: 1818,
    inputs: [
      { at: "SEATED", afterS: 0.937, do: "takeOver" },
      {
        at: "SEATED",
        afterS: 1.368,
        do: "jogTool",
        velocity: [0.142, -0.144, -0.188, 0.392, -0.169, 0.273],
        forMs: 378,
      },
      { at: "SEATED", afterS: 2.336, do: "handBack" },
    ],
    expect: { outcome: "succeeded", inserted: true, without: ["ARM_DISPLACED"] },
  }),
  onInsert("hand-back-of-a-refused-takeover", "Handing back what a stop never gave is no resume.", {
    seed: 1020,
    durationS: 1,
    faults: ["estop=0.011@0.236"],
    inputs: [
      { at: 0.531, do: "takeOver" },
      { at: 0.535, do: "reset" },
      { at: 0.538, do: "handBack" },
    ],
    expect: { outcome: "estop", spans: [{ at: 0.5, holder: "NONE", commands: "still" }] },
  }),
];
