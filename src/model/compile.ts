import { readFile } from "node:fs/promises";
import { dirname, posix, resolve } from "node:path";
import type { MainModule, MjModel } from "@mujoco/mujoco";
import { loadMujoco } from "./mujoco.ts";

/** File contents by absolute path. */
export type ModelFiles = Map<string, Uint8Array>;

function attributeValues(xml: string, name: string): string[] {
  const pattern = new RegExp(`\\s(?:${name})\\s*=\\s*(["'])(.*?)\\1`, "g");
  return [...xml.replace(/<!--[\s\S]*?-->/g, "").matchAll(pattern)].map((match) => match[2]);
}

/**
 * A model's file and all that it names. Each name is tried in every folder where MuJoCo might look,
 * and MuJoCo is left to report one that is missing.
 */
export async function readModelFiles(file: string): Promise<ModelFiles> {
  const files: ModelFiles = new Map([[file, await readFile(file)]]);
  const folders = new Set<string>();
  const names = new Set<string>();
  for (const [path, bytes] of files) {
    if (path !== file && !/\.(xml|mjcf)$/i.test(path)) continue;
    const xml = new TextDecoder().decode(bytes);
    for (const folder of ["", ...attributeValues(xml, "meshdir|texturedir|assetdir")]) {
      folders.add(resolve(dirname(file), folder)).add(resolve(dirname(path), folder));
    }
    for (const name of attributeValues(xml, "file[a-z]*")) names.add(name);
    for (const candidate of [...folders].flatMap((folder) =>
      [...names].map((name) => resolve(folder, name)),
    )) {
      const found = files.has(candidate) ? null : await readFile(candidate).catch(() => null);
      if (found) files.set(candidate, found);
    }
  }
  return files;
}

function virtualPath(path: string): string {
  return path.replace(/^[A-Za-z]:/, "").replaceAll("\\", "/");
}

/** Compiles `file`, which is one of `files`, and leaves none of them in MuJoCo's file system. */
export function compileFiles(mujoco: MainModule, file: string, files: ModelFiles): MjModel {
  for (const [path, bytes] of files) {
    mujoco.FS.mkdirTree(posix.dirname(virtualPath(path)), 0o777);
    mujoco.FS.writeFile(virtualPath(path), bytes);
  }
  try {
    return mujoco.MjModel.from_xml_path(virtualPath(file));
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.trim() : String(cause);
    throw new Error(`${file}: MuJoCo cannot load it. ${reason}`, { cause });
  } finally {
    for (const path of files.keys()) mujoco.FS.unlink(virtualPath(path));
  }
}

/** Compiles an MJCF file with its includes and assets. The caller must `delete()` the model. */
export async function compileModel(file: string): Promise<MjModel> {
  const path = resolve(file);
  const [mujoco, files] = await Promise.all([loadMujoco(), readModelFiles(path)]);
  return compileFiles(mujoco, path, files);
}
