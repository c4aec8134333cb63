import type { Extension } from "../../actors/task/guards.ts";
import { applyOverrides, isMap, isOverridden } from "./data.ts";
import { listed, type Problem, type Problems, pathText } from "./problem.ts";
import { type Placed, refusal } from "./refusal.ts";
import type { YamlFile } from "./yaml/yaml-file.ts";

export interface LoadOptions {
  /** The host's guards and skills. Its skills go before the file's, and replace any of the same name. */
  readonly extension?: Extension;
  /** Merged over the file before it is checked: maps merge, lists and scalars replace, null deletes. */
  readonly overrides?: object;
}

const NOT_IN_FILE = Number.MAX_SAFE_INTEGER;

function withSkills(data: Record<string, unknown>, skills: Extension["skills"] = {}): unknown {
  const own = data.skills ?? {};
  if (Object.keys(skills).length === 0 || !isMap(own)) return data;
  // The first spread sets the order, and the last the values.
  return { ...data, skills: { ...skills, ...own, ...skills } };
}

/** A cell's unchecked data. It knows whether the file, the extension or the overrides gave each part. */
export class Draft {
  readonly data: unknown;
  /** Before the overrides. */
  private readonly base: unknown;
  private readonly file: YamlFile;
  private readonly options: LoadOptions;

  constructor(file: YamlFile, options: LoadOptions) {
    this.file = file;
    this.options = options;
    this.base = isMap(file.data) ? withSkills(file.data, options.extension?.skills) : file.data;
    this.data = isMap(this.base) ? applyOverrides(this.base, options.overrides ?? {}) : this.base;
  }

  refusal(problems: Problems): Error {
    // A mistake under an anchor is found at each of its aliases, and is mended once.
    const mistakes = new Map<string, { placed: Placed; paths: Set<string> }>();
    for (const problem of problems) {
      const placed = this.place(problem);
      const isInFile = placed.offset !== NOT_IN_FILE;
      const key = isInFile
        ? `${placed.offset} ${String(problem.path.at(-1))} ${problem.message}`
        : placed.text;
      const mistake = mistakes.get(key) ?? { placed, paths: new Set() };
      mistake.paths.add(pathText(problem.path));
      mistakes.set(key, mistake);
    }
    return refusal(
      [...mistakes.values()].map(({ placed, paths: [, ...others] }) =>
        others.length > 0
          ? { ...placed, text: `${placed.text} The same goes for ${listed(others)}.` }
          : placed,
      ),
    );
  }

  private place({ path, message, inKey }: Problem): Placed {
    const { extension, overrides } = this.options;
    const elsewhere = (origin: string): Placed => ({
      offset: NOT_IN_FILE,
      text: `${this.file.name}: ${pathText(path) || "the cell"} (from ${origin}): ${message}`,
    });
    if (isMap(this.base) && isOverridden(this.base, overrides, path)) return elsewhere("the overrides");
    const isHostSkill = path[0] === "skills" && Object.hasOwn(extension?.skills ?? {}, path[1]);
    if (isHostSkill) return elsewhere(`the extension "${extension?.name}"`);
    return this.file.place(path, path.length > 0 ? `${pathText(path)}: ${message}` : message, inKey);
  }
}
