import type { Story } from "reins";
import { holding, onFollow, onInsert, onlySkill, PRESS, waistAt } from "./common.ts";

const CAPPED = { robot: { toolSpeedMps: 0.1 } };
const binding = "TOOL_SPEED_LIMIT";

function capped(route: string, plot: Pick<Story, "overrides" | "policy" | "inputs">): Story {
  const holder = plot.inputs ? "human" : plot.policy ? "proposer" : "task";
  return onFollow(`speed-cap-${route}`, `0.3 m/s is asked for through ${route}, and the cap is 0.1.`, {
    ...plot,
    overrides: { ...CAPPED, ...plot.overrides },
    durationS: 1,
    expect: {
      outcome: holder === "human" ? "held" : "running",
      spans: [{ at: 0.5, forS: 0.4, holder, commands: "moving", binding }],
    },
  });
}

const takeOver = { at: 0, do: "takeOver" } as const;

/** One cap on the tool's speed binds every holder and every kind of command. */
export const speedCap: Story[] = [
  capped("joint-chunks", { policy: { path: [{ q: waistAt(0.6), inS: 0.95 }] } }),
  capped("cartesian-chunks", {
    overrides: { actions: { space: "cartesian", anchor: "previous" } },
    policy: { replies: [{ actions: holding([0, 0.01, 0, 0, 0, 0], 15) }] },
  }),
  capped("task-moves", {
    overrides: onlySkill({
      cards: [{ name: "turn", holder: "task", moves: [{ joints: waistAt(1), speed: 0.6 }] }],
    }),
  }),
  capped("joint-jogs", {
    inputs: [takeOver, { at: 0.1, do: "jogJoints", velocity: [1.2, 0, 0, 0, 0, 0], forMs: 900 }],
  }),
  capped("tool-jogs", {
    inputs: [takeOver, { at: 0.1, do: "jogTool", velocity: [0, 0.3, 0, 0, 0, 0], forMs: 900 }],
  }),
  onFollow(
    "speed-cap-in-a-stop",
    "Joints that cancel at the tool brake one by one, and it stays under the cap.",
    {
      overrides: { robot: { toolSpeedMps: 0.06 } },
      inputs: [
        takeOver,
        { at: 0.1, do: "jogTool", velocity: [0.022, -0.004, -0.03, -1.2, 1.2, -1.7], forMs: 600 },
        { at: 0.35, do: "resume" },
      ],
      durationS: 0.6,
      expect: {
        outcome: "running",
        spans: [{ at: 0.15, forS: 0.2, holder: "human", commands: "moving", binding }],
      },
    },
  ),
  onInsert("speed-cap-contact-and-retreat", "The contact controller and the retreat ask for 0.3 m/s too.", {
    overrides: {
      ...CAPPED,
      contact: { retreatM: 0.08, retreatSpeedMps: 0.3, touch: { forceN: 3 } },
      world: { frames: { start: { atM: [0.2703, -0.0836, 0.2169], rpyRad: [Math.PI, 0, 0] } } },
      ...onlySkill({
        cards: [
          {
            name: "approach",
            state: "PRE_CONTACT",
            holder: "task",
            mode: "admittance",
            goal: { frame: "start" },
            until: ["poseInTolerance"],
          },
          {
            name: "press",
            state: "CONTACT",
            holder: "contact",
            insertion: { ...PRESS, depthM: 0.15, speedMps: 0.3 },
          },
        ],
      }),
    },
    faults: ["controller-crash@1"],
    expect: {
      outcome: "held",
      cause: "CONTACT_FAILED",
      spans: [
        { at: 0.5, forS: 0.4, holder: "contact", commands: "moving", binding },
        { at: "retreating", afterS: 0.5, forS: 0.3, holder: "fallback", commands: "moving", binding },
      ],
    },
  }),
];
