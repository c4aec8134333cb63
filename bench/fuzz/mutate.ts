import type { Random } from "../../actors/random.ts";

export const below = (random: Random, count: number): number => Math.floor(random.uniform(0, count));
export const pick = <Item>(random: Random, items: readonly Item[]): Item =>
  items[below(random, items.length)];

const NUMBERS = [
  0,
  -1,
  1,
  0.5,
  255,
  65_536,
  1e7,
  2 ** 31 - 1,
  2 ** 32,
  1e15,
  1e308,
  -1e308,
  5e-324,
  Number.NaN,
  Infinity,
];
const WORDS = [
  "",
  "__proto__",
  "constructor",
  "toString",
  "length",
  "..",
  "%",
  "\0",
  "\ud800",
  "é".repeat(300),
];
const OTHERS = [null, true, false, [], {}, [[]], [null], { length: 1e9 }, Buffer.alloc(48)];
const LENGTHS = ["ffffffff", "ffffff7f", "7fffffff", "00000080", "ffffffffffffffff7f", "00", "80", "ff"];
const MARKS = [..."<>&\"'[]{}:,#*!|-=@/\\\n\t ", "<!--", "]]>", "&#0;", "&a ", "*a", "<<: ", "---\n"];

/** Flips, overwrites, cuts, drops or doubles some bytes. */
export function mutateBytes(random: Random, sample: Uint8Array): Buffer {
  const bytes = Buffer.from(sample);
  const at = below(random, bytes.length);
  const end = Math.min(bytes.length, at + 1 + below(random, 32));
  const edited = pick(random, [
    () => bytes.fill(bytes[at] ^ (1 << below(random, 8)), at, Math.min(end, at + 1)),
    () => bytes.fill(below(random, 256), at, Math.min(end, at + 1)),
    () => {
      bytes.write(pick(random, LENGTHS), at, "hex");
      return bytes;
    },
    () => bytes.subarray(0, at),
    () => Buffer.concat([bytes.subarray(0, at), bytes.subarray(end)]),
    () => Buffer.concat([bytes.subarray(0, end), bytes.subarray(at)]),
  ])();
  return random.uniform() < 0.2 ? mutateBytes(random, edited) : edited;
}

/** Replaces one number, word, quoted value, element or line, so that most of the syntax survives. */
export function mutateText(random: Random, text: string): string {
  const pattern = pick(random, [/-?\d[\d.]*/g, /\w+/g, /(?<==")[^"]*/g, /<[^<>]*\/>/g, /.*\n/g]);
  const tokens = [...text.matchAll(pattern)];
  if (tokens.length === 0) return mutateBytes(random, Buffer.from(text)).toString();
  const { index, 0: token } = pick(random, tokens);
  const odd = [NUMBERS, WORDS, MARKS].map((values) => String(pick(random, values as unknown[])));
  const instead = pick(random, [...odd, "", token + token, pick(random, tokens)[0]]);
  return text.slice(0, index) + instead + text.slice(index + token.length);
}

function otherValue(random: Random, value: unknown): unknown {
  if (random.uniform() < 0.5) {
    if (typeof value === "number") return pick(random, NUMBERS);
    if (typeof value === "string") return mutateText(random, value);
    if (value instanceof Uint8Array) return mutateBytes(random, value);
    if (Array.isArray(value)) return [...value, ...value];
  }
  return pick(random, pick<readonly unknown[]>(random, [NUMBERS, WORDS, OTHERS]));
}

/** A copy in which one value, at any depth, is missing, renamed, out of range or of another type. */
export function mutateValue(random: Random, value: unknown): unknown {
  const hasParts = typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
  const entries: [string, unknown][] = hasParts ? Object.entries(value) : [];
  if (entries.length === 0 || random.uniform() < 0.08) return otherValue(random, value);
  const at = below(random, entries.length);
  const [key, inner] = entries[at];
  const roll = random.uniform();
  if (roll < 0.1) entries.splice(at, 1);
  else entries[at] = roll < 0.14 ? [pick(random, WORDS), inner] : [key, mutateValue(random, inner)];
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

export function mutateJson(random: Random, json: string): string {
  if (random.uniform() < 0.15) return mutateText(random, json);
  return JSON.stringify(mutateValue(random, JSON.parse(json)));
}

export function mutateOne<Item>(
  random: Random,
  items: readonly Item[],
  change: (item: Item) => Item,
): Item[] {
  const at = below(random, items.length);
  return items.with(at, change(items[at]));
}
