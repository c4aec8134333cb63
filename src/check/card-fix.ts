import type { Cell } from "../../actors/cell/cell.ts";
import type { Card, Skill } from "../../actors/cell/resolve-skill.ts";
import { asYaml } from "./remark.ts";

/** Keys of `actions` or `chunks`, as YAML for the place that decides them for this card: itself, its skill or the cell. */
export function cardFix(
  cell: Cell,
  skill: Skill,
  card: Card,
  section: "actions" | "chunks",
  keys: object,
): string {
  const own = cell.skills[skill.name].cards.find(({ name }) => name === card.name)?.[section];
  const decides = (level: object | undefined): boolean =>
    level !== undefined && (section === "actions" || Object.keys(keys).some((key) => key in level));
  const yaml = asYaml({ [section]: keys });
  const isShared = section === "chunks" && skill.cards.filter(({ usesPolicy }) => usesPolicy).length > 1;
  if (decides(own) || isShared) return `# In skills.${skill.name}, on the card ${card.name}:\n${yaml}`;
  return decides(skill[section]) ? asYaml({ skills: { [skill.name]: { [section]: keys } } }) : yaml;
}
