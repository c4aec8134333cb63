import { basename, dirname, parse, resolve } from "node:path";
import { findAsset, readFirst } from "./find-asset.ts";
import { MODEL_LIMITS } from "./limits.ts";
import { isBinaryStl, meshVertices, soundObj } from "./mesh.ts";
import { extended, type ModelSource } from "./source.ts";
import { type Attributes, descriptionText, element, parseXml } from "./xml.ts";

export const STAND_IN_VERTICES = "0 0 0 0.01 0 0 0 0.01 0 0 0 0.01";
const NAMES_A_FILE = /<(\w+)\s[^<>]*\bfile[a-z]*\s*=[^<>]*?(?:\/>|>\s*<\/\1>)/g;

/** Gathers what an MJCF file names, and puts something in the place of each asset that MuJoCo could not read. */
class MjcfReader {
  readonly files = new Map<string, Uint8Array | string>();
  readonly missingMeshes = new Map<string, string>();
  private readonly folders = new Set<string>();
  /** A file counts each time that it is named, since MuJoCo reads it each time. */
  private includes = 0;

  constructor(private readonly main: string) {}

  /** Includes come first, since any of them may say where the assets are. */
  async gather(path: string, xml: string, within: readonly string[] = [path]): Promise<void> {
    if (this.includes++ > MODEL_LIMITS.includes)
      throw new Error(`${this.main}: it includes over ${MODEL_LIMITS.includes} files. Join some of them.`);
    this.files.set(path, xml);
    const named = [...xml.matchAll(/\s(?:mesh|texture|asset)dir\s*=\s*(["'])(.*?)\1/g)].map(
      (match) => match[2],
    );
    for (const folder of [...named, ""])
      this.folders.add(resolve(dirname(this.main), folder)).add(resolve(dirname(path), folder));
    for (const [, , name] of xml.matchAll(/<(?:include|model)\s[^<>]*?\bfile\s*=\s*(["'])(.*?)\1/g)) {
      const found = await readFirst(
        [this.main, path].map((from) => resolve(dirname(from), name)),
        MODEL_LIMITS.descriptionMib,
      );
      if (found && within.includes(found.path))
        throw new Error(`${path}: it includes ${name}, which leads back to it. Break the loop.`);
      if (found)
        await this.gather(found.path, descriptionText(found.bytes, found.path), [...within, found.path]);
    }
  }

  async readAssets(): Promise<void> {
    for (const [path, text] of [...this.files]) {
      const xml = String(text);
      const mended: string[] = [];
      for (const [tag] of xml.matchAll(NAMES_A_FILE)) mended.push((await this.readAsset(tag, path)) ?? tag);
      this.files.set(
        path,
        xml.replace(NAMES_A_FILE, () => mended.shift() ?? ""),
      );
    }
  }

  /** The element to use instead, if this one will not do. */
  private async readAsset(text: string, from: string): Promise<string | null> {
    const { tag, attributes } = parseXml(text, from);
    const { file, name = parse(file ?? "").name } = attributes;
    const instead = (own: Attributes): string => element(tag, { name, ...own });
    // Nothing is ever drawn.
    if (tag === "texture") return instead({ type: attributes.type, builtin: "flat", width: 1, height: 1 });
    if (file === undefined || tag === "include" || tag === "model") return null;
    const direct = await this.loadEverywhere(file);
    if (tag !== "mesh") return null;
    const found = direct ?? (await findAsset(file, from));
    const needsHelp = /\.dae$/i.test(file) || (/\.stl$/i.test(file) && found && !isBinaryStl(found.bytes));
    if (direct && !needsHelp) return null;
    if (!found) {
      this.missingMeshes.set(name, file);
      return instead({ scale: [1, 1, 1], vertex: STAND_IN_VERTICES });
    }
    const vertex = meshVertices(found.path, found.bytes);
    return instead({ ...attributes, file: undefined, content_type: undefined, vertex });
  }

  /** Tries every folder where MuJoCo might look, with and without `strippath`. */
  private async loadEverywhere(name: string): ReturnType<typeof readFirst> {
    const places = [name, basename(name)].flatMap((path) => [...this.folders].map((at) => resolve(at, path)));
    const found = (await Promise.all([...new Set(places)].map((place) => readFirst([place])))).filter(
      (asset) => asset !== null,
    );
    for (const { path, bytes } of found)
      this.files.set(path, /\.obj$/i.test(path) ? soundObj(path, bytes) : bytes);
    return found[0] ?? null;
  }
}

export async function readMjcf(file: string, text: string): Promise<ModelSource> {
  const reader = new MjcfReader(file);
  await reader.gather(file, text);
  await reader.readAssets();
  const { files, missingMeshes } = reader;
  const source = { file, xml: String(files.get(file)), files, missingMeshes, velocities: new Map() };
  // Fusing would take a tool frame away.
  return extended(source, element("compiler", { fusestatic: "false", balanceinertia: "true" }));
}
