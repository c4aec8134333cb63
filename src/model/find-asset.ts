import { readFile } from "node:fs/promises";
import { delimiter, dirname, join, resolve } from "node:path";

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
    const path = name.startsWith("file://") ? decodeURI(name.slice("file://".length)) : name;
    return above.map((folder) => resolve(folder, path));
  }
  const ros = process.env.ROS_PACKAGE_PATH?.split(delimiter).filter(Boolean) ?? [];
  return [...above, ...ros].flatMap((folder) => [join(folder, pack, rest), join(folder, rest)]);
}

export async function readFirst(paths: Iterable<string>): Promise<Asset | null> {
  for (const path of paths) {
    const bytes = await readFile(path).catch(() => null);
    if (bytes) return { path, bytes };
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
