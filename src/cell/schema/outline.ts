import { z } from "zod";
import { cellSchema } from "../../../actors/cell/cell.ts";
import { valueAt } from "../data.ts";
import type { Path } from "../problem.ts";

/** The part of JSON Schema that messages draw on. */
export interface Outline {
  readonly type?: string | readonly string[];
  readonly description?: string;
  readonly const?: unknown;
  readonly enum?: readonly unknown[];
  readonly properties?: Readonly<Record<string, Outline>>;
  readonly additionalProperties?: Outline | boolean;
  readonly items?: Outline | boolean;
  readonly prefixItems?: readonly Outline[];
  readonly oneOf?: readonly Outline[];
  readonly anyOf?: readonly Outline[];
}

/** The JSON Schema of a cell file, for editors. It leaves out the checks across fields. */
export function cellJsonSchema(): Record<string, unknown> {
  return z.toJSONSchema(cellSchema, { io: "input" });
}

export function variantsOf(outline: Outline): readonly Outline[] {
  return (outline.oneOf ?? outline.anyOf)?.flatMap(variantsOf) ?? [outline];
}

function asOutline(value: Outline | boolean | undefined): Outline | undefined {
  return typeof value === "object" ? value : undefined;
}

function childOf(outline: Outline, key: PropertyKey): Outline | undefined {
  if (typeof key === "number") return outline.prefixItems?.[key] ?? asOutline(outline.items);
  return (valueAt(outline.properties, [key]) as Outline) ?? asOutline(outline.additionalProperties);
}

/** The variants that `value` has picked, as `shape: box` does. All of them if it has picked none. */
function pickedBy(outline: Outline, value: unknown): readonly Outline[] {
  const picked = variantsOf(outline).filter(({ properties = {} }) =>
    Object.entries(properties).every(([key, { const: tag }]) => !tag || tag === valueAt(value, [key])),
  );
  return picked.length > 0 ? picked : variantsOf(outline);
}

/** What may stand at `path` in `value`. */
export function outlineAt(outline: Outline, value: unknown, [key, ...rest]: Path): Outline {
  const picked = pickedBy(outline, value);
  if (key === undefined) return { description: outline.description, anyOf: picked };
  const children = picked.flatMap((variant) => childOf(variant, key) ?? []);
  return outlineAt(children.length === 1 ? children[0] : { anyOf: children }, valueAt(value, [key]), rest);
}

export function keysOf(outline: Outline): string[] {
  return [...new Set(variantsOf(outline).flatMap(({ properties = {} }) => Object.keys(properties)))];
}

/** Every key of the format, with the path of the map that holds it. NAME and N stand for any entry. */
export function* everyKey(outline: Outline, home = ""): Iterable<{ key: string; home: string }> {
  for (const { properties = {}, additionalProperties, items } of variantsOf(outline)) {
    for (const [key, child] of Object.entries(properties)) {
      yield { key, home };
      yield* everyKey(child, home ? `${home}.${key}` : key);
    }
    if (typeof additionalProperties === "object") yield* everyKey(additionalProperties, `${home}.NAME`);
    if (typeof items === "object") yield* everyKey(items, `${home}[N]`);
  }
}
