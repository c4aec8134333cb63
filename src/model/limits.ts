import { readBounded } from "../bounded-file.ts";
import { messageOf } from "../errors.ts";

/** Far above any published robot. */
export const MODEL_LIMITS = {
  descriptionMib: 16,
  assetMib: 64,
  elements: 100_000,
  depth: 100,
  links: 1000,
  includes: 256,
} as const;

/** MJCF's elements that make much of little: the attributes that multiply, and the most that they may give. */
const GENERATORS = new Map([
  ["replicate", { keys: "count", most: 1000 }],
  ["composite", { keys: "count", most: 10_000 }],
  ["flexcomp", { keys: "count", most: 10_000 }],
  ["hfield", { keys: "nrow|ncol", most: 4096 ** 2 }],
  ["texture", { keys: "width|height", most: 4096 ** 2 }],
  ["numeric", { keys: "size", most: 1_000_000 }],
  ["size", { keys: "nkey|nuser\\w+", most: 10_000 }],
]);

export function readModelFile(file: string, maxMib: number): Buffer {
  try {
    return readBounded(file, maxMib);
  } catch (cause) {
    throw new Error(`${file}: ${messageOf(cause)}. Give a smaller or another file.`, { cause });
  }
}

function productOf(attributes: string, keys: string): number {
  const given = [...attributes.matchAll(new RegExp(`\\s(?:${keys})\\s*=\\s*["']([^"']*)`, "g"))];
  return given
    .flatMap(([, text]) => text.split(/\s+/, 8))
    .reduce((product, word) => product * Math.max(1, Number.parseFloat(word) || 1), 1);
}

/** An element that brings another file's content in, and how many copies of it there will be. */
export interface Reference {
  readonly tag: string;
  readonly attributes: string;
  readonly copies: number;
}

/** One pass over a file's tags, before any parser gives them memory or stack. The file counts `times` over. */
export function checkXmlSize(
  xml: string,
  file: string,
  times = 1,
): { elements: number; references: Reference[] } {
  const refuse = (cause: string): never => {
    throw new Error(`${file}: ${cause}. Give a simpler file.`);
  };
  if (xml.includes("<!ENTITY")) refuse("it declares XML entities, which are not expanded");
  /** For each open element, how many copies of its content there will be. */
  const copies: number[] = [];
  const references: Reference[] = [];
  let elements = 0;
  for (const [, end, tag, attributes] of xml.matchAll(/<(\/?)([\w:]+)([^<]*)/g)) {
    if (end) {
      copies.pop();
      continue;
    }
    const generator = GENERATORS.get(tag);
    const around = copies.at(-1) ?? times;
    if (["include", "model", "attach"].includes(tag)) references.push({ tag, attributes, copies: around });
    const made = around * (generator ? productOf(attributes, generator.keys) : 1);
    if (generator && made > generator.most)
      refuse(`<${tag}> makes ${made}, and the limit is ${generator.most}`);
    elements += around;
    if (elements > MODEL_LIMITS.elements) refuse(`it has over ${MODEL_LIMITS.elements} elements`);
    if (!attributes.includes("/>")) copies.push(tag === "replicate" ? made : around);
    if (copies.length > MODEL_LIMITS.depth) refuse(`it is nested over ${MODEL_LIMITS.depth} deep`);
  }
  return { elements, references };
}
