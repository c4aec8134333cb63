import { setTimeout as sleep } from "node:timers/promises";
import type { Cell } from "../../../actors/cell/cell.ts";
import { Kinematics } from "../../../actors/geometry/kinematics.ts";
import { brief } from "../../../actors/numbers.ts";
import type { RobotIdentity } from "../../../actors/ports.ts";
import type { Frame } from "../../cameras/frame.ts";
import { InputError } from "../../errors.ts";
import { framesAt } from "../../remote/frames.ts";
import { asYaml, type Remark, remarkOn } from "../remark.ts";
import { listenerFor } from "./listened-robot.ts";
import { LEAST_SHARE_OF_RATE, sample } from "./sample.ts";

export interface RobotReport {
  readonly device: string;
  readonly identity: RobotIdentity | null;
  readonly unchecked: readonly string[];
  readonly readingsHz: number;
  /** Where the cell takes the robot to be, in rad or m, and what its driver read. */
  readonly joints: readonly {
    readonly name: string;
    readonly position: number;
    readonly kind: "hinge" | "slide";
    readonly read: number;
    readonly unit: string;
  }[];
  readonly toolM: readonly number[];
}

/** A real arm may rest a little past its model's limit, or in a taught pose further out. */
export function straysIn({ limits, robot }: Cell, poses: readonly (readonly number[])[]): string[] {
  return limits.joints.flatMap((name, joint) => {
    const slack = robot.maxFollowingError + robot.joints[name].sag;
    const [least, most] = [limits.lower[joint], limits.upper[joint]];
    const stray = poses.find((q) => q[joint] < least - slack || q[joint] > most + slack);
    return stray
      ? `${name} reads ${brief(stray[joint])}, its range is ${brief(least)} to ${brief(most)}.`
      : [];
  });
}

function remarksOn(cell: Cell, q: readonly number[], { device, readingsHz }: RobotReport): Remark[] {
  const advice = "Check that joint's `driver.sign` and `driver.offset`, and the calibration.";
  const strays = straysIn(cell, [q]).map((message) =>
    remarkOn({ code: "ROBOT_NOT_READY", message }, { advice }),
  );
  if (readingsHz >= LEAST_SHARE_OF_RATE * cell.robot.rateHz) return strays;
  const message = `${device} gives ${brief(readingsHz)} new readings a second, and robot.rateHz is ${cell.robot.rateHz}.`;
  const fix = asYaml({ robot: { rateHz: Math.max(5, Math.floor(readingsHz)) } });
  return [...strays, remarkOn({ code: "STALE_STATE", message }, { fix })];
}

/** Listens to a bridge for a second. */
export async function checkRobot(url: string, cell: Cell): Promise<[RobotReport, Remark[]]> {
  const [listener, map] = await listenerFor(url, cell);
  const { device, identity, unchecked, joints: driven } = listener.hello;
  const { q: read, readingsHz } = await sample(listener, map.names, cell.robot.rateHz);
  const q = map.toCell(read);
  const kinematics = new Kinematics(cell.model);
  kinematics.update(q);
  const joints = cell.model.joints.map(({ name, kind }, joint) => {
    const unit = driven.find((known) => known.name === map.names[joint])?.unit ?? "";
    return { name, kind, position: q[joint], read: read[joint], unit };
  });
  const report = { device, identity, unchecked, readingsHz, joints, toolM: [...kinematics.toolPosition] };
  return [report, remarksOn(cell, q, report)];
}

const LOOK_EVERY_MS = 20;

/** A picture from each of the cell's cameras: the one that is given, or else the bridge's. */
export async function picturesAt(
  url: string,
  cell: Cell,
  given: Readonly<Record<string, Frame>> = {},
): Promise<Record<string, Frame>> {
  const pictures = new Map(Object.entries(given));
  const missing = (): string[] => Object.keys(cell.cameras).filter((camera) => !pictures.has(camera));
  const feed = await framesAt(url, cell);
  const close = feed.start((camera, frame) => pictures.has(camera) || pictures.set(camera, frame));
  const untilMs = performance.now() + 1000 * cell.robot.startTimeoutS;
  while (missing().length > 0 && performance.now() < untilMs) await sleep(LOOK_EVERY_MS);
  close();
  if (missing().length === 0) return Object.fromEntries(pictures);
  throw new InputError(
    `The bridge sent no picture from camera ${missing().join(" or ")}. Check that it is plugged in.`,
  );
}
