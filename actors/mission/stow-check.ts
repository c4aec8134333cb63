import { jointOutOfStow } from "../base/stow.ts";
import type { BaseSettings } from "../cell/base.ts";
import { poseOf, shapeOf } from "../cell/resolve-world.ts";
import type { Pose, Shape, Vec3 } from "../geometry/model.ts";
import type { Placement } from "../geometry/placement.ts";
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
  /** While the base drives, it stands until the load is seen again. */
  private loadProblem: string | null = null;
  /** Where the base was in this drive, as far back as a sighting counts. */
  private trail: { readonly t: number; readonly placement: Placement }[] = [];
  private movedAtMs = 0;

  constructor(
    private readonly context: OwnerContext,
    private readonly base: BaseSettings,
    private readonly evidence: Evidence,
  ) {}

  /** Null when they are. A driving base shakes the arm, so then the pose's tolerance alone bounds its motion. */
  problemIn(state: StatePacket, holds: boolean, driving: boolean): string | null {
    const { cell } = this.context;
    if (!driving) this.trail = [];
    if (!state.still || !state.baseStill) this.movedAtMs = state.t;
    if (!intendedOf(this.context).atRest) return "the arm still has motion in flight";
    const astray = jointOutOfStow(cell, state.q);
    if (astray >= 0) {
      const offBy = Math.abs(state.q[astray] - this.base.stow.joints[astray]);
      return `${cell.limits.joints[astray]} is ${brief(offBy)} from its stow position`;
    }
    if (!driving && !state.still) return "the arm is not at rest";
    if (!holds) return null;
    const { part = "" } = this.context.skill;
    const inArm = driving ? this.poseOnTheWay(part, state.t) : this.poseAtRest(part, state);
    if (inArm) this.loadProblem = this.weighLoad(part, inArm);
    return this.loadProblem;
  }

  private weighLoad(part: string, inArm: Pose): string | null {
    const settings = this.context.cell.world.parts[part];
    const { minM, maxM } = this.base.stow.payload;
    const { position, quaternion } = composePoses(poseOf(this.base.armAt), inArm);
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
  private poseAtRest(part: string, { q, t }: StatePacket): Pose {
    const seen = this.evidence.sightings.pose(part, t, this.movedAtMs);
    const grasp = poseOf(this.context.cell.world.parts[part].grasp);
    return seen ?? composePoses(this.evidence.toolPose(q), invertPose(grasp));
  }

  /** A sighting is in the map, so it is placed by where the base was when it was made. */
  private poseOnTheWay(part: string, nowMs: number): Pose | undefined {
    const { trail, context } = this;
    trail.push({ t: nowMs, placement: context.bus.placement });
    while (nowMs - trail[0].t > context.cell.world.parts[part].maxAgeMs) trail.shift();
    const seen = this.evidence.sightings.newest(part);
    if (!seen?.pose || seen.atMs < trail[0].t) return undefined;
    return trail.find(({ t }) => t >= seen.atMs)?.placement.toArm(seen.pose);
  }
}
