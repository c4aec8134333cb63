import { declareClassPlugin, declareValuePlugin, PluginKind } from "@stryker-mutator/api/plugin";
import { WarmRunner } from "./runner.ts";

/** The part of Babel's syntax tree that is read here. */
interface Node {
  readonly type: string;
  readonly value?: unknown;
  readonly key?: { readonly name?: string };
  readonly quasis?: readonly { readonly value: { readonly raw: string } }[];
}

/** Keys whose values only people read. XState's `types` is for the compiler. */
const PROSE_KEYS = ["description", "queue", "command", "recovery", "types"];
export const PROSE = "Prose";

function shouldIgnore(path: object): string | undefined {
  const { node } = path as { node: Node };
  const text = node.type === "StringLiteral" ? String(node.value) : node.quasis?.at(-1)?.value.raw;
  const isSentence = text?.endsWith(".") === true;
  return isSentence || (node.type === "ObjectProperty" && PROSE_KEYS.includes(node.key?.name ?? ""))
    ? PROSE
    : undefined;
}

export const strykerPlugins: readonly unknown[] = [
  declareClassPlugin(PluginKind.TestRunner, "warm", WarmRunner),
  declareValuePlugin(PluginKind.Ignore, "prose", { shouldIgnore }),
];
