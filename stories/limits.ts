import type { ReasonCode, Story } from "reins";
import { onFollow, onlySkill, waistAt } from "./common.ts";

/** The tool points down, and comes lower as the shoulder turns. It meets the table at about 0.9 rad. */
const reachingDown = (shoulder: number, waist = 0): number[] => [
  waist,
  shoulder,
  0.45,
  0,
  1.12 - shoulder,
  0,
];
const OVER_THE_TABLE = { robot: { home: reachingDown(0.7) }, world: { workspace: null } };

/** Every chunk leads somewhere forbidden, so none is sent and the replans run out. */
function refused(name: string, description: string, cause: ReasonCode, q: number[], overrides = {}): Story {
  return onFollow(name, description, {
    overrides,
    policy: { path: [{ q, inS: 1.5 }] },
    durationS: 4,
    expect: {
      outcome: "held",
      cause,
      reasons: ["RECOVERIES_SPENT"],
      states: { fallback: ["REPLAN_OR_RETREAT", "VALIDATE", "REPLAN_OR_RETREAT", "SAFE_HOLD"] },
      chunks: [{ chunkId: "C1", verdict: "rejected", reasons: [cause], sent: false }],
      spans: [{ at: 0, commands: "still" }],
    },
  });
}

/** The path goes a little too far. It is bent, and the policy keeps the lease. */
function bent(name: string, description: string, binding: ReasonCode, q: number[], overrides = {}): Story {
  return onFollow(name, description, {
    overrides,
    policy: { path: [{ q, inS: 1 }] },
    durationS: 2.5,
    expect: {
      outcome: "running",
      holders: ["proposer"],
      without: [binding],
      chunks: [{ chunkId: "C1", verdict: "accepted", binding, bent: true, sent: true }],
    },
  });
}

const KEEP_OUT = {
  world: { obstacles: { camera: { shape: "sphere", radiusM: 0.04, atM: [0.15, 0.2, 0.48], keepOut: true } } },
};
const NARROW = { world: { workspace: { maxM: [0.7, 0.1, 0.85] } } };
const SHORT_WAIST = { robot: { joints: { waist: { upper: 0.5 } } } };

export const limits: Story[] = [
  onFollow("too-fast-is-slowed", "A path at twice the velocity limit is followed, later.", {
    overrides: { policy: { standIn: { noise: 0 } } },
    policy: { path: [{ q: waistAt(1.2), inS: 0.55 }] },
    expect: {
      outcome: "running",
      states: { feasibility: ["SLOWING"] },
      chunks: [{ chunkId: "C1", verdict: "accepted", bent: false }],
      endsAt: { q: waistAt(1.2), within: 0.002 },
    },
  }),
  bent(
    "table-bends",
    "A path that dips into the table is bent clear of it.",
    "COLLISION",
    reachingDown(0.92),
    OVER_THE_TABLE,
  ),
  refused(
    "table-refuses",
    "A path deep into the table is rejected.",
    "COLLISION",
    reachingDown(1.4),
    OVER_THE_TABLE,
  ),
  bent(
    "keep-out-bends",
    "A path that grazes a keep-out volume is bent.",
    "KEEP_OUT",
    waistAt(0.65),
    KEEP_OUT,
  ),
  refused(
    "keep-out-refuses",
    "A path through a keep-out volume is rejected.",
    "KEEP_OUT",
    waistAt(1.4),
    KEEP_OUT,
  ),
  bent(
    "workspace-bends",
    "A path just past the workspace's edge is bent.",
    "WORKSPACE_LIMIT",
    waistAt(0.46),
    NARROW,
  ),
  refused(
    "workspace-refuses",
    "A path far out of the workspace is rejected.",
    "WORKSPACE_LIMIT",
    waistAt(1.2),
    NARROW,
  ),
  bent(
    "joint-limit-bends",
    "A joint that rests on its limit does not stop the run.",
    "POSITION_LIMIT",
    waistAt(0.55),
    SHORT_WAIST,
  ),
  refused(
    "joint-limit-refuses",
    "A path far past a joint's range is rejected.",
    "POSITION_LIMIT",
    waistAt(1),
    SHORT_WAIST,
  ),
  refused(
    "self-collision-refuses",
    "A path that folds the wrist into the turret is rejected.",
    "SELF_COLLISION",
    [0, -0.2, 1.6, 0, 1.5, 0],
    { robot: { home: [0, -0.2, 0.7, 0, 1, 0] } },
  ),
  onFollow("refused-under-way", "The arm is moving when the policy turns into the table. It stops clear.", {
    overrides: { world: { workspace: null } },
    policy: { path: [{ q: reachingDown(1.4), inS: 4 }] },
    durationS: 6,
    expect: {
      outcome: "held",
      cause: "COLLISION",
      chunks: [{ chunkId: "C1", verdict: "accepted", sent: true }],
      states: { fallback: ["REPLAN_OR_RETREAT", "SAFE_HOLD"] },
    },
  }),
  onFollow("touch-slides", "A link that may touch is asked too deep, and slides along the surface instead.", {
    overrides: {
      ...OVER_THE_TABLE,
      ...onlySkill({
        cards: [{ name: "wipe", touch: [{ links: ["flange"], surfaces: ["table"], depthM: 0.001 }] }],
      }),
    },
    policy: {
      path: [
        { q: reachingDown(0.93), inS: 1 },
        { q: reachingDown(0.93, 0.4), inS: 1 },
      ],
    },
    durationS: 3.5,
    expect: {
      outcome: "running",
      holders: ["proposer"],
      states: { feasibility: ["BENDING"] },
      toolEndsIn: { minM: [0.23, 0.095, -0.001], maxM: [0.28, 0.12, 0.003] },
    },
  }),
];
