import { createRequire } from "node:module";
import type * as fastXml from "fast-xml-parser";
import { damageOf } from "../errors.ts";
import { slipIn } from "../typed-slips.ts";
import { checkXmlSize } from "./limits.ts";

export interface XmlNode {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: readonly XmlNode[];
  readonly text: string;
  /** Where it starts in its file, from 1. */
  readonly line: number;
}

type Parsed = Record<string | symbol, unknown>;

// The CommonJS build is one file, and loads in a fraction of the time.
const { XMLParser, XMLValidator }: typeof fastXml = createRequire(import.meta.url)("fast-xml-parser");

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
  captureMetaData: true,
  // Without this, &#233; stays as it is. Python writes every accent so.
  htmlEntities: true,
});
const PLACE = XMLParser.getMetaDataSymbol() as symbol;

/** Gives the line of each index, asked in rising order. */
function lineCounter(text: string): (index: number) => number {
  let [line, end] = [1, text.indexOf("\n")];
  return (index) => {
    for (; end >= 0 && end < index; line++) end = text.indexOf("\n", end + 1);
    return line;
  };
}

function nodesOf(content: Parsed[], lineAt: (index: number) => number): XmlNode[] {
  return content.flatMap(({ ":@": attributes = {}, [PLACE]: place, ...element }) => {
    const [[tag, inside]] = Object.entries(element) as [string, Parsed[]][];
    if (tag === "#text") return [];
    const line = lineAt((place as fastXml.XMLMetaData | undefined)?.startIndex ?? 0);
    const text = inside.map((part) => part["#text"] ?? "").join(" ");
    return {
      tag,
      attributes: attributes as XmlNode["attributes"],
      children: nodesOf(inside, lineAt),
      text,
      line,
    };
  });
}

/** A sentence on what was probably mistyped on that line, or nothing. */
export function slipOn(xml: string, line: number): string {
  const slip = slipIn(xml.split("\n", line)[line - 1] ?? "");
  return slip ? ` Line ${line} has ${slip}` : "";
}

/** The root element. `file` is for messages. */
export function parseXml(xml: string, file: string): XmlNode {
  const source = xml.trimStart();
  const verdict = XMLValidator.validate(source);
  if (verdict !== true) {
    const skipped = xml.slice(0, xml.length - source.length).split("\n").length - 1;
    const line = verdict.err.line + skipped;
    throw new Error(`${file}:${line}: this is not well-formed XML. ${verdict.err.msg}${slipOn(xml, line)}`);
  }
  // The parser counts its indices in text with plain line ends.
  const plain = xml.replace(/\r\n?/g, "\n");
  try {
    return nodesOf(parser.parse(plain), lineCounter(plain))[0];
  } catch (cause) {
    throw new Error(`${file}: its XML cannot be read (${damageOf(cause)}).`, { cause });
  }
}

/** The elements at the end of a path of tags. */
export function select(node: XmlNode, ...path: string[]): XmlNode[] {
  return path.reduce(
    (nodes, tag) => nodes.flatMap(({ children }) => children.filter((child) => child.tag === tag)),
    [node],
  );
}

export function numbersIn(text: string): number[] {
  return text.match(/\S+/g)?.map(Number) ?? [];
}

function withoutComments(xml: string): string {
  return xml.replace(/<!--[\s\S]*?(?:-->|$)/g, (comment) => comment.replace(/[^\n]/g, ""));
}

/** A description's text. Its comments go first, so they may be in any 8-bit encoding. */
export function descriptionText(bytes: Uint8Array, file: string): string {
  const xml = withoutComments(new TextDecoder().decode(bytes));
  checkXmlSize(xml, file);
  const at = xml.search(/[\0\ufffd]/);
  if (at < 0) return xml;
  throw new Error(`${file}:${lineCounter(xml)(at)}: this is not UTF-8 text. Save the file as UTF-8.`);
}

export type Attributes = Record<string, string | number | readonly number[] | undefined>;

export function element(tag: string, attributes: Attributes, ...children: string[]): string {
  const written = Object.entries(attributes).flatMap(([name, value]) => {
    if (value === undefined) return [];
    const text = typeof value === "object" ? value.join(" ") : String(value);
    return ` ${name}="${text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`)}"`;
  });
  return `<${tag}${written.join("")}>${children.join("")}</${tag}>`;
}
