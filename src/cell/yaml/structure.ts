import { type Alias, isAlias, isMap, isNode, isScalar, isSeq, type Node, type YAMLMap } from "yaml";
import { quoted } from "../problem.ts";
import { FILE_LIMITS } from "./limits.ts";
import { type Flaw, pastingSlip, TOO_DEEP } from "./syntax.ts";

export const MERGE_KEY = "<<";

/** A node's size once every alias in it is written out. */
interface Extent {
  readonly values: number;
  readonly depth: number;
}

const LEAF: Extent = { values: 1, depth: 0 };

export function keyText(key: unknown): string {
  return isScalar(key) ? (key.source ?? String(key.value)) : String(key);
}

export function offsetOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}

/** One pass over a document that expands nothing. It finds what would make expanding it fail or run away. */
export class Structure {
  readonly flaws: Flaw[] = [];
  private readonly anchors = new Map<string, Node>();
  private readonly extents = new Map<Node, Extent>();
  private readonly targets = new Map<Alias, Node>();
  private isPastLimit = false;

  constructor(root: unknown) {
    this.measure(root, 0);
  }

  /** The node itself, or the one that it is an alias of. */
  resolve(node: unknown): unknown {
    return isAlias(node) ? this.targets.get(node) : node;
  }

  /** What the value of a merge key brings in, in order of priority. */
  mergeSources(value: unknown): unknown[] {
    const source = this.resolve(value);
    return isSeq(source) ? source.items.map((item) => this.resolve(item)) : [source];
  }

  private flag(node: unknown, message: string): Extent {
    this.flaws.push({ offset: offsetOf(node), message });
    return LEAF;
  }

  private refuse(node: Node, message: string): Extent {
    if (!this.isPastLimit) this.flag(node, message);
    this.isPastLimit = true;
    return LEAF;
  }

  private measure(node: unknown, depth: number): Extent {
    if (!isNode(node) || this.isPastLimit) return LEAF;
    if (depth > FILE_LIMITS.depth) return this.refuse(node, TOO_DEEP);
    if (node.anchor) this.anchors.set(node.anchor, node);
    const extent = isAlias(node) ? this.follow(node) : this.measureChildren(node, depth);
    if (depth + extent.depth > FILE_LIMITS.depth) return this.refuse(node, TOO_DEEP);
    if (extent.values > FILE_LIMITS.values) {
      return this.refuse(node, `this expands to more than ${FILE_LIMITS.values} values. Repeat less of it.`);
    }
    if (node.anchor) this.extents.set(node, extent);
    return extent;
  }

  private measureChildren(node: Node, depth: number): Extent {
    if (isScalar(node) && /\p{Surrogate}/u.test(String(node.value))) {
      return this.flag(node, "this text has an escape for half a character. Type the character itself.");
    }
    const slip = pastingSlip(node);
    if (slip) return this.flag(node, slip);
    const items = isSeq(node) ? node.items : [];
    const children = isMap(node) ? node.items.flatMap(({ key, value }) => [key, value]) : items;
    const extents = children.map((child) => this.measure(child, depth + 1));
    if (isMap(node)) this.checkKeys(node);
    return extents.reduce(
      (sum, child) => ({ values: sum.values + child.values, depth: Math.max(sum.depth, child.depth + 1) }),
      LEAF,
    );
  }

  private follow(alias: Alias): Extent {
    const name = alias.source;
    const target = this.anchors.get(name);
    if (!target)
      return this.flag(alias, `*${name} has no anchor above it. Mark a value with &${name} first.`);
    const extent = this.extents.get(target);
    if (!extent) return this.flag(alias, `*${name} is inside its own anchor. Move it out.`);
    this.targets.set(alias, target);
    if (this.targets.size <= FILE_LIMITS.aliases) return extent;
    return this.refuse(alias, `the file has more than ${FILE_LIMITS.aliases} aliases. Use fewer.`);
  }

  private checkKeys(map: YAMLMap): void {
    const seen = new Set<string>();
    for (const { key, value } of map.items) {
      const text = keyText(key);
      if (seen.has(text)) this.flag(key, `the key ${quoted(text)} appears twice in this map. Keep one.`);
      seen.add(text);
      // zod would drop this entry without a word.
      if (text === "__proto__") this.flag(key, `"${text}" cannot be a key. Rename it.`);
      // An alias with no target has been reported already.
      if (text === MERGE_KEY && this.mergeSources(value).some((from) => from !== undefined && !isMap(from))) {
        this.flag(key, "only maps can be merged. Write <<: *name, where &name marks a map.");
      }
    }
  }
}
