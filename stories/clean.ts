import type { Story } from "reins";

export const clean: Story[] = [
  {
    version: 1,
    name: "insert",
    description: "The peg is picked, carried and inserted, through every phase.",
    cell: "insert",
    durationS: 20,
    expect: {
      outcome: "succeeded",
      inserted: true,
      holders: ["task", "task", "task", "proposer", "contact", "task", "task"],
      states: {
        task: ["VALIDATE", "FREE_SPACE", "PRE_CONTACT", "CONTACT", "VERIFY", "RETREAT", "SUCCEEDED"],
      },
      never: ["scripted-grasp", "SAFE_HOLD"],
    },
  },
  {
    version: 1,
    name: "follow",
    description: "A noisy policy with 50 to 400 ms of latency is followed without a pause.",
    cell: "follow",
    durationS: 3,
    expect: {
      outcome: "running",
      holders: ["proposer"],
      without: ["QUEUE_DRY", "STALE_ACTION"],
      spans: [{ at: 0.5, forS: 2.5, commands: "moving" }],
    },
  },
];
