import { XMLParser, XMLValidator } from "fast-xml-parser";

export interface XmlNode {
  readonly tag: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: readonly XmlNode[];
  readonly text: string;
}

type Parsed = Record<string, unknown>;

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  ignoreDeclaration: true,
  ignorePiTags: true,
});

function nodeOf(tag: string, attributes: unknown, content: Parsed[]): XmlNode {
  const children = content.flatMap(({ ":@": own, ...element }) => {
    const [[name, inside]] = Object.entries(element);
    return name === "#text" ? [] : [nodeOf(name, own, inside as Parsed[])];
  });
  const text = content.map((part) => part["#text"] ?? "").join(" ");
  return { tag, attributes: (attributes ?? {}) as XmlNode["attributes"], children, text };
}

/** The root element. `file` is for messages. */
export function parseXml(xml: string, file: string): XmlNode {
  const source = xml.trimStart();
  const verdict = XMLValidator.validate(source);
  if (verdict !== true) {
    const skipped = xml.slice(0, xml.length - source.length).split("\n").length - 1;
    throw new Error(`${file}:${verdict.err.line + skipped}: this is not well-formed XML. ${verdict.err.msg}`);
  }
  return nodeOf("", null, parser.parse(source)).children[0];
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

export function withoutComments(xml: string): string {
  return xml.replace(/<!--[\s\S]*?-->/g, (comment) => comment.replace(/[^\n]/g, ""));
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
