import type { Finding } from "../../machines/reasons.ts";
import type { BasinSettings } from "../cell/basin.ts";
import type { Cell, CellSettings } from "../cell/cell.ts";
import type { Station } from "../cell/mission.ts";
import { poseOf, resolveWorld, shapeOf } from "../cell/resolve-world.ts";
import { Clearance } from "../geometry/clearance.ts";
import { InverseKinematics } from "../geometry/ik.ts";
import type { HeldPart, Pose } from "../geometry/model.ts";
import { Placement } from "../geometry/placement.ts";
import { Planner } from "../geometry/planner.ts";
import { invertPose, shifted } from "../geometry/pose.ts";
import { StepLimits } from "../motion/limits.ts";
import { brief } from "../numbers.ts";
import type { Work } from "../work.ts";
import { findOutOfView } from "./view.ts";

const APPROACH_STEP_M = 0.02;

/** In the order in which they are tried. */
export const BASIN_CAUSES = ["view", "reach", "pan", "collision"] as const;
export type BasinCause = (typeof BASIN_CAUSES)[number];

export type ModelledCell = CellSettings & Pick<Cell, "model" | "limits">;

export interface Miss {
  readonly cause: BasinCause;
  readonly finding: Finding;
}

function heldPartOf({ world }: CellSettings, name: string | undefined): HeldPart | null {
  if (name === undefined) return null;
  return { name, shape: shapeOf(world.parts[name]), pose: invertPose(poseOf(world.parts[name].grasp)) };
}

function missOf(finding: Finding): Miss {
  const isReach = ["UNREACHABLE", "SINGULARITY", "WORKSPACE_LIMIT"].includes(finding.code);
  return { cause: isReach ? "reach" : "collision", finding };
}

/** Tries a station's target from one exact pose of the base. One trial at a time. */
export class Capture {
  private readonly stance = { placement: Placement.FIXED };
  private readonly target: Pose;
  private readonly approach: Pose;
  private readonly home: Float64Array;
  private readonly clearance: Clearance;
  private readonly ik: InverseKinematics;
  private readonly planner: Planner;

  constructor(
    private readonly cell: ModelledCell,
    private readonly settings: BasinSettings,
    station: Station,
  ) {
    const { model, limits, robot, world } = cell;
    this.target = poseOf(world.frames[station.target]);
    this.approach = shifted(this.target, station.approachM);
    this.home = Float64Array.from(robot.home);
    const stepLimits = new StepLimits(limits, robot.rateHz);
    this.clearance = new Clearance(model, resolveWorld(cell), stepLimits, {
      rest: robot.rest,
      stance: this.stance,
    });
    this.clearance.configure(station.touch, heldPartOf(cell, station.holding));
    this.ik = new InverseKinematics(model, limits);
    this.planner = new Planner(model, limits, this.clearance);
  }

  *tryFrom(basePose: ArrayLike<number>): Work<Miss | null> {
    const unseen = findOutOfView(this.settings.camera, basePose, this.target);
    if (unseen) return { cause: "view", finding: unseen };
    const placement = Placement.of(this.cell, basePose);
    this.stance.placement = placement;
    const above = this.home.slice();
    const unsolved = yield* this.ik.solve(placement.toArm(this.approach), above, above);
    if (unsolved?.code === "UNREACHABLE") return missOf(unsolved);
    const line = yield* this.planner.lineTo(above, placement.toArm(this.target), APPROACH_STEP_M);
    if ("code" in line) return missOf(line);
    const overPan = this.findOverPan(line.corners);
    if (overPan) return { cause: "pan", finding: overPan };
    const hit = (yield* this.clearance.checkPose(above)) ?? (yield* this.planner.sweep(line.corners));
    return hit && missOf(hit);
  }

  private findOverPan(corners: readonly Float64Array[]): Finding | null {
    if (!this.settings.pan) return null;
    const { joint: subject, limitRad: bound } = this.settings.pan;
    const joint = this.cell.limits.joints.indexOf(subject);
    const value = Math.max(...corners.map((q) => Math.abs(q[joint])));
    if (value <= bound) return null;
    const message = `${subject} would turn to ${brief(value)} rad, the pan limit is ${bound}`;
    return { code: "OUTSIDE_BASIN", subject, value, bound, message };
  }
}
