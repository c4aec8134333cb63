import type { ReasonCode, Story } from "reins";
import { onFollow, onInsert, UP_TO_CONTACT } from "./common.ts";

/** A fault at 0.8 s, after which nobody holds the lease and the arm brakes. */
function controllerStop(fault: string, cause: ReasonCode, withinS: number, description: string): Story {
  return onFollow(fault, description, {
    faults: [`${fault}@0.8`],
    expect: {
      outcome: "failed",
      cause,
      holders: ["proposer"],
      states: { fallback: ["CONTROLLER_STOP"] },
      spans: [
        { at: 0.8, afterS: withinS, holder: "NONE" },
        { at: 1.05, afterS: withinS, commands: "still" },
      ],
    },
  });
}

/** The stop input, the watchdogs and the owners' own failures. */
export const stops: Story[] = [
  onFollow("estop", "The stop acts on the tick that it is seen, and latches after the input clears.", {
    faults: ["estop=0.05@0.8"],
    expect: {
      outcome: "estop",
      cause: "EXTERNAL_STOP",
      holders: ["proposer"],
      spans: [
        { at: 0.8, holder: "NONE" },
        { at: 1.05, commands: "still" },
      ],
    },
  }),
  onFollow("estop-reset-resume", "A resume before the reset does nothing, and the reset starts no motion.", {
    faults: ["estop=0.3@0.5"],
    inputs: [
      { at: 0.6, do: "reset" },
      { at: 0.7, do: "resume" },
      { at: 0.9, do: "resume" },
      { at: 1, do: "reset" },
      { at: 1.5, do: "resume" },
    ],
    expect: {
      outcome: "running",
      holders: ["proposer", "proposer"],
      states: { safety: ["TRIPPED", "AWAITING_RESET", "CLEAR"], fallback: ["E_STOP", "VALIDATE", "RUNNING"] },
      spans: [
        { at: 0.75, forS: 0.75, holder: "NONE", commands: "still" },
        { at: 1.7, forS: 0.3, commands: "moving" },
      ],
    },
  }),
  onInsert("estop-in-contact", "A stop in the hole makes no retreat: nobody holds the lease.", {
    faults: ["estop@INSERT"],
    expect: {
      outcome: "estop",
      inserted: false,
      holders: [...UP_TO_CONTACT],
      spans: [
        { at: "E_STOP", holder: "NONE" },
        { at: "E_STOP", afterS: 0.05, commands: "still" },
      ],
    },
  }),
  onFollow(
    "estop-outranks-the-rest",
    "A stop, a takeover and a lost policy come on one tick. The stop wins.",
    {
      faults: ["takeover@0.8", "disconnect@0.8", "estop@0.8"],
      expect: { outcome: "estop", cause: "EXTERNAL_STOP", holders: ["proposer"], never: ["HUMAN_RECOVERY"] },
    },
  ),
  controllerStop("controller-reject", "CONTROLLER_REJECTED", 0.001, "The driver refuses a command."),
  controllerStop("log-loss", "LOG_LOST", 0, "A run that is not recorded does not go on."),
  controllerStop("stale-state", "STALE_STATE", 0.201, "The robot's state freezes."),
  controllerStop("feasibility-crash", "FEASIBILITY_FAILED", 0, "Nothing new is sent, and the gate brakes."),
  onFollow("controller-reject-at-rest", "After a refusal at rest, a reset and a resume go on.", {
    faults: ["controller-reject=0.02@0.01"],
    inputs: [
      { at: 1, do: "reset" },
      { at: 1.2, do: "resume" },
    ],
    expect: {
      outcome: "running",
      holders: ["proposer", "proposer"],
      spans: [{ at: 1.7, forS: 0.3, commands: "moving" }],
    },
  }),
  onFollow("controller-reject-in-motion", "An arm that missed part of its stop goes on from there.", {
    faults: ["controller-reject=0.02@0.5"],
    inputs: [
      { at: 1, do: "reset" },
      { at: 1.2, do: "resume" },
    ],
    expect: {
      outcome: "running",
      holders: ["proposer", "proposer"],
      spans: [{ at: 1.7, forS: 0.3, commands: "moving" }],
    },
  }),
  onInsert("log-loss-is-no-success", "The peg is home, but a run with a hole in its record has failed.", {
    faults: ["log-loss@retreat"],
    expect: { outcome: "failed", cause: "LOG_LOST", inserted: true },
  }),
  onFollow("ack-loss", "An executor that stops acknowledging ends in a hold.", {
    faults: ["ack-loss@0.3"],
    durationS: 3,
    expect: {
      outcome: "held",
      cause: "ACK_TIMEOUT",
      holders: ["proposer"],
      states: { fallback: ["SAFE_HOLD"] },
    },
  }),
  onInsert(
    "ack-loss-in-a-handoff",
    "The next holder never commands without the executor's acknowledgement.",
    {
      faults: ["ack-loss@lift"],
      expect: {
        outcome: "held",
        cause: "ACK_TIMEOUT",
        holders: ["task"],
        spans: [{ at: "lift", holder: "NONE", commands: "still" }],
      },
    },
  ),
  onFollow("pushed-arm", "An arm that is dragged off its command holds until a person resumes it.", {
    faults: ["diverge@0.5"],
    inputs: [{ at: 2.3, do: "resume" }],
    durationS: 2.9,
    expect: {
      outcome: "running",
      reasons: ["ARM_DISPLACED", "STATE_DIVERGED"],
      states: { fallback: ["SAFE_HOLD", "VALIDATE", "RUNNING"] },
      spans: [
        { at: 0.9, forS: 1.4, commands: "still" },
        { at: 2.6, forS: 0.3, commands: "moving" },
      ],
    },
  }),
  onInsert("task-crash", "The task owner throws in mid-move, and fallback holds.", {
    faults: ["task-crash@0.5"],
    expect: {
      outcome: "held",
      cause: "TASK_FAILED",
      holders: ["task", "fallback"],
      states: { fallback: ["SAFE_HOLD"] },
    },
  }),
  onFollow("proposer-crash", "The proposer throws: degraded, then a hold that no resume can end.", {
    faults: ["proposer-crash@0.8"],
    inputs: [{ at: 1.4, do: "resume" }],
    expect: {
      outcome: "held",
      cause: "PROPOSER_FAILED",
      states: { fallback: ["DEGRADED", "SAFE_HOLD"] },
      spans: [{ at: 1.1, commands: "still" }],
    },
  }),
  onFollow("fallback-crash", "Fallback throws, and the gate brakes without it.", {
    faults: ["fallback-crash@0.8"],
    expect: {
      outcome: "failed",
      cause: "FALLBACK_FAILED",
      spans: [
        { at: 0.8, holder: "NONE" },
        { at: 1.05, commands: "still" },
      ],
    },
  }),
  onFollow("safety-crash", "The safety owner throws, which counts as a stop that no reset clears.", {
    faults: ["safety-crash@0.8"],
    inputs: [
      { at: 1.2, do: "reset" },
      { at: 1.3, do: "resume" },
    ],
    expect: { outcome: "estop", cause: "SAFETY_FAILED", spans: [{ at: 0.8, holder: "NONE" }] },
  }),
  onFollow("human-crash", "The human owner throws during a jog, and fallback holds.", {
    faults: ["human-crash@0.5"],
    inputs: [
      { at: 0.05, do: "takeOver" },
      { at: 0.2, do: "jogJoints", velocity: [0.5, 0, 0, 0, 0, 0], forMs: 1000 },
    ],
    durationS: 1,
    expect: {
      outcome: "held",
      reasons: ["HUMAN_FAILED"],
      holders: ["proposer", "human", "fallback"],
      spans: [{ at: 0.65, commands: "still" }],
    },
  }),
];
