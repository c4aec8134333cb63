import type { ActionContract } from "../../../actors/cell/actions.ts";
import { roomOn } from "../../../actors/contract/demand.ts";
import { DEMANDS } from "../../../actors/contract/names.ts";
import type { Mode } from "../../../machines/signals.ts";
import type { Path, Problems } from "../problem.ts";
import { type CardScope, skillPath } from "./scope.ts";

const STIFF_MODES: readonly Mode[] = ["position", "guarded"];
const WRENCH_BOUNDS = ["maxForceN", "maxTorqueNm", "forceRateNPerS", "torqueRateNmPerS"] as const;

/** What is wrong with a contract's wrench and stiffness, whatever card it is on. */
export function* checkDemandTerms(path: Path, contract: ActionContract): Problems {
  for (const name of DEMANDS) {
    const axes: readonly string[] | undefined = contract[name]?.axes;
    if (!axes) continue;
    const twice = axes.find((axis, at) => axes.indexOf(axis) < at);
    if (twice) yield { path: [...path, name, "axes"], message: `${twice} comes twice. Keep one.` };
    const times = contract.names?.filter((one) => one === name).length ?? 0;
    if (times > 1) yield { path: [...path, "names"], message: `${name} comes twice. Keep one.` };
  }
}

function contractPath(scope: CardScope): Path {
  if (scope.card.actions) return [...scope.path, "actions"];
  return scope.skill.actions ? [...skillPath(scope), "actions"] : ["actions"];
}

/** The law would cut down whatever is asked beyond the cell's bounds. */
function* checkWithinCell(scope: CardScope): Problems {
  const bounds = scope.cell.contact?.demand;
  if (!bounds) return;
  const room = roomOn(scope.resolved, bounds);
  const { wrench, stiffness } = scope.resolved.actions;
  const lowered = [
    ...WRENCH_BOUNDS.map((key) => ({ path: ["wrench", key], own: wrench?.[key], key })),
    { path: ["stiffness", "ratePerS"], own: stiffness?.ratePerS, key: "stiffnessRatePerS" } as const,
  ];
  for (const { path, own, key } of lowered) {
    if (own === undefined || own <= room[key]) continue;
    const message = `found ${own}, but contact.demand.${key} leaves the card "${scope.card.name}" ${room[key]}. Make it no more than that.`;
    yield { path: [...contractPath(scope), ...path], message };
  }
}

/** Whether the card that plays a wrench or a stiffness can use it. */
export function* checkDemandsOn(scope: CardScope): Problems {
  const { holder, mode, actions, name: card } = scope.resolved;
  if (holder !== "proposer") return;
  yield* checkWithinCell(scope);
  if (!STIFF_MODES.includes(mode)) return;
  for (const name of DEMANDS.filter((one) => actions[one])) {
    const cause = `the card "${card}" is in ${mode} mode, which cannot use a ${name}`;
    const message = `${cause}. Give it the mode admittance or impedance, or actions with no ${name}.`;
    yield { path: [...contractPath(scope), name], message };
  }
}
