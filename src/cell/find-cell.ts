import { readdir, stat } from "node:fs/promises";
import { basename, dirname, extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../errors.ts";
import { closest } from "../suggest.ts";

export const DEFAULT_CELL = "insert";

export function readyFolder(): string {
  return dirname(fileURLToPath(import.meta.resolve(`#cells/${DEFAULT_CELL}.yaml`)));
}

async function yamlFilesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => /\.ya?ml$/.test(name)).sort();
}

/** The names of the cells that come with the package. */
export async function readyCells(): Promise<string[]> {
  return (await yamlFilesIn(readyFolder())).map((file) => basename(file, extname(file)));
}

export async function isFile(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null))?.isFile() ?? false;
}

async function folderMessage(folder: string): Promise<string> {
  const [inside] = await yamlFilesIn(folder);
  return `${folder}: this is a folder. Give a cell file, such as ${join(folder, inside ?? "cell.yaml")}.`;
}

/** The file that `path`, which starts from `folder`, was probably meant to be. */
export async function similarFile(path: string, folder = "."): Promise<string | undefined> {
  const entries = await readdir(resolve(folder, dirname(path)), { withFileTypes: true }).catch(() => []);
  const files = entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  const meant = closest(basename(path), files);
  return meant && join(dirname(path), meant);
}

async function missingMessage(source: string, ready: readonly string[]): Promise<string> {
  const meant = (await similarFile(source)) ?? closest(basename(source), ready);
  const guess = meant ? ` Did you mean "${meant}"?` : "";
  return `${source}: there is no such file.${guess} Give a YAML file or a ready cell: ${ready.join(", ")}.`;
}

/** The file that `source` stands for: itself, or else the ready cell of that name. */
export async function findCell(source: string): Promise<string> {
  const found = await stat(source).catch(() => null);
  if (found?.isFile()) return source;
  const ready = await readyCells();
  if (ready.includes(source)) return join(readyFolder(), `${source}.yaml`);
  throw new InputError(await (found?.isDirectory() ? folderMessage(source) : missingMessage(source, ready)));
}
