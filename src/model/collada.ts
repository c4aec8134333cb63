import { IDENTITY_POSE, quaternionFromRotationVector } from "../../actors/geometry/pose.ts";
import { carry, composeTransforms, type Transform, transformOf } from "../../actors/geometry/transform.ts";
import { checkXmlSize } from "./limits.ts";
import { numbersIn, parseXml, select, type XmlNode } from "./xml.ts";

/** Nodes can instance each other, so a small file can describe an endless scene. */
const MAX_DEPTH = 32;
const MAX_VISITS = 100_000;
const MAX_VERTICES = 5_000_000;

function scaling([x, y, z]: readonly number[]): Transform {
  return Float64Array.of(x, 0, 0, 0, y, 0, 0, 0, z, 0, 0, 0);
}

function stepOf({ tag, text }: XmlNode): Transform | null {
  const v = numbersIn(text);
  if (tag === "matrix") return Float64Array.from([0, 1, 2, 4, 5, 6, 8, 9, 10, 3, 7, 11], (at) => v[at]);
  if (tag === "scale") return scaling(v);
  if (tag === "translate") return transformOf({ ...IDENTITY_POSE, position: [v[0], v[1], v[2]] });
  if (tag !== "rotate") return null;
  const radPerUnit = (v[3] * Math.PI) / 180 / (Math.hypot(v[0], v[1], v[2]) || 1);
  const quaternion = quaternionFromRotationVector(v.slice(0, 3).map((along) => along * radPerUnit));
  return transformOf({ ...IDENTITY_POSE, quaternion });
}

function byId(node: XmlNode, found = new Map<string | undefined, XmlNode>()): typeof found {
  if (node.attributes.id) found.set(`#${node.attributes.id}`, node);
  for (const child of node.children) byId(child, found);
  return found;
}

type Placed = readonly [values: readonly number[], place: Transform];

function verticesOf(placed: readonly Placed[]): number[] {
  const vertices: number[] = [];
  for (const [values, place] of placed) {
    for (let at = 0; at + 2 < values.length; at += 3) {
      const point = Float64Array.from(values.slice(at, at + 3));
      carry(place, point, point);
      vertices.push(...point);
    }
  }
  return vertices;
}

/** Every vertex of the scene, in metres. As in ROS, `up_axis` turns nothing. */
export function colladaVertices(xml: string, file: string): number[] {
  checkXmlSize(xml, file);
  const root = parseXml(xml, file);
  const nodes = byId(root);
  const lists = new Map<XmlNode, number[]>();
  const placed: Placed[] = [];
  let [visits, vertexCount] = [0, 0];
  const refuse = (cause: string): never => {
    throw new Error(`${file}: its scene contains itself, or ${cause}. Export a plain collision mesh.`);
  };
  const addGeometry = (geometry: XmlNode, place: Transform): void => {
    for (const { attributes } of select(geometry, "mesh", "vertices", "input")) {
      const source = attributes.semantic === "POSITION" && nodes.get(attributes.source);
      if (!source) continue;
      const values = lists.get(source) ?? numbersIn(select(source, "float_array")[0]?.text ?? "");
      lists.set(source, values);
      placed.push([values, place]);
      vertexCount += Math.max(1, values.length / 3);
      if (vertexCount > MAX_VERTICES) refuse(`has over ${MAX_VERTICES} vertices`);
    }
  };
  const visit = (node: XmlNode | undefined, parent: Transform, depth: number): void => {
    if (!node) return;
    visits += 1 + node.children.length;
    if (depth > MAX_DEPTH || visits > MAX_VISITS)
      refuse(`has over ${MAX_VISITS} parts or ${MAX_DEPTH} levels`);
    const place = node.children.map(stepOf).reduce<Transform>((before, step) => {
      const after = before.slice();
      if (step) composeTransforms(before, step, after);
      return after;
    }, parent);
    if (node.tag === "geometry") addGeometry(node, place);
    for (const child of node.children) {
      if (child.tag === "node") visit(child, place, depth + 1);
      else if (/^instance_(node|geometry|visual_scene)$/.test(child.tag))
        visit(nodes.get(child.attributes.url), place, depth + 1);
    }
  };
  const metres = Number(select(root, "asset", "unit")[0]?.attributes.meter ?? 1);
  visit(select(root, "scene")[0], scaling([metres, metres, metres]), 0);
  return verticesOf(placed);
}
