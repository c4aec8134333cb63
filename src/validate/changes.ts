import { quaternionFromRpy, rotateVector } from "../../actors/geometry/pose.ts";
import type { Params } from "../campaign/make-kit.ts";
import type { Subject } from "./bench.ts";

/** For a cell that does not say how far off its world may be. */
const USUAL_OFFSET_M = 0.002;

/** A gain is one number, or one for each axis. */
function numbersUnder(value: unknown, path: string): [string, number | number[]][] {
  if (typeof value === "number" || Array.isArray(value)) return [[path, value]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => numbersUnder(inner, `${path}.${key}`));
}

/** Multiplies each setting of the laws in use whose key matches. */
export function scaledLaws({ contact, skill }: Subject, keys: RegExp, factor: number): Params {
  const modes = new Set<string>([contact.controller, ...skill.cards.map(({ mode }) => mode)]);
  if (modes.has("hybrid")) modes.add("force");
  const settings = Object.entries(contact)
    .filter(([law]) => modes.has(law))
    .flatMap(([law, gains]) => numbersUnder(gains, `contact.${law}`));
  const matching = settings.filter(([path]) => keys.test(path.slice(path.lastIndexOf(".") + 1)));
  const scaled = (value: number | number[]): unknown =>
    Array.isArray(value) ? value.map(scaled) : value * factor;
  return Object.fromEntries(matching.map(([path, value]) => [path, scaled(value)]));
}

/** How far a seed may misplace the simulated hole or surface. */
export function scatterM({ cell: { simulation } }: Subject): number {
  return simulation.holeErrorM || (simulation.surface?.errorM ?? 0);
}

export function usualOffsetM(subject: Subject): number {
  return scatterM(subject) || USUAL_OFFSET_M;
}

/** Misplaces the goals by this much in place of the seed's error: across a hole, or else back from the surface. */
export function misplacedGoals({ cell, skill }: Subject, offsetM: number): Params {
  const near = skill.cards.filter(({ state }) => state === "PRE_CONTACT" || state === "CONTACT");
  const names = near.flatMap(({ goal }) => goal?.frame ?? []).filter((name) => name in cell.world.frames);
  const hasHole = cell.simulation.hole !== undefined;
  const moved = names.map((name) => {
    const { atM, rpyRad } = cell.world.frames[name];
    const shiftM = rotateVector(quaternionFromRpy(rpyRad), hasHole ? [offsetM, 0, 0] : [0, 0, -offsetM]);
    return [`world.frames.${name}.atM`, atM.map((at, axis) => at + shiftM[axis])];
  });
  const surface = cell.simulation.surface ? { "simulation.surface.errorM": 0 } : {};
  return { ...Object.fromEntries(moved), ...surface, "simulation.holeErrorM": 0 };
}

/** Leaves the fixture where the scene has it, and the simulator with no insertion to judge. */
export function withoutHole({ cell }: Subject): Params {
  const keys = Object.keys(cell.simulation).filter((key) => key.startsWith("hole"));
  return Object.fromEntries(keys.map((key) => [`simulation.${key}`, null]));
}
