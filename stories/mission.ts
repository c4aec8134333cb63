import type { Story } from "reins";

type Plot = Omit<Story, "version" | "name" | "description" | "cell">;

const QUICK = { holder: "task", timeoutS: 4 };
const GO = { name: "go", drive: { to: "pick" } };
const NOD = { ...QUICK, name: "nod", moves: [{ to: "tool", offsetM: [0, 0, 0.01], straight: true }] };

/** `deliver` with these cards and this arrival error. */
function errand(cards: object[], arrivalError: object = { distanceM: 0, yawRad: 0 }): Story["overrides"] {
  return { simulation: { arrivalError }, skills: { deliver: { cards } } };
}

function onDeliver(name: string, description: string, plot: Plot): Story {
  return { version: 1, name, description, cell: "deliver", ...plot };
}

function unplaced(fault: string, description: string, signal: string): Story {
  return onDeliver(`placement-${fault.split("@")[0]}`, description, {
    overrides: { simulation: { arrivalError: { distanceM: 0, yawRad: 0 } } },
    durationS: 18,
    faults: [fault],
    expect: {
      outcome: "recover_required",
      cause: "PLACEMENT_UNVERIFIED",
      messages: [signal],
      states: { task: ["VERIFY", "REOBSERVE", "RECOVER_REQUIRED"] },
      spans: [{ at: "verify", afterS: 0.05, commands: "still" }],
    },
  });
}

/** A base and an arm that take turns. */
export const mission: Story[] = [
  onDeliver("realignment", "The base rests outside the basin, realigns once, and only then the arm moves.", {
    seed: 4,
    durationS: 8,
    // It delivers nothing, so it waits where a mission would claim success.
    overrides: errand([GO, NOD, { name: "wait", holder: "nobody" }], {
      distanceM: 0,
      yawRad: 0.8,
      realignShare: 0,
    }),
    expect: {
      outcome: "running",
      reasons: ["OUTSIDE_BASIN"],
      states: {
        task: ["STOWED_VERIFIED", "NAVIGATE", "BASIN_CHECK", "REALIGN", "BASIN_CHECK", "FREE_SPACE", "wait"],
      },
    },
  }),
  onDeliver("second-miss", "The realignment misses too, and the arm is never commanded.", {
    seed: 4,
    durationS: 7,
    overrides: errand([GO, NOD], { distanceM: 0, yawRad: 0.8, realignShare: 1 }),
    expect: {
      outcome: "recover_required",
      cause: "BASIN_MISSED",
      states: { task: ["REALIGN", "RECOVER_REQUIRED"] },
      never: ["nod"],
    },
  }),
  onDeliver("unknown-object", "Perception loses the grasped part. Nothing drives, even after a resume.", {
    overrides: { simulation: { arrivalError: { distanceM: 0, yawRad: 0 } } },
    durationS: 11,
    faults: ["object-hidden@lift"],
    inputs: [{ at: "RECOVER_REQUIRED", afterS: 0.1, do: "resume" }],
    expect: {
      outcome: "recover_required",
      cause: "OBJECT_UNKNOWN",
      states: { task: ["RECOVER_REQUIRED", "VALIDATE", "RECOVER_REQUIRED"] },
      never: ["reach"],
    },
  }),
  unplaced("object-stuck@lower", "The part comes away with the open gripper.", "apartFromGripper is false"),
  unplaced("object-dropped@release", "The part ends up outside the bin.", "inRegion is false"),
  unplaced("object-hidden@verify", "Nobody can see the part in the bin.", "featuresMatch is unknown"),
  unplaced("look-alike", "Something like the part was in the bin before it.", "regionWasEmpty is false"),
  onDeliver("cancel-a-drive", "A person aborts on the way, and the base brakes.", {
    durationS: 2,
    overrides: errand([GO, NOD]),
    inputs: [{ at: "NAVIGATE", afterS: 0.5, do: "abort" }],
    expect: { outcome: "failed", never: ["BASIN_CHECK", "nod"] },
  }),
];
