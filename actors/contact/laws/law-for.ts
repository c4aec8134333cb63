import type { Mode } from "../../../machines/signals.ts";
import type { ContactSettings } from "../../cell/contact.ts";
import type { Card } from "../../cell/resolve-skill.ts";
import type { OwnerContext } from "../../owner.ts";
import { Admittance } from "./admittance.ts";
import type { Law } from "./law.ts";

/** The law of a lease's mode, on the card in force. */
export function lawFor(
  context: OwnerContext,
  settings: ContactSettings,
  _mode: Mode,
  _card: Card | null,
): Law {
  return new Admittance(context.cell.model, context.limits, settings.admittance);
}
