import { readdir, readFile } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { element, parseXml, select, type XmlNode } from "../xml.ts";
import { bodyName, nameOf } from "./values.ts";

/** The SRDF beside a URDF or in `../srdf` that has the same file name or, failing that, the same robot name. */
export async function findSrdf(urdf: string, robotName: string): Promise<XmlNode | undefined> {
  const found: { stem: string; root: XmlNode }[] = [];
  for (const folder of [dirname(urdf), join(dirname(urdf), "..", "srdf")]) {
    for (const name of (await readdir(folder).catch(() => [])).sort()) {
      if (!/\.srdf$/i.test(name)) continue;
      const path = join(folder, name);
      found.push({ stem: parse(name).name, root: parseXml(await readFile(path, "utf8"), path) });
    }
  }
  const named = found.find(({ stem }) => stem === parse(urdf).name);
  return (named ?? found.find(({ root }) => nameOf(root) === robotName))?.root;
}

/** Its disabled collisions and named poses, as MJCF. `joints` are the moving ones, in MuJoCo's order. */
export function srdfSections(srdf: XmlNode, links: readonly string[], joints: readonly string[]): string[] {
  const excludes = select(srdf, "disable_collisions")
    .map(({ attributes: { link1 = "", link2 = "" } }) => [link1, link2])
    .filter((pair) => pair.every((link) => links.includes(link)))
    .map(([first, second]) => element("exclude", { body1: bodyName(first), body2: bodyName(second) }));
  const keys = select(srdf, "group_state").map((state) => {
    const values = new Map(select(state, "joint").map((joint) => [nameOf(joint), joint.attributes.value]));
    return element("key", { qpos: joints.map((joint) => Number(values.get(joint)) || 0) });
  });
  return [element("contact", {}, ...excludes), element("keyframe", {}, ...keys)];
}
