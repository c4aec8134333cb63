import type { ReasonCode, Story } from "reins";

function onWipe(
  name: string,
  description: string,
  plot: Pick<Story, "faults" | "expect" | "overrides">,
): Story {
  return { version: 1, name, description, cell: "wipe", durationS: 8, ...plot };
}

function retreats(fault: string, cause: ReasonCode, description: string, overrides = {}): Story {
  return onWipe(fault.split(/[=@]/)[0], description, {
    faults: [fault],
    overrides,
    expect: {
      outcome: "held",
      cause,
      without: ["RETREAT_BLOCKED"],
      states: { contact: ["RETREAT"], fallback: ["CONTACT_FALLBACK"] },
    },
  });
}

const PRESSING = "@CONTACT_CONFIRMED";

export const wrench: Story[] = [
  retreats(`frozen-stamp${PRESSING}`, "FROZEN_STAMP", "New numbers under an old stamp are not believed."),
  retreats(`frozen-wrench${PRESSING}`, "FROZEN_STAMP", "Nor are old numbers under a new stamp."),
  retreats(`wrench-delay${PRESSING}`, "WRENCH_DELAY", "Samples keep coming, but too late to act on."),
  retreats(`wrench-drop${PRESSING}`, "WRENCH_DROPPED", "Most samples are lost, though none is stale."),
  retreats(
    `wrong-frame${PRESSING}`,
    "WRONG_FRAME",
    "The sensor's axes turn, and the tool does not follow them.",
  ),
  retreats("wrench-saturation@press", "WRENCH_SATURATED", "The sensor clips below the set force."),
  retreats("saturation@press", "CONTROLLER_SATURATED", "A snag holds the controller at its bounds."),
  retreats(
    "hidden-delay=100@press",
    "UNEXPLAINED_ENERGY",
    "The stamps hide a delay that makes the pad bounce. The energy account adds damping, then retreats.",
  ),
  retreats(
    "wrench-drift=20",
    "FORCE_AT_REST",
    "The sensor has drifted too far for contact control to begin.",
  ),
];
