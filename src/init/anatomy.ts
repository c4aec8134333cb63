import { Body } from "../../actors/geometry/clearance/body.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import type { RobotModel } from "../../actors/geometry/model.ts";
import { carry } from "../../actors/geometry/transform.ts";
import { vector } from "../../actors/geometry/vector.ts";
import { ids } from "../model/fields.ts";

const GRIPPER_JOINT = /grip|finger|jaw|claw|knuckle|thumb/i;
const WRIST_JOINT = /roll|rot|pitch|yaw|wrist/i;
const FINGER_LINK = /finger|jaw|claw/i;
const MAX_FINGER_TRAVEL_M = 0.1;
/** The likeliest names of a tool frame come first. */
const TOOL_NAMES = [
  /tcp|tool_?cent|grasp|pinch|gripper_?frame|ee_gripper/i,
  /tool/i,
  /(^|[^a-z])(ee|eef)([^a-z]|$)|end_?eff|attachment/i,
  /flange|gripper|hand/i,
];

/** The links with a joint, from `link` back to the base. */
export function jointedLinks({ links }: RobotModel, link: number): number[] {
  const chain: number[] = [];
  for (let at = link; at >= 0; at = links[at].parent) if (links[at].joint) chain.push(at);
  return chain;
}

/** The link whose joint `link` is fixed to, or -1 for the base. */
function carrierOf(model: RobotModel, link: number): number {
  return jointedLinks(model, link)[0] ?? -1;
}

/** By its name or, at the end of an arm, by being a finger, a short slide or one of a pair that move as one. */
export function isGripper(model: RobotModel, joint: number): boolean {
  const { name, kind, lower, upper } = model.joints[joint];
  if (WRIST_JOINT.test(name.replace(/^.*(?:grip|finger|jaw)/i, ""))) return false;
  const all = ids(model.links.length);
  const driven = all.filter((link) => model.links[link].joint?.source === joint);
  // A gripper is exempt from some checks, so one that no arm carries is guarded as an arm.
  const carriers = jointedLinks(model, driven[0]).map(
    (link) => model.joints[model.links[link].joint?.source ?? joint],
  );
  if (carriers.every((other) => other.name === name || GRIPPER_JOINT.test(other.name))) return false;
  if (GRIPPER_JOINT.test(name)) return true;
  const beyond = all.filter((link) => jointedLinks(model, link).some((at) => driven.includes(at)));
  const isLast = beyond.every((link) => (model.links[link].joint?.source ?? joint) === joint);
  const isShortSlide = kind === "slide" && (upper ?? Infinity) - (lower ?? 0) <= MAX_FINGER_TRAVEL_M;
  return isLast && (driven.length > 1 || isShortSlide || FINGER_LINK.test(model.links[driven[0]].name));
}

/** The links with a shape that a gripper's joint moves. */
function movingFingers(model: RobotModel, grippers: readonly boolean[]): number[] {
  const isFinger = (link: number): boolean => grippers[model.links[link].joint?.source ?? -1];
  return ids(model.links.length).filter(
    (link) => model.links[link].solids.length > 0 && jointedLinks(model, link).some(isFinger),
  );
}

/** The fingers' names. A lone jaw closes on the link that carries it, which is then a finger too. */
export function fingerNames(model: RobotModel, grippers: readonly boolean[]): string[] {
  const moving = movingFingers(model, grippers);
  const jaws = ids(model.links.length).filter((link) => grippers[model.links[link].joint?.source ?? -1]);
  const palms = jaws.map((jaw) => carrierOf(model, model.links[jaw].parent));
  const fixedJaws = palms.filter((palm) => palms.indexOf(palm) === palms.lastIndexOf(palm));
  return model.links
    .filter(
      ({ solids }, link) =>
        solids.length > 0 && (moving.includes(link) || fixedJaws.includes(carrierOf(model, link))),
    )
    .map(({ name }) => name);
}

/** The sum of the distances between the fingers, with one joint at `position`. */
function spreadM(model: RobotModel, fingers: readonly number[], joint: number, position: number): number {
  const kinematics = new Kinematics(model);
  kinematics.update(model.joints.map((_, index) => (index === joint ? position : 0)));
  const centres = fingers.map((link) => {
    const [body, centre] = [new Body("", link, model.links[link].solids[0]), vector()];
    carry(body.place(kinematics), body.convex.centre, centre);
    return centre;
  });
  const distances = centres.flatMap((a) =>
    centres.map((b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])),
  );
  return distances.reduce((sum, distanceM) => sum + distanceM, 0);
}

/** Closed is the end where the fingers are nearer each other or, for a lone jaw, the end nearer zero. */
export function gripperEnds(
  model: RobotModel,
  grippers: readonly boolean[],
  joint: number,
  { lower, upper }: { lower: number; upper: number },
): { open: number; closed: number } {
  const fingers = movingFingers(model, grippers);
  const openingM = spreadM(model, fingers, joint, upper) - spreadM(model, fingers, joint, lower);
  const opensUpwards = Math.abs(openingM) > 0.001 ? openingM > 0 : Math.abs(upper) >= Math.abs(lower);
  return opensUpwards ? { open: upper, closed: lower } : { open: lower, closed: upper };
}

/** A frame that the last joint of the longest arm carries: by its name, or else the outermost. */
export function pickTool(model: RobotModel, grippers: readonly boolean[]): string {
  const depthOf = (link: number): number => {
    const chain = jointedLinks(model, link);
    return chain.some((at) => grippers[model.links[at].joint?.source ?? -1]) ? -1 : chain.length;
  };
  const frames = Object.entries(model.frames);
  const deepest = Math.max(...frames.map(([, { link }]) => depthOf(link)));
  const names = frames.filter(([, { link }]) => depthOf(link) === deepest).map(([name]) => name);
  const named = TOOL_NAMES.map((pattern) => names.findLast((name) => pattern.test(name)));
  return named.find((name) => name !== undefined) ?? names[names.length - 1];
}

/** The links that move with no collision shape on them, or on anything fixed to them. */
export function shapelessLinks(model: RobotModel): string[] {
  const shaped = model.links.flatMap(({ solids }, link) => (solids.length > 0 ? carrierOf(model, link) : []));
  return model.links.filter(({ joint }, link) => joint && !shaped.includes(link)).map(({ name }) => name);
}
