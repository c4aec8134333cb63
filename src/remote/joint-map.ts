import type { Cell } from "../../actors/cell/cell.ts";
import { blankArray, brief } from "../../actors/numbers.ts";
import { InputError } from "../errors.ts";
import type { Hello } from "./messages.ts";

/** In rad or m. A limit that was written down from the driver's has been rounded. */
const RANGE_SLACK = 1e-4;

type DriverJoint = Hello["joints"][number];

/** The cell's value is `scale` times the driver's, plus `offset`. */
interface Line {
  readonly scale: number;
  readonly offset: number;
}

function lineOf(cell: Cell, joint: number, { unit }: DriverJoint, device: string): Line {
  const name = cell.limits.joints[joint];
  const { gripper, driver: { sign, offset } = { sign: 1, offset: 0 } } = cell.robot.joints[name];
  if (unit === "percent") {
    if (!gripper)
      throw new InputError(
        `${device} gives ${name} in percent, which only a gripper can take. Set robot.joints.${name}.gripper, or have the driver give angles.`,
      );
    const { open, closed } = gripper;
    return { scale: (sign * (open - closed)) / 100, offset: offset + (sign > 0 ? closed : open) };
  }
  const { kind } = cell.model.joints[joint];
  if ((kind === "slide") !== (unit === "m"))
    throw new InputError(
      `${device} gives ${name} in ${unit}, and in the model it is a ${kind}. Check robot.joints.${name}.driver.name.`,
    );
  return { scale: sign * (unit === "deg" ? Math.PI / 180 : 1), offset };
}

function checkRange(cell: Cell, joint: number, driven: DriverJoint, line: Line, device: string): void {
  const { joints, lower, upper } = cell.limits;
  const ends = [driven.lower ?? -Infinity, driven.upper ?? Infinity].map(
    (end) => line.scale * end + line.offset,
  );
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  if (lower[joint] >= least - RANGE_SLACK && upper[joint] <= most + RANGE_SLACK) return;
  throw new InputError(
    `${joints[joint]}: the cell lets it go from ${brief(lower[joint])} to ${brief(upper[joint])}, and ${device} only from ${least.toFixed(4)} to ${most.toFixed(4)}. Narrow robot.joints.${joints[joint]}.lower and upper, or correct its driver.sign and driver.offset.`,
  );
}

/** Between the cell's joints, in SI units, and the driver's. Both lists are in the cell's order. */
export class JointMap {
  /** The driver's. */
  readonly names: readonly string[];
  private readonly lines: readonly Line[];

  constructor(cell: Cell, { joints, device }: Hello) {
    const own = cell.limits.joints;
    this.names = own.map((name) => cell.robot.joints[name].driver?.name ?? name);
    this.lines = this.names.map((name, joint) => {
      const fix = `Set robot.joints.${own[joint]}.driver.name to one of ${joints.map(({ name }) => name).join(", ")}.`;
      const driven = joints.find((known) => known.name === name);
      if (!driven) throw new InputError(`${device} has no joint "${name}". ${fix}`);
      if (this.names.indexOf(name) !== joint)
        throw new InputError(`Two of the cell's joints are the driver's "${name}". ${fix}`);
      const line = lineOf(cell, joint, driven, device);
      checkRange(cell, joint, driven, line, device);
      return line;
    });
  }

  /** A list of the wrong length stays wrong. */
  toCell(values: readonly number[]): number[] {
    if (values.length !== this.lines.length) return [];
    return this.lines.map(({ scale, offset }, joint) => scale * values[joint] + offset);
  }

  toDriver(position: ArrayLike<number>): number[] {
    const values = blankArray(this.lines.length);
    this.writeRow(position, values, 0);
    return values;
  }

  writeRow(position: ArrayLike<number>, out: number[] | Float64Array, at: number): void {
    const { lines } = this;
    for (let joint = 0; joint < lines.length; joint++)
      out[at + joint] = (position[joint] - lines[joint].offset) / lines[joint].scale;
  }

  torqueToDriver(torque: readonly number[]): number[] {
    return torque.map((value, joint) => Math.sign(this.lines[joint].scale) * value);
  }
}
