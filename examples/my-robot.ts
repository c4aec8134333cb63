import type { Cell, Extension, Robot } from "reins";

/** A driver is `read` and `write`. This one stands for servos that trail their commands by about 20 ticks. */
export function robot(cell: Cell): Robot {
  let q = cell.robot.home;
  return {
    // Leave this out for hardware, which is then receive-only.
    simulated: true,
    read: (nowMs) => ({ q, atMs: nowMs }),
    write(position) {
      q = q.map((now, joint) => now + 0.05 * (position[joint] - now));
    },
  };
}

/** A skill of our own, with the guard that says when it has succeeded. */
export const extension: Extension = {
  name: "turn-table",
  version: "1.0.0",
  guards: { facesLeft: ({ state }) => state.q[0] > 0.75 },
  skills: {
    turn: {
      version: "1.0.0",
      prompt: "turn to the left",
      success: ["atRest"],
      cards: [
        { name: "turn", holder: "proposer", until: ["facesLeft"], timeoutS: 10 },
        { name: "return", state: "RETREAT", holder: "task", moves: [{ to: "home" }] },
      ],
    },
  },
};
