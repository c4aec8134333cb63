import type { Finding } from "../../machines/reasons.ts";
import { poseOf } from "../cell/resolve-world.ts";
import type { Move } from "../cell/skill.ts";
import { Clearance } from "../geometry/clearance.ts";
import type { Pose } from "../geometry/model.ts";
import { Planner } from "../geometry/planner.ts";
import { composePoses } from "../geometry/pose.ts";
import { type Route, routeThrough } from "../motion/route.ts";
import { copyOf } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import { Random } from "../random.ts";
import type { Work } from "../work.ts";
import { type Evidence, shifted } from "./evidence.ts";

const STRAIGHT_STEP_M = 0.004;

/** `grippersAt` is a pose, of which only the grippers' positions are taken. */
export type PlannedMove = Move & { readonly grippersAt?: readonly number[] };

/** Turns a card's move into a collision-free route from where the arm rests. */
export class MovePlanner {
  readonly clearance: Clearance;
  private readonly planner: Planner;
  private readonly random: Random;

  constructor(
    private readonly context: OwnerContext,
    private readonly evidence: Evidence,
  ) {
    const { cell, skill, limits, seed } = context;
    this.clearance = new Clearance(cell.model, skill.world, limits, { rest: cell.robot.rest });
    this.planner = new Planner(cell.model, cell.limits, this.clearance);
    this.random = new Random(seed, "planner");
  }

  *plan(move: PlannedMove, offer: Pose | undefined): Work<Route | Finding> {
    const { cell, sent } = this.context;
    const from = copyOf(sent.position);
    if (move.gripper || move.grippersAt)
      return routeThrough([from, this.withGrippers(from, move)], cell.limits, move.speed);
    const goal = this.goalOf(move, from, offer);
    if (!goal)
      return { code: "UNREACHABLE", subject: move.to, message: `There is no fresh pose for "${move.to}".` };
    const plan =
      move.straight && "position" in goal
        ? yield* this.planner.straightTo(from, goal, STRAIGHT_STEP_M)
        : yield* this.planner.planTo(from, goal, this.random);
    return "code" in plan ? plan : routeThrough(plan.corners, cell.limits, move.speed);
  }

  private withGrippers(
    from: readonly number[],
    { gripper: end = "open", grippersAt }: PlannedMove,
  ): number[] {
    const { robot, limits } = this.context.cell;
    return limits.joints.map((name, joint) => {
      const { gripper } = robot.joints[name];
      return gripper ? (grippersAt?.[joint] ?? gripper[end]) : from[joint];
    });
  }

  private goalOf(
    move: Move,
    from: readonly number[],
    offer: Pose | undefined,
  ): Pose | readonly number[] | undefined {
    const { to = "", joints, offsetM } = move;
    if (joints) return joints;
    if (to === "home" || to === "rest") return this.context.cell.robot[to];
    const pose = to === "offer" ? offer : to === "tool" ? this.evidence.toolPose(from) : this.placeOf(to);
    return pose && shifted(pose, offsetM);
  }

  private placeOf(name: string): Pose | undefined {
    const { frames, parts } = this.context.cell.world;
    if (Object.hasOwn(frames, name)) return poseOf(frames[name]);
    const seen = this.evidence.sightings.pose(name, this.context.bus.nowMs);
    return seen && composePoses(seen, poseOf(parts[name].grasp));
  }
}
