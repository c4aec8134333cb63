import type { Mode } from "../../../machines/signals.ts";
import type { ContactSettings } from "../../cell/contact.ts";
import type { Card } from "../../cell/resolve-skill.ts";
import type { OwnerContext } from "../../owner.ts";
import { Admittance } from "./admittance.ts";
import { Guarded } from "./guarded.ts";
import { Impedance } from "./impedance.ts";
import type { Law } from "./law.ts";
import type { PressOrder } from "./pressing.ts";

export function presses(mode: Mode): mode is "force" | "hybrid" {
  return mode === "force" || mode === "hybrid";
}

/** The law that renders a mode: force and hybrid control build on the cell's controller. */
export function basisOf(mode: Mode, { controller }: ContactSettings): Exclude<Mode, "force" | "hybrid"> {
  return presses(mode) ? controller : mode;
}

/** A loaded cell has all that its cards need. */
function given<Section>(section: Section | undefined, key: string, mode: Mode): Section {
  if (section === undefined) throw new Error(`${mode} mode needs \`${key}\`.`);
  return section;
}

function orderOf({ force, hybrid }: ContactSettings, mode: Mode, card: Card | null): PressOrder {
  return {
    press: given(card?.press, "press", mode),
    force: given(force, "contact.force", mode),
    hybrid: mode === "hybrid" ? given(hybrid, "contact.hybrid", mode) : null,
  };
}

/** The law of a lease's mode, on the card in force. */
export function lawFor(
  { cell, limits, bus }: Pick<OwnerContext, "cell" | "limits" | "bus">,
  settings: ContactSettings,
  mode: Mode,
  card: Card | null,
): Law {
  const basis = basisOf(mode, settings);
  if (basis === "guarded" || basis === "position") return new Guarded(cell.model, limits);
  const bounds = given(settings.demand, "contact.demand", mode);
  const order = presses(mode) ? orderOf(settings, mode, card) : null;
  const setting = { cell, limits, bounds, order, placement: bus.placement };
  return basis === "impedance"
    ? new Impedance(setting, given(settings.impedance, "contact.impedance", mode))
    : new Admittance(setting, given(settings.admittance, "contact.admittance", mode));
}
