import { withoutHole } from "../changes.ts";
import { type Demands, forcePlot, type Gate, judgeRun, millimetres, newtons, SHOWN } from "../gate.ts";
import { retreatDemands } from "./retreat.ts";

const SOFT_N_PER_M = 10_000;
const WAY_IN = ["APPROACH", "CONTACT_CANDIDATE", "CONTACT_CONFIRMED"];
/** About 25°. Noise and the filter's lag take some of it. */
const LEAST_COSINE = 0.9;

const inOrder: Demands = ({ states }) => [
  WAY_IN.some((state, place) => states[place] !== state) && `Expected ${WAY_IN.join(", ")} first.`,
];

const pushesBack: Demands = ({ touch }) => [
  !touch && "No touch was confirmed.",
  !!touch && touch.cosine < LEAST_COSINE && `The cosine must be at least ${LEAST_COSINE}.`,
  !!touch && touch.pushN <= 0 && "The force does not push back.",
];

export const softContactGate: Gate = {
  title: "Soft contact",
  plan(setting) {
    // A fixture this soft gives by more than the simulator lets an inserted part penetrate.
    const params = { ...withoutHole(setting), "simulation.surfaceStiffnessNPerM": SOFT_N_PER_M };
    return {
      runs: [
        { name: "soft-touch", params, ...SHOWN },
        { name: "soft-retreat", params, faults: ["controller-crash@CONTACT_CONFIRMED"], ...SHOWN },
      ],
      judge([pressed, left]) {
        const { states = [], touch } = pressed.contact ?? {};
        const direction = touch
          ? `It pushed back with ${newtons(touch.pushN)}, at a cosine of ${touch.cosine.toFixed(3)} to the true force.`
          : "";
        const back = `It went back ${millimetres(left.contact?.retreatM ?? 0)}.`;
        return {
          findings: [
            judgeRun(
              "transitions",
              pressed,
              setting,
              inOrder,
              `It entered ${states.join(", ") || "no state"}.`,
            ),
            judgeRun("force direction", pressed, setting, pushesBack, direction),
            judgeRun("retreat", left, setting, retreatDemands(setting, left, "CONTACT_FAILED"), back),
          ],
          plots: [pressed, left].map((run) => forcePlot(run, setting)),
        };
      },
    };
  },
};
