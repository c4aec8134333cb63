import { quaternionFromRpy } from "../../../actors/geometry/pose.ts";
import { slipIn } from "../../typed-slips.ts";
import { type Attributes, numbersIn, select, type XmlNode } from "../xml.ts";

/** A fault in a URDF, and the element that has it. */
export class Mistake extends Error {
  constructor(
    readonly node: XmlNode | undefined,
    message: string,
  ) {
    super(message);
  }
}

export function nameOf(node: XmlNode): string {
  return node.attributes.name ?? "";
}

/** An attribute's numbers. `fallback` says how many there must be, and a NaN in it that they must be given. */
export function numbersOf(node: XmlNode | undefined, key: string, fallback: readonly number[]): number[] {
  const text = node?.attributes[key]?.trim();
  const values = text ? numbersIn(text) : [...fallback];
  if (values.length === fallback.length && values.every(Number.isFinite)) return values;
  const wanted = fallback.length === 1 ? "a number" : `${fallback.length} numbers with spaces between`;
  const slip = slipIn(text ?? "");
  throw new Mistake(
    node,
    `<${node?.tag}> has ${key}="${text ?? ""}". Write ${wanted}.${slip ? ` It has ${slip}` : ""}`,
  );
}

export function numberOf(node: XmlNode | undefined, key: string, fallback = Number.NaN): number {
  return numbersOf(node, key, [fallback])[0];
}

/** URDF 1.1 may give a quaternion in the place of `rpy`. Older readers take `rpy` where there are both. */
function turnOf(origin: XmlNode | undefined): readonly number[] {
  if (origin?.attributes.quat_xyzw === undefined || origin.attributes.rpy !== undefined)
    return quaternionFromRpy(numbersOf(origin, "rpy", [0, 0, 0]));
  const [x, y, z, w] = numbersOf(origin, "quat_xyzw", [0, 0, 0, 1]);
  if (Math.hypot(x, y, z, w) > 1e-6) return [w, x, y, z];
  throw new Mistake(origin, '<origin> has a quat_xyzw of zero. For no turn, write "0 0 0 1".');
}

/** A node's `<origin>`, as MJCF. */
export function placeOf(node: XmlNode | undefined): Attributes {
  const [origin] = node ? select(node, "origin") : [];
  return {
    pos: numbersOf(origin, "xyz", [0, 0, 0]),
    quat: turnOf(origin),
  };
}

/** Names the link or joint in any error from reading it. */
export function within<Result>(node: XmlNode, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    const at = cause instanceof Mistake ? cause.node : node;
    throw new Mistake(at, `in the ${node.tag} "${nameOf(node)}", ${(cause as Error).message}`);
  }
}

/** MuJoCo keeps the name "world" for itself. */
export function bodyName(link: string): string {
  return link === "world" ? "world_link" : link;
}
