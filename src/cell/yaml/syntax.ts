import { type Document, type ErrorCode, isScalar, isSeq, type Node, visit, type YAMLError } from "yaml";
import { quoted } from "../problem.ts";
import { FILE_LIMITS } from "./limits.ts";

/** A mistake in the text itself, before there is any data to have a path. */
export interface Flaw {
  readonly offset: number;
  readonly message: string;
}

export const TOO_DEEP = `this is nested more than ${FILE_LIMITS.depth} levels deep. Check the brackets and indentation.`;

const MISALIGNED = 'Line it up with the keys or items beside it, and write each key as "key: value".';

const BY_CODE: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "this line is indented with a tab, which YAML forbids. Use spaces.",
  MULTIPLE_DOCS: 'a second document starts here. Keep one cell to a file, and remove the "---".',
  RESOURCE_EXHAUSTION: TOO_DEEP,
  TAG_RESOLVE_FAILED:
    'cells have no tags. Remove the word that starts with !, or write "not name" to negate a guard.',
  NON_STRING_KEY: "this key is not a plain word. Check the brackets and colons around it.",
  BAD_DQ_ESCAPE: "a backslash in double quotes starts an escape. Use / in paths, or single quotes.",
  MULTILINE_IMPLICIT_KEY: `this line is neither a key nor an item. ${MISALIGNED}`,
  BLOCK_AS_IMPLICIT_KEY:
    'a key follows this value. Line the next key up with this one, or put text that has ": " in quotes.',
};

/** Slips of the keyboard and of pasting, which the parser reports as something else. */
const BY_LINE: readonly (readonly [RegExp, string])[] = [
  [
    /^[^#"']*[\u00a0\u2000-\u200b\u3000]/,
    "this line has a non-breaking, wide or invisible space. Use plain spaces.",
  ],
  [/^[^#"']*[\uff1a\uff0c]/, "this line has a full-width colon or comma. Use a plain one."],
  [/^(<{7}|={7}|>{7})/, "this is the mark of a merge conflict. Resolve the conflict."],
  [/^\s*```/, "this is a Markdown code fence. Remove it."],
  [/^\s*(\/\/|;)/, "YAML has no such comment. Start it with #."],
  [/^[\s-]*\w+:[^\s]/, 'there is no space after the colon. Write "key: value".'],
  [/^[\s-]*\w+\s*=/, 'YAML has no "=". Write "key: value".'],
];

/** Unquoted text that is valid YAML, and would be taken with characters that were not meant as part of it. */
const IN_PLAIN_TEXT: readonly (readonly [RegExp, string])[] = [
  [
    /^[\u2018-\u201e].*[\u2018-\u201e]$/su,
    "this is in curly quotes, which YAML takes as text. Use straight ones.",
  ],
  [
    /^[\s\u200b]|[\s\u200b]$|\s#|^\d+[^\S ]\d+$/,
    "there is a non-breaking, wide or invisible space here. Remove it, or use a plain one.",
  ],
  [/^[\u2212\u2013][\d.]+$/, "this has a typographic minus sign. Type it as a plain hyphen."],
];

/** In `[0,4, 0]` the comma with no space after it is a decimal mark. `[0,0,1]` and `[1,0,0, 0,1,0]` are lists. */
function hasDecimalComma(items: readonly unknown[]): boolean {
  const scalars = items.filter(isScalar).filter(({ type }) => type === "PLAIN");
  if (scalars.length < items.length) return false;
  const runs: string[] = [];
  for (const [at, { range, source }] of scalars.entries()) {
    const isJoined = at > 0 && range?.[0] === (scalars[at - 1].range?.[1] ?? 0) + 1;
    runs.push(isJoined ? `${runs.pop()},${source}` : `${source}`);
  }
  const isSplitFault = (run: string): boolean => /[=@]-?\d+,\d/.test(run);
  return runs.some((run) => isSplitFault(run) || (runs.length > 1 && /^[-+]?\d+,\d+$/.test(run)));
}

/** What is wrong with a node that parses, but not as its writer meant. */
export function pastingSlip(node: Node): string | undefined {
  if (isSeq(node) && node.flow && hasDecimalComma(node.items))
    return "a comma with no space after it splits a number in this list. Write 1.5 for one number, or 1, 5 for two.";
  if (!isScalar(node) || node.type !== "PLAIN") return undefined;
  return IN_PLAIN_TEXT.find(([pattern]) => pattern.test(node.source ?? ""))?.[1];
}

function lineAt(text: string, offset: number): string {
  return text.slice(text.lastIndexOf("\n", Math.max(0, offset - 1)) + 1).split("\n", 1)[0];
}

function slipAt(text: string, offset: number): string | undefined {
  const line = lineAt(text, offset);
  return BY_LINE.find(([pattern]) => pattern.test(line))?.[1];
}

function unclosed(error: YAMLError): string | undefined {
  const mark = /end with a ([\]}])/.exec(error.message)?.[1];
  return mark && `a closing ${mark} is missing before this point. Add it.`;
}

/** An open quote swallows the lines below it, so the parser reports it far from where it starts. */
function openQuote(document: Document, end: number): Flaw {
  let offset = end;
  visit(document, {
    Scalar(_, { range }): void {
      if (range?.[1] === end) offset = range[0];
    },
  });
  return { offset, message: "the quote that opens here is never closed. Close it." };
}

function syntaxFlaw(error: YAMLError, document: Document, text: string): Flaw {
  const [offset] = error.pos;
  if (/^Missing closing .quote/.test(error.message)) return openQuote(document, offset);
  const line = quoted(lineAt(text, offset).trim());
  const fix = error.code === "BAD_INDENT" ? MISALIGNED : "Check its indentation, colons, commas and quotes.";
  const message =
    slipAt(text, offset) ??
    unclosed(error) ??
    BY_CODE[error.code] ??
    `${line} is not valid YAML here. ${fix}`;
  return { offset, message };
}

/** After one syntax error the parser is guessing, so the rest are dropped. Tabs are never a guess. */
export function syntaxFlaws(document: Document, text: string): Flaw[] {
  const { errors, warnings } = document;
  const all = [...errors, ...warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")];
  const tabs = all.filter(({ code }) => code === "TAB_AS_INDENT");
  const first = all.sort((a, b) => a.pos[0] - b.pos[0]).slice(0, 1);
  return (tabs.length > 0 ? tabs : first).map((error) => syntaxFlaw(error, document, text));
}
