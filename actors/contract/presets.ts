import type { ActionContract, ChunkTerms, DeclaredActions, Scaling } from "../cell/actions.ts";

export const PRESET_NAMES = ["so101", "aloha", "droid", "libero"] as const;

export interface Preset {
  readonly actions: DeclaredActions;
  /** Where the reference client has no names: the cell's arm joints (`j`) and grippers (`g`), in their order. */
  readonly order?: string;
  readonly vectors?: Readonly<Record<string, readonly string[]>>;
  readonly chunks?: Partial<ChunkTerms>;
}

const SO101_MOTORS = ["shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper"];

const PRESETS: Record<(typeof PRESET_NAMES)[number], Preset> = {
  so101: {
    actions: {
      names: SO101_MOTORS.map((motor) => `${motor}.pos`),
      unit: "deg",
      gripper: { range: [0, 100], clip: [0, 100] },
    },
  },
  aloha: { actions: { rateHz: 50, gripper: { range: [0, 1] } }, order: "jjjjjjgjjjjjjg" },
  droid: {
    actions: {
      anchor: "measured",
      clip: [-1, 1],
      scale: 0.2,
      rateHz: 15,
      gripper: { range: [1, 0], threshold: 0.5 },
    },
    order: "jjjjjjjg",
    vectors: { "observation/joint_position": ["arm"], "observation/gripper_position": ["grippers"] },
    chunks: { playFirst: 8, synchronous: true },
  },
  libero: {
    actions: {
      space: "cartesian",
      anchor: "measured",
      clip: [-1, 1],
      dimensions: { position: { scale: 0.05 }, rotation: { scale: 0.5 } },
      rateHz: 20,
      // The clip already bounds each step, and a full reversal turns the target by 1.73 rad.
      maxStep: 2,
      gripper: { range: [1, -1], threshold: 0 },
    },
    vectors: { "observation/state": ["tool.position", "tool.rotvec", "fingers"] },
    chunks: { playFirst: 5, synchronous: true },
  },
};

const DEFAULTS = {
  space: "joint",
  anchor: "absolute",
  frame: "base",
  rotation: "rotvec",
  rateHz: 30,
  maxStep: 0.5,
  maxCount: 1000,
} as const;

export function presetOf({ preset }: DeclaredActions): Preset {
  return preset ? PRESETS[preset] : { actions: {} };
}

/** A preset's range and clip are in its own units, so they go when the cell names others. */
function over<Own extends Scaling>(preset: Own | undefined, own: Own | undefined): Own {
  const { range: _range, clip: _clip, ...unitless }: Scaling = preset ?? {};
  return { ...(own?.unit || own?.range ? unitless : preset), ...own } as Own;
}

export function withPreset(declared: DeclaredActions): ActionContract {
  const { actions: preset } = presetOf(declared);
  const dimensions = { ...preset.dimensions };
  for (const [name, own] of Object.entries(declared.dimensions ?? {})) {
    dimensions[name] = over(preset.dimensions?.[name], own);
  }
  const gripper = (preset.gripper ?? declared.gripper) && over(preset.gripper, declared.gripper);
  return { ...DEFAULTS, ...preset, ...declared, dimensions, ...(gripper && { gripper }) };
}
