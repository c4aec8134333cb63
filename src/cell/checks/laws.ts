import type { CellSettings } from "../../../actors/cell/cell.ts";
import type { ContactSettings } from "../../../actors/cell/contact.ts";
import { basisOf, presses } from "../../../actors/contact/laws/law-for.ts";
import type { Mode } from "../../../machines/signals.ts";
import type { Path, Problems } from "../problem.ts";
import type { CardScope, SkillScope } from "./scope.ts";

type Section = "demand" | "admittance" | "impedance" | "force" | "hybrid";

function sectionsOf(mode: Mode, contact: ContactSettings): Section[] {
  const basis = basisOf(mode, contact);
  if (basis === "position" || basis === "guarded") return [];
  if (mode === "hybrid") return ["demand", basis, "force", "hybrid"];
  return mode === "force" ? ["demand", basis, "force"] : ["demand", basis];
}

function* checkFrame({ world }: CellSettings, frame: string, path: Path): Problems {
  const known = ["base", "tool", ...Object.keys(world.frames)];
  if (known.includes(frame)) return;
  yield {
    path: [...path, "frame"],
    message: `there is no frame "${frame}". Use one of: ${known.join(", ")}.`,
  };
}

function* checkPress(
  { cell, skill, path, card, resolved: { mode } }: CardScope,
  contact: ContactSettings,
): Problems {
  const { press } = card;
  const at = [...path, "press"];
  if (!presses(mode)) {
    if (press) yield { path: at, message: `nothing presses in ${mode} mode. Set mode: force or hybrid.` };
    return;
  }
  if (contact.controller === "guarded") {
    const message = `${mode} mode cannot build on a stiff arm. Set contact.controller to admittance or impedance.`;
    yield { path: [...path, "mode"], message };
  }
  if (!press) {
    yield {
      path: [...path, "mode"],
      message: `${mode} mode needs a force and its direction. Add press to this card.`,
    };
    return;
  }
  yield* checkFrame(cell, press.frame, at);
  if (Math.hypot(...press.direction) < 1e-6)
    yield { path: [...at, "direction"], message: "it points nowhere. Give the way into the surface." };
  const mostN = Math.min(
    contact.maxForceN,
    skill.maxForceN ?? Infinity,
    contact.demand?.maxForceN ?? Infinity,
  );
  if (press.forceN > mostN) {
    const message = `found ${press.forceN} N, and the lowest maxForceN of contact, contact.demand and the skill is ${mostN}. Lower it.`;
    yield { path: [...at, "forceN"], message };
  }
  if (press.torqueNm === undefined) return;
  const mostNm = Math.min(contact.maxTorqueNm, contact.demand?.maxTorqueNm ?? Infinity);
  if (Math.abs(press.torqueNm) > mostNm) {
    const message = `found ${press.torqueNm} N·m, and the lowest maxTorqueNm of contact and contact.demand is ${mostNm}. Lower it.`;
    yield { path: [...at, "torqueNm"], message };
  }
  if (!contact.force?.angular)
    yield {
      path: [...at, "torqueNm"],
      message: "holding a torque needs its gains. Add contact.force.angular.",
    };
}

/** Each missing section is told of once, with the first card that needs it. */
function* checkGains({ cell, cards }: SkillScope, contact: ContactSettings): Problems {
  const users = new Map<Section, CardScope>();
  for (const scope of cards)
    for (const section of sectionsOf(scope.resolved.mode, contact))
      if (!users.has(section)) users.set(section, scope);
  for (const [section, { card, resolved }] of users) {
    if (contact[section]) continue;
    const message = `the card "${card.name}" is in ${resolved.mode} mode, and no gain has a default. Add contact.${section}.`;
    yield { path: ["contact"], message };
  }
  const armJoints = Object.values(cell.robot.joints).filter(({ gripper }) => !gripper).length;
  if (users.has("impedance") && armJoints > 6 && contact.impedance && !contact.impedance.nullSpace) {
    const message = `an arm of ${armJoints} joints can move with its tool still, and nothing would hold it. Add nullSpace.`;
    yield { path: ["contact", "impedance"], message };
  }
}

/** Whether the cell gives all that the laws of a skill's cards need. */
export function* checkLaws(scope: SkillScope): Problems {
  const { contact } = scope.cell;
  if (!contact) return;
  yield* checkGains(scope, contact);
  for (const card of scope.cards) yield* checkPress(card, contact);
}

export function* checkLawFrames(cell: CellSettings): Problems {
  for (const law of ["admittance", "impedance"] as const) {
    const gains = cell.contact?.[law];
    if (gains) yield* checkFrame(cell, gains.frame, ["contact", law]);
  }
}
