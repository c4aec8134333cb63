import { FIXED_PLACEHOLDERS, placeholdersIn } from "../../../actors/bringup/placeholders.ts";
import { type NodeSettings, PROBE_KINDS, type Role } from "../../../actors/cell/bringup.ts";
import { placeOf } from "../../bringup/probes/address.ts";
import { closest } from "../../suggest.ts";
import { type Path, type Problems, quoted } from "../problem.ts";

// The paths here start at the node.

const FIXED: readonly string[] = FIXED_PLACEHOLDERS;
const GIVEN_VARIABLE = /^REINS_(EVIDENCE_FD|BRINGUP|NODE|LIFECYCLE_EPOCH|CONFIG_GENERATION|ROBOT_EPOCH)$/;
/** The probe that cannot give a role's evidence. */
const UNFIT_ROLES: Readonly<Record<string, readonly Role[]>> = {
  policy: ["bridge", "estimator", "recorder"],
  executor: ["policy", "estimator", "recorder"],
};

/** What is wrong with a NODE.FIELD, if anything. */
function faultOfReference(reference: string, { needs }: NodeSettings): string | undefined {
  const [node, field, ...rest] = reference.split(".");
  if (!field || rest.length > 0) return "is not of the form NODE.FIELD. Name a needed node and one field.";
  if (needs.includes(node)) return undefined;
  const meant = closest(node, needs);
  return `names a node that this one does not need. ${meant ? `Did you mean "${meant}"?` : `Add ${quoted(node)} to its needs.`}`;
}

function* checkText(path: Path, text: string, node: NodeSettings): Problems {
  if (text.includes("\0"))
    yield { path, message: "it holds a NUL, which no program can be given. Remove it." };
  for (const inner of placeholdersIn(text).filter((each) => !FIXED.includes(each))) {
    const fault = inner.includes(".")
      ? faultOfReference(inner, node)
      : `is no placeholder. Use ${FIXED.map((each) => `{${each}}`).join(", ")} or {NODE.FIELD}, or double the braces to keep them.`;
    if (fault) yield { path, message: `${quoted(`{${inner}}`)} ${fault}` };
  }
}

function* checkCommand(path: Path, command: readonly string[], node: NodeSettings): Problems {
  if (command.length === 1 && /^[^/\s]+\s/.test(command[0]))
    yield {
      path,
      message: "this is one text, and no shell will split it. Make each argument an item of the list.",
    };
  for (const [index, word] of command.entries()) yield* checkText([...path, index], word, node);
}

function* checkEnvironment(node: NodeSettings): Problems {
  for (const [variable, value] of Object.entries(node.env)) {
    const path = ["env", variable];
    if (!/^[A-Za-z_]\w*$/.test(variable))
      yield { path, inKey: true, message: "this is no variable's name. Use only letters, digits and _." };
    if (GIVEN_VARIABLE.test(variable))
      yield { path, inKey: true, message: "the supervisor sets this variable. Remove it." };
    yield* checkText(path, value, node);
  }
}

function* checkSchema(node: NodeSettings): Problems {
  for (const [field, { sameAs, min = -Infinity, max = Infinity }] of Object.entries(node.evidence.schema)) {
    const path = ["evidence", "schema", field];
    const fault = sameAs !== undefined && faultOfReference(sameAs, node);
    if (fault) yield { path: [...path, "sameAs"], message: `${quoted(sameAs)} ${fault}` };
    if (min > max) yield { path: [...path, "min"], message: `${min} is above max, ${max}. Swap them.` };
  }
}

function* checkProbe(node: NodeSettings): Problems {
  const { probe, role } = node;
  if (!probe) return;
  const [kind, ...more] = PROBE_KINDS.filter((each) => probe[each] !== undefined);
  if (!kind || more.length > 0) {
    const message = `it has ${kind ? "more than one kind" : "no kind"}. Give just one of: ${PROBE_KINDS.join(", ")}.`;
    yield { path: ["probe"], inKey: true, message };
    return;
  }
  const [path, target = ""] = [["probe", kind], probe[kind]];
  yield* checkText(path, target, node);
  if (role === "runtime" || UNFIT_ROLES[kind]?.includes(role))
    yield {
      path,
      message: `this probe cannot give the evidence of role ${role}. Change the role or the probe.`,
    };
  if (kind === "file") return;
  if (node.once) yield { path, message: "a step that runs once has ended when it counts. Use a file probe." };
  if (placeholdersIn(target).length > 0) return;
  const place = placeOf(kind, target);
  if (typeof place === "string") yield { path, message: place };
  else if (!place.isLocal && !probe.anyOwner)
    yield {
      path,
      message: "Reins cannot tell whose process answers on this host. Use 127.0.0.1, or set anyOwner.",
    };
}

export function* checkNode(node: NodeSettings): Problems {
  const { role, command } = node;
  if (!command && role !== "runtime")
    yield {
      path: [],
      inKey: true,
      message: "it has no command. Add one, as a list such as [python3, serve.py].",
    };
  if (node.once && role !== "other")
    yield {
      path: ["once"],
      message: `the evidence of role ${role} must stay current. Remove once, or the role.`,
    };
  if (command) yield* checkCommand(["command"], command, node);
  if (node.stop.command) yield* checkCommand(["stop", "command"], node.stop.command, node);
  yield* checkText(["cwd"], node.cwd ?? "", node);
  yield* checkEnvironment(node);
  yield* checkSchema(node);
  yield* checkProbe(node);
}
