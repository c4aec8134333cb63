import type { Cell } from "../../../actors/cell/cell.ts";

/** The auditor's own list, since it runs none of the code that it judges. */
export function toolNames({ model }: Pick<Cell, "model">): string[] {
  return [model.tool, ...(model.otherTools ?? [])];
}
