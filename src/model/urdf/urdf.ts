import { otherAccents } from "../../suggest.ts";
import { findAsset, missingMesh } from "../find-asset.ts";
import { MODEL_LIMITS } from "../limits.ts";
import { meshVertices } from "../mesh.ts";
import type { ModelSource } from "../source.ts";
import { element, numbersIn, select, type XmlNode } from "../xml.ts";
import {
  jointElement,
  mimicElements,
  moves,
  NONE_STATED,
  type StatedLimits,
  statedLimitsOf,
} from "./joint.ts";
import { linkContent } from "./link.ts";
import { checkLength, refuseMistakes } from "./mistakes.ts";
import { findSrdf, srdfSections } from "./srdf.ts";
import { bodyName, Mistake, nameOf, numbersOf, placeOf, within } from "./values.ts";

const COMPILER = { angle: "radian", balanceinertia: "true", boundmass: 1e-4, boundinertia: 1e-9 };

interface MeshUse {
  readonly name: string;
  readonly node: XmlNode;
  readonly link: string;
  readonly reference: string;
  readonly scale: readonly number[];
}

function endOf(joint: XmlNode, end: "parent" | "child"): string {
  return select(joint, end)[0]?.attributes.link ?? "";
}

/** A URDF's links as nested MJCF bodies. */
class BodyTree {
  readonly xml: string;
  /** From the base outwards, as MuJoCo numbers them. */
  readonly moving: XmlNode[] = [];
  readonly meshes = new Map<string, MeshUse>();
  private readonly placed = new Set<string>();

  constructor(
    private readonly links: readonly XmlNode[],
    private readonly joints: readonly XmlNode[],
  ) {
    for (const joint of joints) within(joint, () => this.linkNamed(endOf(joint, "parent")));
    const roots = links.filter((link) => joints.every((joint) => endOf(joint, "child") !== nameOf(link)));
    this.xml = roots.map((root) => this.bodyOf(root)).join("");
    const stray = links.find((link) => !this.placed.has(nameOf(link)));
    if (stray)
      throw new Mistake(stray, `the link "${nameOf(stray)}" is in a loop of joints. A URDF must be a tree.`);
  }

  private linkNamed(name: string): XmlNode {
    const link = this.links.find((other) => nameOf(other) === name);
    if (link) return link;
    const accents = otherAccents(name, this.links.map(nameOf));
    throw new Error(`there is no link "${name}". ${accents ?? "Add it, or correct the name."}`);
  }

  private bodyOf(link: XmlNode, joint?: XmlNode): string {
    const name = nameOf(link);
    if (this.placed.has(name))
      throw new Mistake(joint, `the link "${name}" comes twice. A URDF must be a tree.`);
    this.placed.add(name);
    const isMoving = joint && within(joint, () => moves(joint));
    if (isMoving) this.moving.push(joint);
    return element(
      "body",
      { name: bodyName(name), ...(joint && within(joint, () => placeOf(joint))) },
      isMoving ? within(joint, () => jointElement(joint)) : "",
      ...within(link, () => linkContent(link, (mesh) => this.meshName(mesh, name))),
      ...this.joints
        .filter((next) => endOf(next, "parent") === name)
        .map((next) =>
          this.bodyOf(
            within(next, () => this.linkNamed(endOf(next, "child"))),
            next,
          ),
        ),
    );
  }

  private meshName(mesh: XmlNode, link: string): string {
    const [reference, scale] = [mesh.attributes.filename ?? "", numbersOf(mesh, "scale", [1, 1, 1])];
    const name = `${reference} at ${scale.join(" ")}`;
    if (!this.meshes.has(name)) this.meshes.set(name, { name, node: mesh, link, reference, scale });
    return name;
  }
}

async function meshAsset({ name, node, link, reference, scale }: MeshUse, file: string): Promise<string> {
  const found = await findAsset(reference, file);
  if (!found) throw new Mistake(node, missingMesh(link, reference));
  const vertex = meshVertices(found.path, found.bytes);
  const reachM = numbersIn(vertex).reduce(
    (most, value, at) => Math.max(most, Math.abs(value * scale[at % 3])),
    0,
  );
  checkLength(node, reachM, 'Give it scale="0.001 0.001 0.001".');
  return element("mesh", { name, scale, vertex });
}

function placed(file: string, cause: Error): Error {
  const line = cause instanceof Mistake && cause.node ? `:${cause.node.line}` : "";
  return new Error(`${file}${line}: ${cause.message}`, { cause });
}

async function translate(file: string, robot: XmlNode): Promise<ModelSource> {
  const links = select(robot, "link");
  if (Math.max(links.length, select(robot, "joint").length) > MODEL_LIMITS.links)
    throw new Error(`it has over ${MODEL_LIMITS.links} links or joints. Give a simpler file.`);
  refuseMistakes(robot);
  const tree = new BodyTree(links, select(robot, "joint"));
  const moving = tree.moving.map(nameOf);
  const srdf = await findSrdf(file, nameOf(robot));
  const assets: string[] = [];
  for (const mesh of tree.meshes.values()) assets.push(await meshAsset(mesh, file));
  const xml = element(
    "mujoco",
    {},
    element("compiler", COMPILER),
    element("asset", {}, ...assets),
    element("worldbody", {}, tree.xml),
    element(
      "equality",
      {},
      ...tree.moving.flatMap((joint) => within(joint, () => mimicElements(joint, moving))),
    ),
    ...(srdf ? srdfSections(srdf, links.map(nameOf), moving) : []),
  );
  const urdfJoints = new Map(tree.moving.map((joint) => [nameOf(joint), joint]));
  return { file, xml, isTranslated: true, files: new Map(), missingMeshes: new Map(), urdfJoints };
}

/** Only a new cell asks. A cell that exists has its own limits. */
export function statedLimits({ file, urdfJoints }: ModelSource, name: string): StatedLimits {
  const joint = urdfJoints?.get(name);
  try {
    return joint ? within(joint, () => statedLimitsOf(joint)) : NONE_STATED;
  } catch (cause) {
    throw placed(file, cause as Error);
  }
}

/** Reads only the `<link>` and `<joint>` children of `<robot>`, so the tags of other tools do no harm. */
export function readUrdf(file: string, robot: XmlNode): Promise<ModelSource> {
  return translate(file, robot).catch((cause: Error) => {
    throw placed(file, cause);
  });
}
