import type { ReasonCode } from "../../../machines/reasons.ts";
import type { Subject } from "../bench.ts";
import { type Demands, forcePlot, type Gate, judgeRun, SHOWN } from "../gate.ts";
import { retreatDemands } from "./retreat.ts";

/** Each fault, and its right first cause. A wrong sign, frame or range is there before the touch. */
function trialsFor({ contact }: Subject): [fault: string, cause: ReasonCode][] {
  return [
    ["stale-wrench@CONTACT_CONFIRMED", "STALE_WRENCH"],
    ["frozen-stamp@CONTACT_CONFIRMED", "FROZEN_STAMP"],
    [`wrench-delay=${2 * contact.wrench.maxAgeMs}@CONTACT_CONFIRMED`, "WRENCH_DELAY"],
    ["wrench-drop@CONTACT_CONFIRMED", "WRENCH_DROPPED"],
    ["wrong-normal@CONTACT", "WRONG_NORMAL"],
    ["wrong-frame@CONTACT", "WRONG_FRAME"],
    ["wrench-saturation@CONTACT", "WRENCH_SATURATED"],
    ["saturation@CONTACT_CONFIRMED", "CONTROLLER_SATURATED"],
    ["controller-crash@CONTACT_CONFIRMED", "CONTACT_FAILED"],
  ];
}

export const faultsGate: Gate = {
  title: "One fault at a time",
  plan(setting) {
    const trials = trialsFor(setting);
    return {
      runs: trials.map(([fault]) => ({ name: fault.split(/[=@]/)[0], faults: [fault], ...SHOWN })),
      judge: (played) => ({
        findings: played.map((run, index) => {
          const [fault, cause] = trials[index];
          const demands: Demands = (contact) => [
            run.idleFaults.some((idle) => idle.startsWith(`${run.name}@`)) &&
              "The fault never came into play.",
            ...retreatDemands(setting, run, cause)(contact),
          ];
          return judgeRun(fault, run, setting, demands);
        }),
        plots: played.map((run) => forcePlot(run, setting)),
      }),
    };
  },
};
