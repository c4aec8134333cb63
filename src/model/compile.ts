import { basename, posix, resolve } from "node:path";
import type { MainModule, MjModel } from "@mujoco/mujoco";
import { ids, namesOf } from "./fields.ts";
import { missingMesh } from "./find-asset.ts";
import { MODEL_LIMITS, readModelFile } from "./limits.ts";
import { readMjcf, STAND_IN_VERTICES } from "./mjcf.ts";
import { loadMujoco } from "./mujoco.ts";
import { collides } from "./solids.ts";
import type { ModelSource } from "./source.ts";
import { readUrdf } from "./urdf/urdf.ts";
import { descriptionText, parseXml, slipOn } from "./xml.ts";

/** Expanded files often keep the namespace, and a `$(find …)` inside a tag for Gazebo. */
const XACRO = /<xacro:|\s(?:name|xyz|rpy|filename|size|radius|length|lower|upper)\s*=\s*["'][^"']*\$[{(]/;

/** Reads a URDF or MJCF file and all that it names. */
export async function readModelSource(file: string): Promise<ModelSource> {
  const xml = descriptionText(readModelFile(file, MODEL_LIMITS.descriptionMib), file);
  if (/\.xacro$/i.test(file) || XACRO.test(xml)) {
    const expanded = `${basename(file).replace(/(\.urdf)?(\.xacro)?$/i, "")}.expanded.urdf`;
    throw new Error(
      `${file}: this is Xacro, a template for a URDF. Expand it in its folder with ` +
        `"xacro ${basename(file)} > ${expanded}" (from ROS, or "pip install xacro"), and give that file.`,
    );
  }
  const rootTag = /<([A-Za-z][\w:]*)/.exec(xml)?.[1];
  if (rootTag === "mujoco") return readMjcf(file, xml);
  if (rootTag === "robot") return readUrdf(file, parseXml(xml, file));
  throw new Error(`${file}: this is neither URDF (<robot>) nor MJCF (<mujoco>) in UTF-8. Give one of those.`);
}

function virtualPath(path: string): string {
  return path.replace(/^[A-Za-z]:/, "").replaceAll("\\", "/");
}

/** MuJoCo gives the line of a malformed element, but not which file it is in. */
function slipBehind(said: string, { file, xml, files }: ModelSource): string {
  const line = Number(/(?:bad format|XML parse error).*?line (?:number=)?(\d+)/is.exec(said)?.[1]);
  if (!line) return "";
  for (const [path, content] of new Map(files).set(file, xml)) {
    const slip = typeof content === "string" && slipOn(content, line);
    if (slip) return `.${slip} It is in ${path}.`;
  }
  return "";
}

/** Leaves nothing in MuJoCo's file system. */
function compile(mujoco: MainModule, source: ModelSource): MjModel {
  // MuJoCo picks its reader by the extension.
  const main = `${source.file}.xml`;
  const files = new Map(source.files).set(main, source.xml);
  for (const [path, content] of files) {
    mujoco.FS.mkdirTree(posix.dirname(virtualPath(path)), 0o777);
    mujoco.FS.writeFile(virtualPath(path), content);
  }
  try {
    return mujoco.MjModel.from_xml_path(virtualPath(main));
  } catch (cause) {
    const said = cause instanceof Error ? cause.message.trim() : String(cause);
    const reason = source.isTranslated ? said.replace(/,? line \d+/g, "") : said + slipBehind(said, source);
    throw new Error(`${source.file}: MuJoCo cannot load it. ${reason}`, { cause });
  } finally {
    for (const path of files.keys()) mujoco.FS.unlink(virtualPath(path));
  }
}

/** A geom that collides and is made from a missing mesh, in any way, changes size with what stands in for it. */
function geomOfMissingMesh(mujoco: MainModule, source: ModelSource, model: MjModel): number | undefined {
  if (source.missingMeshes.size === 0) return undefined;
  const doubled = (xml: string): string =>
    xml.replaceAll(STAND_IN_VERTICES, STAND_IN_VERTICES.replaceAll("1", "2"));
  const files = [...source.files].map(
    ([path, file]) => [path, typeof file === "string" ? doubled(file) : file] as const,
  );
  const other = compile(mujoco, { ...source, xml: doubled(source.xml), files: new Map(files) });
  const geom = ids(model.ngeom).find(
    (id) => collides(model, id) && model.geom_rbound[id] !== other.geom_rbound[id],
  );
  other.delete();
  return geom;
}

/** The caller must `delete()` the model. */
export function compileSource(mujoco: MainModule, source: ModelSource): MjModel {
  const model = compile(mujoco, source);
  const geom = geomOfMissingMesh(mujoco, source, model);
  if (geom === undefined) return model;
  const link = namesOf(mujoco, model, "body")[model.geom_bodyid[geom]];
  const mesh = mujoco.mj_id2name(model, mujoco.mjtObj.mjOBJ_MESH.value, model.geom_dataid[geom]);
  model.delete();
  const reference = source.missingMeshes.get(mesh) ?? [...source.missingMeshes.values()].join(" or ");
  throw new Error(`${source.file}: ${missingMesh(link, reference)}`);
}

/** Compiles a URDF or MJCF file. The caller must `delete()` the model. */
export async function compileModel(file: string): Promise<MjModel> {
  return compileSource(...(await Promise.all([loadMujoco(), readModelSource(resolve(file))])));
}
