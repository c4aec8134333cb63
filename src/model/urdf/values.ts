import { quaternionFromRpy } from "../../../actors/geometry/pose.ts";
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
  throw new Mistake(
    node,
    `<${node?.tag}> has ${key}="${text ?? ""}". Write ${wanted}, with a point as decimal mark.`,
  );
}

export function numberOf(node: XmlNode | undefined, key: string, fallback = Number.NaN): number {
  return numbersOf(node, key, [fallback])[0];
}

/** A node's `<origin>`, as MJCF. */
export function placeOf(node: XmlNode | undefined): Attributes {
  const [origin] = node ? select(node, "origin") : [];
  return {
    pos: numbersOf(origin, "xyz", [0, 0, 0]),
    quat: quaternionFromRpy(numbersOf(origin, "rpy", [0, 0, 0])),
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
