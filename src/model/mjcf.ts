import { basename, dirname, parse, resolve } from "node:path";
import { findAsset, readFirst } from "./find-asset.ts";
import { checkXmlSize, MODEL_LIMITS, type Reference } from "./limits.ts";
import { isBinaryStl, meshVertices, soundObj } from "./mesh.ts";
import { extended, type ModelSource } from "./source.ts";
import { type Attributes, descriptionText, element, parseXml } from "./xml.ts";

export const STAND_IN_VERTICES = "0 0 0 0.01 0 0 0 0.01 0 0 0 0.01";
const NAMES_A_FILE = /<(\w+)\s[^<>]*\bfile[a-z]*\s*=[^<>]*?(?:\/>|>\s*<\/\1>)/g;

/** With the files that lead to it. */
type Found = Reference & { readonly within: readonly string[] };

function attributeOf({ attributes }: Reference, key: string): string | undefined {
  return new RegExp(`\\s${key}\\s*=\\s*(["'])(.*?)\\1`).exec(attributes)?.[2];
}

/** Gathers what an MJCF file names, and puts something in the place of each asset that MuJoCo could not read. */
class MjcfReader {
  readonly files = new Map<string, Uint8Array | string>();
  readonly missingMeshes = new Map<string, string>();
  private readonly folders = new Set<string>();
  /** A file counts each time that it is named, since MuJoCo reads it each time. */
  private includes = 0;
  private elements = 0;

  constructor(private readonly main: string) {}

  /** A model's file, then the models that it may attach. `within` ends with its path. */
  async gatherModel(xml: string, within: readonly string[], copies: number): Promise<void> {
    const references = await this.gather(xml, within, copies);
    const models = references.filter(({ tag }) => tag === "model");
    const names = new Set(models.map((model) => attributeOf(model, "name")));
    const attached = new Map<string | undefined, number>();
    for (const attach of references.filter(({ tag }) => tag === "attach")) {
      // A model with no name here goes by the one in its own file, so any other name may mean it.
      const given = attributeOf(attach, "model");
      const name = names.has(given) ? given : undefined;
      attached.set(name, (attached.get(name) ?? 0) + attach.copies);
    }
    for (const model of models) {
      const found = await this.follow(model, model.within);
      if (found) await this.gatherModel(...found, attached.get(attributeOf(model, "name")) ?? 1);
    }
  }

  /** A file and its includes, any of which may say where the assets are. Gives their references. */
  private async gather(xml: string, within: readonly string[], copies: number): Promise<Found[]> {
    const path = within[within.length - 1];
    const { elements, references } = checkXmlSize(xml, path, copies);
    this.count(elements);
    this.files.set(path, xml);
    const named = [...xml.matchAll(/\s(?:mesh|texture|asset)dir\s*=\s*(["'])(.*?)\1/g)].map(
      (match) => match[2],
    );
    for (const folder of [...named, ""])
      this.folders.add(resolve(dirname(this.main), folder)).add(resolve(dirname(path), folder));
    const all: Found[][] = [];
    for (const reference of references) {
      const found = reference.tag === "include" && (await this.follow(reference, within));
      all.push(found ? await this.gather(...found, reference.copies) : [{ ...reference, within }]);
    }
    return all.flat();
  }

  private count(elements: number): void {
    if (this.includes++ > MODEL_LIMITS.includes)
      throw new Error(`${this.main}: it includes over ${MODEL_LIMITS.includes} files. Join some of them.`);
    this.elements += elements;
    if (this.elements > MODEL_LIMITS.elements)
      throw new Error(
        `${this.main}: with what it includes, it has over ${MODEL_LIMITS.elements} elements. Give a simpler model.`,
      );
  }

  /** The text of the file that is named, and the way to it. */
  private async follow(reference: Reference, within: readonly string[]): Promise<[string, string[]] | null> {
    const [name, path] = [attributeOf(reference, "file"), within[within.length - 1]];
    if (name === undefined) return null;
    const places = [this.main, path].map((from) => resolve(dirname(from), name));
    const found = await readFirst(places, MODEL_LIMITS.descriptionMib);
    if (found && within.includes(found.path))
      throw new Error(`${path}: it includes ${name}, which leads back to it. Break the loop.`);
    return found && [descriptionText(found.bytes, found.path), [...within, found.path]];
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
  await reader.gatherModel(text, [file], 1);
  await reader.readAssets();
  const { files, missingMeshes } = reader;
  const source = {
    file,
    xml: String(files.get(file)),
    files,
    missingMeshes,
  };
  // Fusing would take a tool frame away.
  return extended(source, element("compiler", { fusestatic: "false", balanceinertia: "true" }));
}
