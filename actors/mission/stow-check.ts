import type { BaseSettings } from "../cell/base.ts";
import { poseOf, shapeOf } from "../cell/resolve-world.ts";
import type { Pose, Shape, Vec3 } from "../geometry/model.ts";
import { composePoses, invertPose, rotateVector } from "../geometry/pose.ts";
import { brief } from "../numbers.ts";
import { intendedOf, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import type { Evidence } from "../task/evidence.ts";

const AXES: readonly Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

function halfSizeOf(shape: Shape): Vec3 {
  if (shape.kind === "box") return shape.halfSizeM;
  if (!("radiusM" in shape)) return [Infinity, Infinity, Infinity];
  return [shape.radiusM, shape.radiusM, "halfLengthM" in shape ? shape.halfLengthM : shape.radiusM];
}

/** Whether the arm and its load are fit to travel. */
export class StowCheck {
  /** Weighed before the base drives. On the way, the arm's pose and the reading of the grip stand for it. */
  private loadProblem: string | null = null;
  private movedAtMs = 0;

  constructor(
    private readonly context: OwnerContext,
    private readonly base: BaseSettings,
    private readonly evidence: Evidence,
  ) {}

  /** Null when they are. A driving base shakes the arm, so then the pose's tolerance alone bounds its motion. */
  problemIn(state: StatePacket, holds: boolean, driving: boolean): string | null {
    const { joints, isGripper } = this.context.cell.limits;
    const { stow } = this.base;
    if (!state.still || !state.baseStill) this.movedAtMs = state.t;
    if (!intendedOf(this.context).atRest) return "the arm still has motion in flight";
    const offBy = (joint: number): number => Math.abs(state.q[joint] - stow.joints[joint]);
    const astray = joints.findIndex((_, joint) => !isGripper[joint] && !(offBy(joint) <= stow.toleranceRad));
    if (astray >= 0) return `${joints[astray]} is ${brief(offBy(astray))} from its stow position`;
    if (!driving && !state.still) return "the arm is not at rest";
    if (!holds) return null;
    if (!driving) this.loadProblem = this.weighLoad(state);
    return this.loadProblem;
  }

  private weighLoad(state: StatePacket): string | null {
    const { part = "" } = this.context.skill;
    const settings = this.context.cell.world.parts[part];
    const { minM, maxM } = this.base.stow.payload;
    const { position, quaternion } = this.poseInBase(part, state);
    const half = halfSizeOf(shapeOf(settings));
    const edges = AXES.map((axis) => rotateVector(quaternion, axis));
    const overhangs = position.map((centre, axis) => {
      const reach = edges.reduce((sum, edge, side) => sum + half[side] * Math.abs(edge[axis]), 0);
      return Math.max(minM[axis] - (centre - reach), centre + reach - maxM[axis]);
    });
    const overM = Math.max(...overhangs);
    return overM <= 0 ? null : `${part} sticks out of the payload's envelope by ${brief(overM)} m`;
  }

  /** A sighting is a little old, so it counts only if nothing has moved since. */
  private poseInBase(part: string, { q, t }: StatePacket): Pose {
    const seen = this.evidence.sightings.pose(part, t, this.movedAtMs);
    const grasp = poseOf(this.context.cell.world.parts[part].grasp);
    const inArm = seen ?? composePoses(this.evidence.toolPose(q), invertPose(grasp));
    return composePoses(poseOf(this.base.armAt), inArm);
  }
}
