import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { z } from "zod";
import type { Cell } from "../../actors/cell/cell.ts";
import type { PolicyIdentity } from "../../actors/inputs.ts";
import { REASONS } from "../../machines/reasons.ts";
import { InputError } from "../errors.ts";
import { PARTS, type Part, partOf } from "./parts.ts";
import { identityOf, isSimulated, type WholeRobot } from "./whole-robot.ts";

export const hashOf = (value: unknown): string => hash("sha256", canonicalize(value) ?? "");
export const hashSchema = z.string().regex(/^[0-9a-f]{64}$/);

export const tupleSchema = z
  .strictObject({
    /** Of `parts`. */
    hash: hashSchema,
    parts: z.record(z.enum(PARTS), hashSchema),
    // The rest is for people, and for making the tuple again.
    skill: z.string(),
    checkpoint: z.string(),
    configHash: z.string(),
    proof: z.enum(["declared", "verified"]),
    driver: z.string(),
  })
  .refine((tuple) => tuple.hash === hashOf(tuple.parts), "its hash is not that of its parts");

/** One deployment. A change to any part voids its evidence. */
export type Tuple = z.output<typeof tupleSchema>;

export interface TupleOptions {
  /** By default the cell's first. */
  readonly skill?: string;
  readonly identity: PolicyIdentity;
  /** The robot's `identity.driver`. */
  readonly driver: string;
}

export function driverOf(robot: WholeRobot): string {
  return identityOf(robot)?.driver ?? (isSimulated(robot) ? "simulator" : "unnamed");
}

type Leaf = readonly [path: readonly string[], value: unknown];

/** Lists stay whole, but for a skill's cards, whose settings belong to several parts. */
function leavesOf(value: unknown, path: readonly string[]): Leaf[] {
  if (value === undefined) return [];
  const branches = Array.isArray(value) ? path.at(-1) === "cards" : typeof value === "object";
  if (!value || !branches || path[0] === "model") return [[path, value]];
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  const leaves = entries.flatMap(([key, inner]) => leavesOf(inner, [...path, key]));
  // An empty map can mean something: a frame at the origin, say.
  return leaves.length > 0 || path.at(-1) === "chunks" ? leaves : [[path, {}]];
}

/** All that a run of this skill depends on: not the simulation, how its processes start, nor where any file lies. */
function settingsOf(cell: Cell, skill: string, driver: string): object {
  const { hash: _, folder: __, simulation: ___, bringup: ____, skills, ...settings } = cell;
  return {
    ...settings,
    name: cell.name.normalize(),
    robot: { ...cell.robot, model: undefined },
    policy: { ...cell.policy, standIn: undefined },
    extension: cell.extension && { name: cell.extension.name, version: cell.extension.version },
    skill: { ...skills[skill], name: skill },
    cameraOrder: Object.keys(cell.cameras),
    vectorOrder: Object.keys(cell.observation.vectors ?? {}),
    responses: Object.fromEntries(Object.entries(REASONS).map(([code, row]) => [code, row.response])),
    driver,
  };
}

/** Hashes the cell once, since a model can be large. The function that it returns is quick enough for a tick. */
export function tuplesOf(
  cell: Cell,
  options: Omit<TupleOptions, "identity">,
): (identity: PolicyIdentity) => Tuple {
  const names = Object.keys(cell.skills);
  const { skill = names[0], driver } = options;
  if (!names.includes(skill))
    throw new InputError(`Cell "${cell.name}" has no skill "${skill}". Try ${names.join(", ")}.`);
  const leaves = new Map(PARTS.map((part): [Part, Leaf[]] => [part, []]));
  for (const leaf of leavesOf(settingsOf(cell, skill, driver), []))
    leaves.get(partOf(leaf[0].join(".")))?.push(leaf);
  const ofCell = Object.fromEntries(PARTS.map((part) => [part, hashOf(leaves.get(part))])) as Tuple["parts"];
  return ({ checkpoint, configHash, verified }) => {
    // Canonical JSON throws on a broken character, and a server may send one.
    const named = JSON.stringify([ofCell.checkpoint, checkpoint, configHash]);
    const parts = { ...ofCell, checkpoint: hash("sha256", named) };
    const proof = verified === true ? "verified" : "declared";
    return { hash: hashOf(parts), parts, skill, checkpoint, configHash, proof, driver };
  };
}

export function tupleOf(cell: Cell, options: TupleOptions): Tuple {
  return tuplesOf(cell, options)(options.identity);
}

/** The parts that keep one tuple's evidence from counting for the other. */
export function changedParts(a: Tuple, b: Tuple): Part[] {
  return PARTS.filter((part) => a.parts[part] !== b.parts[part]);
}

/** The tuple that the cell gives today, with the skill, checkpoint and driver of an earlier one. */
export function remakeTuple(cell: Cell, earlier: Tuple): Tuple {
  return tupleOf(cell, { skill: earlier.skill, identity: earlier, driver: earlier.driver });
}

export function tupleName({ hash, checkpoint, configHash }: Tuple): string {
  return `${hash.slice(0, 12)} (checkpoint ${JSON.stringify(checkpoint)}, config ${JSON.stringify(configHash)})`;
}
