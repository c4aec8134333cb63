import { closest } from "../../suggest.ts";
import { select, type XmlNode } from "../xml.ts";
import { Mistake, nameOf, numberOf, numbersOf, within } from "./values.ts";

/** No part of an arm is this long, and in millimetres nearly all are. */
const LONGEST_M = 20;
/** Past two turns, a range is in degrees. Past 720 it is an exporter's placeholder for none. */
const DEGREES = { above: 13, upTo: 720 };

/** What is read, by the element that holds it. Other tools add names of their own, which do no harm. */
const CHILDREN = new Map([
  ["robot", ["link", "joint"]],
  ["link", ["collision", "inertial", "visual"]],
  ["joint", ["origin", "parent", "child", "axis", "limit", "mimic"]],
  ["collision", ["origin", "geometry"]],
  ["geometry", ["box", "sphere", "cylinder", "capsule", "mesh"]],
]);
const ATTRIBUTES = new Map([
  ["origin", ["xyz", "rpy", "quat_xyzw"]],
  ["axis", ["xyz"]],
  ["limit", ["lower", "upper", "velocity", "effort"]],
  ["mimic", ["joint", "multiplier", "offset"]],
  ["mesh", ["filename", "scale"]],
]);

function checkSpelling(node: XmlNode): void {
  const refuseNear = (name: string, known: string[], at: XmlNode, shown: (name: string) => string): void => {
    const meant = known.includes(name) ? undefined : closest(name, known);
    // A longer name, such as <joint_properties>, is another tool's.
    if (meant && name.length <= meant.length + 2)
      throw new Mistake(at, `${shown(name)} is not URDF, and would be ignored. Write ${shown(meant)}.`);
  };
  for (const key of Object.keys(node.attributes))
    refuseNear(key, ATTRIBUTES.get(node.tag) ?? [], node, (name) => `<${node.tag} ${name}>`);
  const known = CHILDREN.get(node.tag) ?? [];
  for (const child of node.children) {
    refuseNear(child.tag, known, child, (name) => `<${name}>`);
    if (known.includes(child.tag)) checkSpelling(child);
  }
}

function checkNames(nodes: readonly XmlNode[]): void {
  const seen = new Map<string, XmlNode>();
  for (const node of nodes) {
    const first = seen.get(nameOf(node));
    if (first)
      throw new Mistake(node, `the ${node.tag} "${nameOf(node)}" is also on line ${first.line}. Rename one.`);
    seen.set(nameOf(node), node);
  }
}

export function checkLength(node: XmlNode, lengthM: number, fix = "Divide its lengths by 1000."): void {
  if (lengthM <= LONGEST_M) return;
  const found = `<${node.tag}> measures ${Math.round(lengthM)} m.`;
  throw new Mistake(node, `${found} Is it in millimetres? A URDF is in metres. ${fix}`);
}

function checkOrigin(node: XmlNode): void {
  for (const origin of select(node, "origin"))
    checkLength(origin, Math.hypot(...numbersOf(origin, "xyz", [0, 0, 0])));
}

function checkShape(shape: XmlNode): void {
  const sizes = [
    ...numbersOf(shape, "size", [0, 0, 0]),
    ...["radius", "length"].map((key) => numberOf(shape, key, 0)),
  ];
  if (Math.min(...sizes) < 0) throw new Mistake(shape, `<${shape.tag}> has a negative size. Drop the sign.`);
  checkLength(shape, Math.max(...sizes));
}

function isInDegrees(bound: number): boolean {
  const size = Math.abs(bound);
  const isHalfTurns = !Number.isInteger(size) && Math.abs(Math.sin(size)) < 0.02;
  return size > DEGREES.above && size <= DEGREES.upTo && !isHalfTurns;
}

function checkRange(limit: XmlNode, type: string): void {
  const range = ["lower", "upper"].map((key) => numberOf(limit, key, 0));
  const written = ([lower, upper]: number[]): string => `lower="${lower}" upper="${upper}"`;
  if (range[0] > range[1])
    throw new Mistake(limit, `<limit> has ${written(range)}, so lower is above upper. Swap or correct them.`);
  if (type !== "revolute" || !range.some(isInDegrees)) return;
  const radians = range.map((degrees) => Number(((degrees * Math.PI) / 180).toFixed(4)));
  throw new Mistake(
    limit,
    `<limit> has ${written(range)}. Is it in degrees? A URDF is in radians. Write ${written(radians)}, or type="continuous" if it turns freely.`,
  );
}

function checkJoint(joint: XmlNode): void {
  const { type = "" } = joint.attributes;
  checkOrigin(joint);
  if (!["revolute", "continuous", "prismatic"].includes(type)) return;
  for (const axis of select(joint, "axis")) {
    if (Math.hypot(...numbersOf(axis, "xyz", [1, 0, 0])) < 1e-6)
      throw new Mistake(axis, '<axis> is zero. Give a direction, such as xyz="0 0 1", or use type="fixed".');
  }
  if (type === "continuous" || select(joint, "mimic").length > 0) return;
  for (const limit of select(joint, "limit")) checkRange(limit, type);
}

function checkLink(link: XmlNode): void {
  for (const collision of select(link, "collision")) checkOrigin(collision);
  for (const { children } of select(link, "collision", "geometry")) children.forEach(checkShape);
}

/** Refuses what would load as another robot than the one meant, or what MuJoCo would refuse with no line. */
export function refuseMistakes(robot: XmlNode): void {
  const [links, joints] = [select(robot, "link"), select(robot, "joint")];
  checkSpelling(robot);
  for (const nodes of [links, joints]) checkNames(nodes);
  for (const link of links) within(link, () => checkLink(link));
  for (const joint of joints) within(joint, () => checkJoint(joint));
}
