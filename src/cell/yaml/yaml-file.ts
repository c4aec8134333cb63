import { readFile, stat } from "node:fs/promises";
import { type Document, isMap, isScalar, isSeq, LineCounter, type Pair, parseDocument } from "yaml";
import { InputError } from "../../errors.ts";
import type { Path } from "../problem.ts";
import { type Placed, refusal } from "../refusal.ts";
import { FILE_LIMITS } from "./limits.ts";
import { keyText, MERGE_KEY, offsetOf, Structure } from "./structure.ts";
import { type Flaw, syntaxFlaws } from "./syntax.ts";

const PARSE_OPTIONS = {
  schema: "core",
  merge: true,
  stringKeys: true,
  resolveKnownTags: false,
  prettyErrors: false,
  logLevel: "error",
  // The parser's own check takes quadratic time. `Structure` does it instead.
  uniqueKeys: false,
} as const;

/** A YAML file's data, and where in the file each part of it was written. */
export class YamlFile {
  readonly name: string;
  readonly data: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;
  private readonly structure: Structure;

  constructor(name: string, text: string) {
    this.name = name;
    this.document = parseDocument(text, { ...PARSE_OPTIONS, lineCounter: this.lines });
    this.refuseAny(syntaxFlaws(this.document, text));
    this.structure = new Structure(this.document.contents);
    this.refuseAny(this.structure.flaws);
    this.data = this.document.toJS({ maxAliasCount: -1 });
  }

  /** A map or a list is placed at its key, and what the file lacks at the nearest thing around it. */
  place(path: Path, text: string, inKey = false): Placed {
    const { key, value, isExact } = this.find(path);
    const atValue = isExact && !inKey && isScalar(value) && value.source !== "";
    return this.placeAt(offsetOf(atValue ? value : (key ?? value)), text);
  }

  /** A map's own keys as the file orders them, which an object forgets for keys like "2". */
  keysAt(path: Path): string[] {
    const { value, isExact } = this.find(path);
    return isExact && isMap(value) ? value.items.map(({ key }) => keyText(key)) : [];
  }

  private find(path: Path): { key: unknown; value: unknown; isExact: boolean } {
    let found: { key: unknown; value: unknown } = { key: null, value: this.document.contents };
    for (const step of path) {
      const parent = this.structure.resolve(found.value);
      const item = isSeq(parent) && typeof step === "number" ? parent.items[step] : undefined;
      const next = item ? { key: null, value: item } : this.pairIn(parent, String(step));
      if (!next) return { key: found.key, value: found.value, isExact: false };
      found = next;
    }
    return { key: found.key, value: found.value, isExact: true };
  }

  private pairIn(map: unknown, name: string): Pair | undefined {
    if (!isMap(map)) return undefined;
    const own = (wanted: string): Pair | undefined => map.items.find(({ key }) => keyText(key) === wanted);
    const merged = this.structure.mergeSources(own(MERGE_KEY)?.value);
    return own(name) ?? merged.map((source) => this.pairIn(source, name)).find(Boolean);
  }

  private placeAt(offset: number, text: string): Placed {
    const { line, col } = this.lines.linePos(offset);
    return { offset, text: `${this.name}:${line}:${col}: ${text}` };
  }

  private refuseAny(flaws: readonly Flaw[]): void {
    if (flaws.length > 0) throw refusal(flaws.map(({ offset, message }) => this.placeAt(offset, message)));
  }
}

async function readText(file: string): Promise<string> {
  const { size } = await stat(file);
  if (size > FILE_LIMITS.bytes) {
    const sizes = `${Math.ceil(size / 1024)} KiB, and a cell may have ${FILE_LIMITS.bytes / 1024} KiB`;
    throw new InputError(`${file}: the file has ${sizes}. Check that it is the cell file.`);
  }
  const bytes = await readFile(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(`${file}: the file cannot be read (${code}). Check its permissions.`);
  });
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new InputError(`${file}: the file is not UTF-8 text. Save it as UTF-8.`);
  }
}

export async function readYamlFile(file: string): Promise<YamlFile> {
  // YAML counts a lone carriage return as a line break, and the parser does not.
  return new YamlFile(file, (await readText(file)).replace(/\r\n?/g, "\n"));
}
