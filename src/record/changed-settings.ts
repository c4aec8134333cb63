import { isDeepStrictEqual } from "node:util";
import type { Cell } from "../../actors/cell/cell.ts";
import { InputError } from "../errors.ts";
import type { RecordHeader } from "./format/layout.ts";

export interface ChangedSetting {
  /** Such as `robot.joints.waist.velocity`. */
  readonly path: string;
  /** Null where that cell does not set it. */
  readonly recorded: unknown;
  readonly replayed: unknown;
}

/** Where files lie, what only follows from other settings, and the bring-up, which no record holds. */
const IGNORED = /^(hash|folder|bringup|limits|robot\.model|simulation\.scene|model\.(tool|frames))$/;

/** A list of numbers or words is one setting. */
function hasParts(value: unknown): value is Record<string, unknown> {
  if (Array.isArray(value)) return value.some((entry) => hasParts(entry));
  return typeof value === "object" && value !== null;
}

export function changedSettings(recorded: unknown, replayed: unknown, path = ""): ChangedSetting[] {
  if (IGNORED.test(path) || isDeepStrictEqual(recorded, replayed)) return [];
  if (!hasParts(recorded) || !hasParts(replayed))
    return [{ path, recorded: recorded ?? null, replayed: replayed ?? null }];
  return Object.keys({ ...recorded, ...replayed }).flatMap((key) =>
    changedSettings(recorded[key], replayed[key], path ? `${path}.${key}` : key),
  );
}

function mismatchOf({ cell: recorded, skill }: RecordHeader, cell: Cell): string | null {
  const [own, other] = [recorded, cell].map(({ limits }) => limits.joints.join(", "));
  if (own !== other) return `is of another robot: it has the joints ${other}, and the record has ${own}`;
  if (!isDeepStrictEqual(recorded.model.links, cell.model.links))
    return "is of another robot: its links are not those of the record's model";
  if (recorded.robot.rateHz !== cell.robot.rateHz)
    return `has robot.rateHz ${cell.robot.rateHz}, and the record's ticks came at ${recorded.robot.rateHz}`;
  return Object.hasOwn(cell.skills, skill) ? null : `has no skill "${skill}", which the record plays`;
}

/** A record's inputs mean nothing to another robot, rate or skill. */
export function requireReplayable(header: RecordHeader, cell: Cell): void {
  const mismatch = mismatchOf(header, cell);
  if (mismatch)
    throw new InputError(`Cell "${cell.name}" ${mismatch}. Give a changed copy of the run's own cell.`);
}
