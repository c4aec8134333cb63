import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { Cell } from "../../actors/cell/cell.ts";
import { InputError } from "../errors.ts";
import { GATE_NUMBERS, VALIDATION, VALIDATION_FILE, type Validation } from "../validate/result.ts";
import type { CardTerms } from "./card.ts";
import { load } from "./json-file.ts";
import { hasContact, mayTouch, STEP_NAMES, type Step } from "./steps.ts";
import { changedParts, hashOf, remakeTuple, type Tuple } from "./tuple.ts";

export interface StepOptions {
  readonly cell: Cell;
  /** For a skill with contact. By default the step of this robot's last card, or else `sensing`. */
  readonly step?: Step;
  /** For a step that lets the tool touch: what `validate` gave, its file or its folder. */
  readonly validation?: Validation | string;
}

async function readValidation(given: Validation | string): Promise<Validation> {
  const isFolder = typeof given === "string" && (await stat(given).catch(() => null))?.isDirectory();
  return load(VALIDATION, isFolder ? join(given, VALIDATION_FILE) : given);
}

/** The gates run with the stand-in in the simulator, so the checkpoint and the driver's name may differ. */
function objectionTo({ pinned, gates }: Validation, cell: Cell, { skill }: Tuple): string | null {
  if (pinned.tuple.skill !== skill) return `The validation is for the skill "${pinned.tuple.skill}".`;
  const changed = changedParts(pinned.tuple, remakeTuple(cell, pinned.tuple));
  if (changed.length > 0) return `The validation is for another tuple: it differs in ${changed.join(", ")}.`;
  const lacking = GATE_NUMBERS.filter(
    (number) => !gates.some(({ gate, verdict }) => gate === number && verdict === "PASS"),
  );
  return lacking.length > 0 ? `The validation has no PASS for gate ${lacking.join(", ")}.` : null;
}

/**
 * A card's terms for contact. `last` is the step of the robot's last card.
 * @throws InputError if a step is skipped, or lets the tool touch without passed gates.
 */
export async function contactTerms(
  options: StepOptions,
  tuple: Tuple,
  last: Step | undefined,
): Promise<Pick<CardTerms, "step" | "validationHash">> {
  const { cell, step = last ?? "sensing" } = options;
  if (!hasContact(cell, tuple.skill)) {
    if (options.step === undefined) return {};
    throw new InputError(
      `--step: the skill "${tuple.skill}" makes no contact, so it has no steps. Leave it out.`,
    );
  }
  const open = STEP_NAMES.slice(0, (last ? STEP_NAMES.indexOf(last) : -1) + 2);
  if (!open.includes(step))
    throw new InputError(
      `--step ${step}: cards widen one step at a time, and this robot's last was ${last ?? "none"}. Give ${open.join(" or ")}.`,
    );
  if (!mayTouch(step)) return { step };
  if (options.validation === undefined)
    throw new InputError(
      `--step ${step} lets the tool touch. Run \`reins validate\`, and name its folder with --validation.`,
    );
  const validation = await readValidation(options.validation);
  const objection = objectionTo(validation, cell, tuple);
  if (objection) throw new InputError(`${objection} Mend that, and run \`reins validate\` again.`);
  return { step, validationHash: hashOf(validation) };
}
