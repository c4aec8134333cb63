import { type Attributes, element, select, type XmlNode } from "../xml.ts";
import { numberOf, numbersOf, placeOf } from "./values.ts";

/** Gives the name of the asset for a `<mesh>`. */
export type MeshNamer = (mesh: XmlNode) => string;

/** The least radius of gyration. Published tensors are often zero, or off by orders of magnitude. */
const LEAST_GYRATION_M = 0.005;

function shapeOf(shape: XmlNode | undefined, meshName: MeshNamer): Attributes {
  switch (shape?.tag) {
    case "box":
      return { type: "box", size: numbersOf(shape, "size", [NaN, NaN, NaN]).map((side) => side / 2) };
    case "sphere":
      return { type: "sphere", size: [numberOf(shape, "radius")] };
    case "cylinder":
    case "capsule":
      return { type: shape.tag, size: [numberOf(shape, "radius"), numberOf(shape, "length") / 2] };
    case "mesh":
      return { type: "mesh", mesh: meshName(shape) };
    default:
      throw new Error("a <collision> has no box, sphere, cylinder, capsule or mesh. Give it one.");
  }
}

function geomOf(collision: XmlNode, meshName: MeshNamer): string {
  const shape = shapeOf(select(collision, "geometry")[0]?.children[0], meshName);
  // A size of zero is a common way to mark a frame. MuJoCo wants some volume.
  const size = Array.isArray(shape.size) ? shape.size.map((half) => half || 1e-6) : undefined;
  return element("geom", { ...shape, size, ...placeOf(collision) });
}

/** Nothing where the link has no mass, which leaves MuJoCo to weigh its collision shapes. */
function inertialOf(inertial: XmlNode): string {
  const given = (tag: string, key: string): number => {
    const [node] = select(inertial, tag);
    // Exporters write "nan" for a part with no volume.
    return /nan/i.test(node?.attributes[key] ?? "") ? 0 : numberOf(node, key, 0);
  };
  const mass = given("mass", "value");
  if (!(mass > 0)) return "";
  // The diagonal alone is always a valid tensor, and the servos make the rest immaterial.
  const moments = ["ixx", "iyy", "izz"].map((key) =>
    Math.max(given("inertia", key), mass * LEAST_GYRATION_M ** 2),
  );
  return element("inertial", { mass, diaginertia: moments, ...placeOf(inertial) });
}

/** A link's mass and collision shapes, as MJCF. Visuals are never read. */
export function linkContent(link: XmlNode, meshName: MeshNamer): string[] {
  return [
    ...select(link, "inertial").slice(0, 1).map(inertialOf),
    ...select(link, "collision").map((collision) => geomOf(collision, meshName)),
  ];
}
