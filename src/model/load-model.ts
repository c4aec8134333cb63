import type { MainModule, MjModel } from "@mujoco/mujoco";
import type { Frame, Link, LinkJoint, RobotModel } from "../../actors/geometry/model.ts";
import { IDENTITY_POSE } from "../../actors/geometry/pose.ts";
import { compileModel } from "./compile.ts";
import { ids, namesOf, poseAt, requireName, vectorAt } from "./fields.ts";
import { jointsOf } from "./joints.ts";
import { loadMujoco } from "./mujoco.ts";
import { solidsOf } from "./solids.ts";

export interface ModelOptions {
  readonly file: string;
  /** A site or a body. */
  readonly tool: string;
  /** The commanded joints, in the order of every joint vector. By default all that mimic no other. */
  readonly joints?: readonly string[];
  /** Links that touch by design. */
  readonly mayTouch?: readonly (readonly [string, string])[];
}

interface Tree {
  readonly links: Link[];
  /** By body id. A body that is no part of the robot has none. */
  readonly linkOfBody: Map<number, number>;
  readonly joinedPairs: [string, string][];
}

/** The robot is every tree of bodies that has a commanded joint. The rest of the file is scenery. */
function treeOf(mujoco: MainModule, model: MjModel, moving: ReadonlyMap<number, LinkJoint>): Tree {
  const names = namesOf(mujoco, model, "body");
  const roots = new Set([...moving.keys()].map((joint) => model.body_rootid[model.jnt_bodyid[joint]]));
  const tree: Tree = { links: [], linkOfBody: new Map(), joinedPairs: [] };
  for (const body of ids(model.nbody).filter((id) => roots.has(model.body_rootid[id]))) {
    const name = names[body];
    const joints = ids(model.body_jntnum[body], model.body_jntadr[body]).flatMap(
      (id) => moving.get(id) ?? [],
    );
    let parent = tree.linkOfBody.get(model.body_parentid[body]) ?? -1;
    let pose = poseAt(model.body_pos, model.body_quat, body);
    if (joints.length > 1 && parent >= 0) tree.joinedPairs.push([tree.links[parent].name, name]);
    // A link has one joint, so a body with several becomes a chain of empty links.
    for (const [index, joint] of joints.slice(0, -1).entries()) {
      parent = tree.links.push({ name: `${name}/${index}`, parent, pose, joint, solids: [] }) - 1;
      pose = IDENTITY_POSE;
    }
    const solids = solidsOf(mujoco, model, body, name);
    const inertial = { massKg: model.body_mass[body], atM: vectorAt(model.body_ipos, body) };
    tree.linkOfBody.set(
      body,
      tree.links.push({ name, parent, pose, joint: joints.at(-1) ?? null, solids, inertial }) - 1,
    );
  }
  return tree;
}

/** A site wins over a body of the same name. */
function framesOf(mujoco: MainModule, model: MjModel, tree: Tree): Record<string, Frame> {
  const frames = tree.links.map(({ name }, link): [string, Frame] => [name, { link, pose: IDENTITY_POSE }]);
  for (const [site, name] of namesOf(mujoco, model, "site").entries()) {
    const link = tree.linkOfBody.get(model.site_bodyid[site]);
    if (link !== undefined)
      frames.push([name, { link, pose: poseAt(model.site_pos, model.site_quat, site) }]);
  }
  return Object.fromEntries(frames);
}

function isFiniteThroughout(value: unknown): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  return typeof value !== "object" || value === null || Object.values(value).every(isFiniteThroughout);
}

/** MuJoCo lets them through, and no check against a NaN ever fails. A range may be infinite. */
function requireFinite(
  links: readonly Link[],
  frames: Record<string, Frame>,
  joints: RobotModel["joints"],
): void {
  const name =
    links.find((link) => !isFiniteThroughout(link))?.name ??
    Object.keys(frames).find((frame) => !isFiniteThroughout(frames[frame])) ??
    joints.find(({ lower, upper }) => Number.isNaN(lower) || Number.isNaN(upper))?.name;
  if (name !== undefined)
    throw new Error(`The model's "${name}" has a number that is NaN or too large. Correct it.`);
}

/** The plain data of a model that MuJoCo has compiled. */
export function extractRobotModel(
  mujoco: MainModule,
  model: MjModel,
  options: Omit<ModelOptions, "file">,
): RobotModel {
  const { commanded, moving } = jointsOf(mujoco, model, options.joints);
  if (commanded.length === 0) throw new Error("The model has no hinge or slide joint to command.");
  const tree = treeOf(mujoco, model, moving);
  const frames = framesOf(mujoco, model, tree);
  requireFinite(tree.links, frames, commanded);
  requireName(options.tool, Object.keys(frames), "tool frame");
  const mayTouch = options.mayTouch ?? [];
  const linkNames = tree.links.map(({ name }) => name);
  for (const name of mayTouch.flat()) requireName(name, linkNames, "link");
  const bodies = namesOf(mujoco, model, "body");
  const excluded = Array.from<number, [string, string]>(model.exclude_signature, (signature) => [
    bodies[signature >>> 16],
    bodies[signature & 0xffff],
  ]);
  const excludedPairs = [...excluded, ...tree.joinedPairs, ...mayTouch];
  return { joints: commanded, links: tree.links, frames, tool: options.tool, excludedPairs };
}

/** Reads a robot from a URDF or MJCF file. Nothing of it stays in MuJoCo. */
export async function loadRobotModel(options: ModelOptions): Promise<RobotModel> {
  const [mujoco, model] = await Promise.all([loadMujoco(), compileModel(options.file)]);
  try {
    return extractRobotModel(mujoco, model, options);
  } finally {
    model.delete();
  }
}
