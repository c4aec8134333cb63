import { closest } from "../../suggest.ts";
import { listed, type Path, pathText, quoted } from "../problem.ts";
import { everyKey, keysOf, type Outline } from "./outline.ts";

const UNIT_SUFFIX = /(?<=[a-z])(?:Ms|S|Sec|Seconds|M|Mm|Cm|Mps|Radps|Hz|N|Nm|Rad|Deg|Degrees)$/;
const UNIT_NAMES: Readonly<Record<string, string>> = {
  Ms: "milliseconds",
  S: "seconds",
  M: "metres",
  Mps: "metres a second",
  Hz: "hertz",
  N: "newtons",
  Nm: "newton metres",
  Rad: "radians",
  Radps: "radians a second",
};

function camelCase(key: string): string {
  return key.replace(/[_-](\w)/g, (_, letter: string) => letter.toUpperCase());
}

function stemOf(key: string): string {
  return camelCase(key).replace(UNIT_SUFFIX, "").toLowerCase();
}

/** The unit that a key's name ends in, in words. */
export function unitOf(key: string): string | undefined {
  return UNIT_NAMES[UNIT_SUFFIX.exec(camelCase(key))?.[0] ?? ""];
}

/** Up to three other places where the format has this key, those in the same section first. */
function homesOf(key: string, root: Outline, path: Path): string[] {
  const homes = [...everyKey(root)].filter((known) => stemOf(known.key) === stemOf(key));
  // A box has no `radiusM` although a sphere in its place has. Moving the key would not help.
  if (homes.some(({ home }) => home === pathText([...path.slice(0, -1), "NAME"]))) return [];
  const isNear = ({ home }: { home: string }): number => Number(home.startsWith(String(path[0])));
  const places = homes
    .sort((a, b) => isNear(b) - isNear(a))
    .map(({ key: known, home }) => (home ? `${home}.${known}` : "the top level"));
  return [...new Set(places)].slice(0, 3);
}

/** Inside braces, YAML turns a decimal comma or a missing space into a key. */
function accidentalKey(key: string): string | undefined {
  if (/^\d+$/.test(key))
    return `a comma has made ${key} a key. Write numbers like 1500 or 1.5, with no comma.`;
  if (/^\w+:/.test(key)) return `${quoted(key)} has no space after its colon. Add one.`;
  if (/[^\x20-\x7e]/.test(key)) return `${quoted(key)} has a special or invisible character. Type it again.`;
  return undefined;
}

function suggestion(key: string, meant: string): { message: string; meant: string } {
  const unit = unitOf(meant);
  const reminder = unit && unit !== unitOf(key) ? ` It is in ${unit}.` : "";
  return { message: `unknown key ${quoted(key)}. Did you mean "${meant}"?${reminder}`, meant };
}

/** What to say of `key` in the map at `path`, and the key there that it was meant to be. */
export function explainKey(
  key: string,
  path: Path,
  here: Outline,
  root: Outline,
): { message: string; meant?: string } {
  const known = keysOf(here);
  const accident = accidentalKey(key);
  if (accident) return { message: accident, meant: closest(key, known) };
  const respelled = known.find((candidate) => stemOf(candidate) === stemOf(key));
  if (respelled) return suggestion(key, respelled);
  const homes = homesOf(key, root, path).join(" or ");
  const meant = closest(key, known);
  if (homes) {
    const instead = meant ? ` Or did you mean "${meant}"?` : "";
    return { message: `${quoted(key)} does not belong here. Move it to ${homes}.${instead}`, meant };
  }
  if (meant) return suggestion(key, meant);
  return { message: `unknown key ${quoted(key)}. Remove it, or use one of: ${listed(known)}.` };
}
