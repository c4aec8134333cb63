import type { Cell } from "../../actors/cell/cell.ts";

/** A skill with no way to `done` goes on until it is stopped, so on the virtual clock it would only fill the disk. */
export function hasEnd(cell: Cell, skill = Object.keys(cell.skills)[0]): boolean {
  const { cards = [], deadlineS } = cell.skills[skill] ?? {};
  const leads = ({ until, exits, moves, holder }: (typeof cards)[number]): boolean =>
    until !== undefined || exits.length > 0 || moves.length > 0 || holder === "contact";
  return deadlineS !== undefined || cards.every(leads);
}
