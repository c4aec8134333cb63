import { readdir } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { MODEL_LIMITS, readModelFile } from "../limits.ts";
import { descriptionText, element, parseXml, select, type XmlNode } from "../xml.ts";
import { bodyName, nameOf, numberOf } from "./values.ts";

/** The SRDF beside a URDF or in `../srdf` that has the same file name or, failing that, the same robot name. */
export async function findSrdf(urdf: string, robotName: string): Promise<XmlNode | undefined> {
  const found: { stem: string; root: XmlNode }[] = [];
  for (const folder of [dirname(urdf), join(dirname(urdf), "..", "srdf")]) {
    for (const name of (await readdir(folder).catch(() => [])).sort()) {
      // macOS leaves a binary ._NAME beside each file that it archives.
      if (!/^[^.].*\.srdf$/i.test(name)) continue;
      const path = join(folder, name);
      found.push({
        stem: parse(name).name,
        root: parseXml(descriptionText(readModelFile(path, MODEL_LIMITS.descriptionMib), path), path),
      });
    }
  }
  const named = found.find(({ stem }) => stem === parse(urdf).name);
  return (named ?? found.find(({ root }) => nameOf(root) === robotName))?.root;
}

function positionIn(state: XmlNode, joint: string): number {
  const given = select(state, "joint").findLast((node) => nameOf(node) === joint);
  try {
    return numberOf(given, "value", 0);
  } catch (cause) {
    throw new Error(`on line ${given?.line} of its SRDF, ${(cause as Error).message}`);
  }
}

/** Its disabled collisions and named poses, as MJCF. `joints` are the moving ones, in MuJoCo's order. */
export function srdfSections(srdf: XmlNode, links: readonly string[], joints: readonly string[]): string[] {
  const excludes = select(srdf, "disable_collisions")
    .map(({ attributes: { link1 = "", link2 = "" } }) =>
      [link1, link2].flatMap((name) => links.find((link) => link.normalize() === name.normalize()) ?? []),
    )
    .filter((pair) => pair.length === 2)
    .map(([first, second]) => element("exclude", { body1: bodyName(first), body2: bodyName(second) }));
  const keys = select(srdf, "group_state").map((state) =>
    element("key", { qpos: joints.map((joint) => positionIn(state, joint)) }),
  );
  return [element("contact", {}, ...excludes), element("keyframe", {}, ...keys)];
}
