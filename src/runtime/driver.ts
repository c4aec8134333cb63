import type { Cell } from "../../actors/cell/cell.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import type { Drive } from "../../actors/executor/drive.ts";
import { TorqueDrive } from "../../actors/executor/torque-drive.ts";
import { VelocityDrive } from "../../actors/executor/velocity-drive.ts";
import type { Robot } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";

export const WRITERS = { position: "write", velocity: "writeVelocity", torque: "writeTorque" } as const;

export function checkDriverTakes(robot: Robot, kind: CommandKind): void {
  if (typeof robot[WRITERS[kind]] === "function") return;
  throw new InputError(
    `This run sends ${kind} commands, and the driver has no \`${WRITERS[kind]}\`. Add it, or change robot.commands and contact.controller to what the driver takes.`,
  );
}

export function driveFor(cell: Cell, kind: CommandKind): Drive | null {
  if (kind === "position") return null;
  return kind === "torque" ? new TorqueDrive(cell) : new VelocityDrive(cell);
}

/** Without `driven` values, the driver goes to the position by its own means. */
export function writeTo(
  robot: Robot,
  kind: CommandKind,
  driven: readonly number[] | null,
  position: readonly number[],
  nowMs: number,
): unknown {
  if (!driven || kind === "position") return robot.write(position, nowMs);
  return robot[WRITERS[kind]]?.(driven, position, nowMs);
}

/** The writers of a driver that stands before `robot`. `around` is given each write to carry out, or not. */
export function writersAround(
  robot: Robot,
  around: (write: () => void, position: readonly number[], nowMs: number) => void,
): Pick<Robot, "write" | "writeVelocity" | "writeTorque"> {
  const wrap = (name: "writeVelocity" | "writeTorque"): Robot["writeTorque"] =>
    robot[name] &&
    ((values, position, nowMs) => around(() => robot[name]?.(values, position, nowMs), position, nowMs));
  return {
    write: (position, nowMs) => around(() => robot.write(position, nowMs), position, nowMs),
    writeVelocity: wrap("writeVelocity"),
    writeTorque: wrap("writeTorque"),
  };
}
