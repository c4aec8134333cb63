import type { z } from "zod";
import { type CellSettings, cellSchema } from "../../../actors/cell/cell.ts";
import { isMap, valueAt } from "../data.ts";
import type { Draft } from "../draft.ts";
import { counted, type Path, type Problem, type Problems, pathText, quoted } from "../problem.ts";
import { cellJsonSchema, type Outline, outlineAt } from "./outline.ts";
import { explainKey, unitOf } from "./unknown-key.ts";
import { explainCommand } from "./wrong-command.ts";
import { describeValue, explainValue, wantedBy } from "./wrong-value.ts";

type Issue = z.core.$ZodIssue;

const FORMAT_VERSION = cellSchema.shape.version.value;
/** More than are shown, and few enough that a file of junk is refused at once. */
const MAX_EXPLAINED = 50;

/** When the file as a whole is something else, its keys are not worth going through. */
function* checkKindOfFile(data: unknown): Problems {
  const start = `A cell starts with "version: ${FORMAT_VERSION}", a name and a robot.`;
  const version = valueAt(data, ["version"]);
  if (data === null) yield { path: [], message: `the file is empty. ${start}` };
  else if (!isMap(data)) yield { path: [], message: `found ${describeValue(data)}, not a cell. ${start}` };
  else if (Number.isInteger(version) && Number(version) > FORMAT_VERSION) {
    const message = `the file has format ${version}, and this Reins reads format ${FORMAT_VERSION}. Upgrade Reins.`;
    yield { path: ["version"], message };
  }
}

function explainSize(
  issue: z.core.$ZodIssueTooBig | z.core.$ZodIssueTooSmall,
  value: unknown,
  outline: Outline,
): string {
  const isSmall = issue.code === "too_small";
  const bound = isSmall ? issue.minimum : issue.maximum;
  const within = `${isSmall ? "at least" : "at most"} ${bound}`;
  if (typeof value === "string")
    return `${quoted(value)} has ${counted(value.length, "character")}. Use ${within}.`;
  if (Array.isArray(value)) {
    const exact = outline.anyOf?.[0].prefixItems?.length;
    const comma = exact && !isSmall && typeof value[0] === "number" ? ", with points as decimal marks" : "";
    return `found ${describeValue(value)}. Give ${exact ?? within}${comma}.`;
  }
  const beyond = `${isSmall ? "more" : "less"} than ${bound}`;
  return `${value} is too ${isSmall ? "small" : "large"}. Make it ${issue.inclusive ? within : beyond}.`;
}

/** Only messages that the schemas give are present. They are clauses, with no capital or full stop. */
function sentence(clause: string): string {
  return clause ? `${clause[0].toUpperCase()}${clause.slice(1).replace(/(?<![.?])$/, ".")}` : "Change it.";
}

function explainIssue(issue: Issue, value: unknown, outline: Outline): string {
  if (value === undefined) {
    return `this key is missing. Add it, with ${wantedBy(outline)}. ${outline.description ?? ""}`.trimEnd();
  }
  switch (issue.code) {
    case "too_big":
    case "too_small":
      return explainSize(issue, value, outline);
    case "invalid_key":
      return `${quoted(String(issue.path.at(-1)))} cannot be a name. ${sentence(issue.issues[0].message)}`;
    case "invalid_type":
    case "invalid_value":
    case "invalid_union":
      return explainValue(
        value,
        outline,
        unitOf(String(issue.path.findLast((key) => typeof key === "string"))),
      );
    default:
      return `found ${describeValue(value)}, which is not allowed. ${sentence(issue.message)}`;
  }
}

/** A value of the wrong type also fails its bounds. The first issue at a path is the cause. */
function firstAtEachPath(issues: readonly Issue[]): Issue[] {
  const byPath = new Map(issues.toReversed().map((issue) => [pathText(issue.path), issue]));
  return [...byPath.values()].reverse();
}

/** `root` is the JSON Schema of the format that `data` failed. */
export function explainIssues(issues: readonly Issue[], data: unknown, root: Outline): Problem[] {
  const at = (path: Path): Outline => outlineAt(root, data, path);
  const unknownKeys = issues
    .flatMap((issue) =>
      issue.code === "unrecognized_keys" ? issue.keys.map((key) => ({ key, map: issue.path })) : [],
    )
    .slice(0, MAX_EXPLAINED)
    .map(({ key, map }) => ({
      map,
      path: [...map, key],
      inKey: true,
      ...explainKey(key, map, at(map), root),
    }));
  // A misspelt key is one mistake, although it leaves the right key missing too.
  const misspelt = new Set(unknownKeys.map(({ map, meant }) => pathText([...map, meant ?? ""])));
  const others = firstAtEachPath(issues.filter(({ code }) => code !== "unrecognized_keys"))
    .filter(({ path }) => valueAt(data, path) !== undefined || !misspelt.has(pathText(path)))
    .slice(0, MAX_EXPLAINED)
    .map((issue) => ({
      path: issue.path,
      inKey: issue.code === "invalid_key",
      message:
        explainCommand(issue.path, valueAt(data, issue.path)) ??
        explainIssue(issue, valueAt(data, issue.path), at(issue.path)),
    }));
  return [...unknownKeys, ...others];
}

/** The draft's settings with their defaults. Throws if any key or value is wrong by itself. */
export function parseSettings(draft: Draft): CellSettings {
  const wrongKind = [...checkKindOfFile(draft.data)];
  if (wrongKind.length > 0) throw draft.refusal(wrongKind);
  // Blanks zod's own wording, and keeps the messages that the schemas give. One parse does not repay compiling.
  const parsed = cellSchema.safeParse(draft.data, { error: () => "", jitless: true });
  if (!parsed.success) throw draft.refusal(explainIssues(parsed.error.issues, draft.data, cellJsonSchema()));
  return parsed.data;
}
