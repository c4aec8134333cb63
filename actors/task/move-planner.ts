import type { Finding } from "../../machines/reasons.ts";
import { poseOf } from "../cell/resolve-world.ts";
import type { Move } from "../cell/skill.ts";
import type { Clearance } from "../geometry/clearance.ts";
import type { Pose } from "../geometry/model.ts";
import { Planner } from "../geometry/planner.ts";
import { composePoses, shifted } from "../geometry/pose.ts";
import { type Route, routeThrough } from "../motion/route.ts";
import { copyOf } from "../numbers.ts";
import { clearanceOf, intendedOf, type OwnerContext } from "../owner.ts";
import { Random } from "../random.ts";
import type { Work } from "../work.ts";
import type { Evidence } from "./evidence.ts";

const STRAIGHT_STEP_M = 0.004;

export type PlannedMove = Move & {
  /** A pose, of which only the grippers' positions are taken. */
  readonly grippersAt?: readonly number[];
  /** An arm that was found folded goes back there, and not to `joints`. */
  readonly prefersFoundRest?: boolean;
};

/** Turns a card's move into a collision-free route from where the arm rests. */
export class MovePlanner {
  readonly clearance: Clearance;
  private planner: Planner | null = null;
  private readonly random: Random;

  constructor(
    private readonly context: OwnerContext,
    private readonly evidence: Evidence,
  ) {
    this.clearance = clearanceOf(context);
    this.random = new Random(context.seed, "planner");
  }

  *plan(move: PlannedMove, offer: Pose | undefined): Work<Route | Finding> {
    const { cell, limits } = this.context;
    const from = copyOf(intendedOf(this.context).position);
    if (move.gripper || move.grippersAt)
      return routeThrough([from, this.withGrippers(from, move)], cell.limits, move.speed);
    const goal = this.goalOf(move, from, offer);
    if (!goal)
      return { code: "UNREACHABLE", subject: move.to, message: `There is no fresh pose for "${move.to}".` };
    // The ranges are settled only once the arm has been seen.
    const ranges = { lower: [...limits.lower], upper: [...limits.upper] };
    this.planner ??= new Planner(cell.model, { ...cell.limits, ...ranges }, this.clearance);
    const plan =
      move.straight && "position" in goal
        ? yield* this.planner.straightTo(from, goal, STRAIGHT_STEP_M)
        : yield* this.planner.planTo(from, goal, this.random);
    return "code" in plan ? plan : routeThrough(plan.corners, cell.limits, move.speed);
  }

  private withGrippers(
    from: readonly number[],
    { gripper: end = "open", grippersAt, prefersFoundRest }: PlannedMove,
  ): number[] {
    const { robot, limits } = this.context.cell;
    const pose = (prefersFoundRest && this.context.limits.foundRest) || grippersAt;
    return limits.joints.map((name, joint) => {
      const { gripper } = robot.joints[name];
      if (!gripper) return from[joint];
      return Math.max(limits.lower[joint], Math.min(limits.upper[joint], pose?.[joint] ?? gripper[end]));
    });
  }

  private goalOf(
    move: PlannedMove,
    from: readonly number[],
    offer: Pose | undefined,
  ): Pose | readonly number[] | undefined {
    const { to = "", joints, offsetM } = move;
    if (joints) return (move.prefersFoundRest && this.context.limits.foundRest) || joints;
    if (to === "home" || to === "rest") return this.context.cell.robot[to];
    if (to === "tool") return shifted(this.evidence.toolPose(from), offsetM);
    if (to === "offer") return offer && shifted(offer, offsetM);
    const place = this.placeOf(to);
    return place && shifted(place, this.context.bus.placement.directionToArm(offsetM));
  }

  private placeOf(name: string): Pose | undefined {
    const { frames, parts } = this.context.cell.world;
    if (Object.hasOwn(frames, name)) return this.context.bus.placement.toArm(poseOf(frames[name]));
    const seen = this.evidence.sightings.pose(name, this.context.bus.nowMs);
    return seen && composePoses(seen, poseOf(parts[name].grasp));
  }
}
