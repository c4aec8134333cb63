import { readdir, stat } from "node:fs/promises";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { MODEL_LIMITS, readModelFile } from "./limits.ts";

export interface Asset {
  readonly path: string;
  readonly bytes: Uint8Array;
}

function foldersAbove(file: string): string[] {
  const folder = dirname(file);
  return folder === file ? [] : [folder, ...foldersAbove(folder)];
}

/** A package is a folder of its name or, since downloads get renamed, any folder above the file. */
function placesOf(reference: string, from: string): string[] {
  const name = reference.trim().replaceAll("\\", "/");
  const above = foldersAbove(from);
  const [, pack, rest] = /^(?:package|model):\/\/([^/]*)\/(.*)$/.exec(name) ?? [];
  if (rest === undefined) {
    const path = name.startsWith("file://") ? percentDecode(name.slice("file://".length)) : name;
    return above.map((folder) => resolve(folder, path));
  }
  const ros = process.env.ROS_PACKAGE_PATH?.split(delimiter).filter(Boolean) ?? [];
  return [...new Set([rest, percentDecode(rest)])].flatMap((path) =>
    [...above, ...ros].flatMap((folder) => [join(folder, pack, path), join(folder, path)]),
  );
}

/** Windows and macOS ignore case, and macOS how an accent is encoded, so descriptions made there may differ in both. */
async function asOnDisk(path: string): Promise<string> {
  if (dirname(path) === path || (await stat(path).catch(() => null))) return path;
  const folder = await asOnDisk(dirname(path));
  const folded = (name: string): string => name.normalize().toLowerCase();
  const names = await readdir(folder).catch(() => []);
  const alike = names.filter((name) => folded(name) === folded(basename(path)));
  return join(folder, alike.length === 1 ? alike[0] : basename(path));
}

/** A file that is spelt exactly so wins. The asset's path is spelt as it was asked for. */
export async function readFirst(
  paths: readonly string[],
  maxMib: number = MODEL_LIMITS.assetMib,
): Promise<Asset | null> {
  for (const spell of [(path: string): string => path, asOnDisk]) {
    for (const path of paths) {
      const file = await spell(path);
      if ((await stat(file).catch(() => null))?.isFile()) return { path, bytes: readModelFile(file, maxMib) };
    }
  }
  return null;
}

/** The file that the description `from` means by a path, a `file://` or a `package://` address. */
export function findAsset(reference: string, from: string): Promise<Asset | null> {
  return readFirst(placesOf(reference, from));
}

export function missingMesh(link: string, reference: string): string {
  return (
    `the collision mesh of ${link}, ${reference}, is missing, so that link could not be guarded. ` +
    "Keep the description in the folder that it came in, or add its package's folder to ROS_PACKAGE_PATH."
  );
}
