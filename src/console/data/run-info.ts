import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import { shapeOf } from "../../../actors/cell/resolve-world.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { IDENTITY_POSE } from "../../../actors/geometry/pose.ts";
import { drawCharts } from "../../charts/draw.ts";
import type { RecordHeader } from "../../record/format/layout.ts";
import type { RunInfo, SceneSolid, StoryCard } from "../protocol.ts";

function jointsOf({ limits, model }: Cell): RunInfo["joints"] {
  const bound = (value: number): number | null => (Number.isFinite(value) ? value : null);
  return limits.joints.map((name, joint) => ({
    name,
    unit: model.joints[joint].kind === "slide" ? "m" : "rad",
    lower: bound(limits.lower[joint]),
    upper: bound(limits.upper[joint]),
    velocity: limits.velocity[joint],
  }));
}

/** A mobile base's body moves with the arm, so it is drawn as one more link. */
function modelOf({ model, base }: Cell, { world }: Skill): RobotModel {
  if (!base) return model;
  const solids = world.obstacles.map(({ shape, pose }) => ({ shape, pose }));
  const body = { name: "mobile base", parent: -1, pose: IDENTITY_POSE, joint: null, solids };
  return { ...model, links: [...model.links, body] };
}

function sceneOf(cell: Cell, { world }: Skill): SceneSolid[] {
  const obstacles = (world.mapped ?? world.obstacles).map(
    ({ name, shape, pose, keepOut }): SceneSolid => ({
      name,
      shape,
      pose,
      role: keepOut ? "keepOut" : "obstacle",
    }),
  );
  const parts = Object.entries(cell.world.parts).map(
    ([name, part]): SceneSolid => ({ name, shape: shapeOf(part), pose: IDENTITY_POSE, role: "part" }),
  );
  return [...obstacles, ...parts];
}

export function infoOf(
  { cell, seed, policy, faults }: RecordHeader,
  skill: Skill,
  story: StoryCard | null,
): RunInfo {
  return {
    cell: cell.name,
    skill: skill.name,
    prompt: skill.prompt,
    seed,
    policy,
    faults,
    rateHz: cell.robot.rateHz,
    story,
    joints: jointsOf(cell),
    hasBase: cell.base !== undefined,
    charts: drawCharts(cell, skill),
    model: modelOf(cell, skill),
    scene: sceneOf(cell, skill),
    workspace: skill.world.workspace,
  };
}
