import type { CellSettings } from "../../../actors/cell/cell.ts";
import type { ContactSettings } from "../../../actors/cell/contact.ts";
import type { Press } from "../../../actors/cell/contact-laws.ts";
import { basisOf, presses } from "../../../actors/contact/laws/law-for.ts";
import { dot } from "../../../actors/contact/vectors.ts";
import { quaternionFromRpy, rotateVector } from "../../../actors/geometry/pose.ts";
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

/** Whether a press points against the tool's axis. False where the cell does not say how the tool will stand. */
function pressesBackwards(
  { cell: { world }, card: { goal } }: CardScope,
  { frame, direction }: Press,
): boolean {
  if (frame === "tool" || frame === goal?.frame) return direction[2] < 0;
  const pressRpy = frame === "base" ? ([0, 0, 0] as const) : world.frames[frame]?.rpyRad;
  const toolRpy = goal && world.frames[goal.frame]?.rpyRad;
  if (!pressRpy || !toolRpy) return false;
  const toolAxis = rotateVector(quaternionFromRpy(toolRpy), [0, 0, 1]);
  return dot(rotateVector(quaternionFromRpy(pressRpy), direction), toolAxis) < -1e-6;
}

function* checkPress(scope: CardScope, contact: ContactSettings): Problems {
  const { cell, skill, path, card } = scope;
  const { mode } = scope.resolved;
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
  if (pressesBackwards(scope, press)) {
    const message =
      "it points away from the surface, against the tool's z axis. Give the way into the surface.";
    yield { path: [...at, "direction"], message };
  }
  if (press.forceN <= contact.touch.forceN) {
    const message = `found ${press.forceN} N, which would never count as a touch. Raise it above contact.touch.forceN, ${contact.touch.forceN}, or lower that.`;
    yield { path: [...at, "forceN"], message };
  }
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
