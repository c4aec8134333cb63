import type { Truth } from "../../machines/signals.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { poseOf } from "../cell/resolve-world.ts";
import type { Goal } from "../cell/skill.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { Pose } from "../geometry/model.ts";
import { composePoses, invertPose, poseError, shifted } from "../geometry/pose.ts";
import { detached, distanceBetween } from "../numbers.ts";
import { intendedOf, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { Sightings } from "../sightings.ts";
import type { Extension } from "./guards.ts";

/** A hole's place is known less well than its depth. */
const SIDEWAYS_TOLERANCE = 3;

/** Answers the guards that cards name. What nobody has attested is unknown. */
export class Evidence {
  readonly sightings: Sightings;
  readonly attested = new Map<string, Truth>();
  private readonly kinematics: Kinematics;
  private readonly error = new Float64Array(6);
  private readonly target: Pose | null;
  private card: Card | null = null;
  private goal: Pose | null = null;
  private enteredAtMs = 0;

  constructor(
    private readonly context: OwnerContext,
    private readonly guards: NonNullable<Extension["guards"]>,
    private readonly onGuardError: (guard: string, error: unknown) => void,
  ) {
    this.sightings = new Sightings(context.cell.world.parts, context.bus);
    this.kinematics = new Kinematics(context.cell.model);
    this.target = this.poseOfGoal(context.skill.target);
  }

  enter(card: Card | null): void {
    this.card = card;
    this.goal = this.poseOfGoal(card?.goal);
    this.enteredAtMs = this.context.bus.nowMs;
  }

  toolPose(q: ArrayLike<number>): Pose {
    this.kinematics.update(q);
    return this.kinematics.toolPose();
  }

  truthOf(fact: string, state: StatePacket): Truth {
    switch (fact) {
      case "atRest":
        return state.still && intendedOf(this.context).atRest;
      case "poseInTolerance":
        return this.poseInTolerance(state);
      case "partSeen":
        return this.partPose(state.t) ? true : "unknown";
      case "partAtTarget":
        return this.partAtTarget(state.t);
      default:
        return Object.hasOwn(this.guards, fact)
          ? this.askHost(fact, state)
          : (this.attested.get(fact) ?? "unknown");
    }
  }

  private poseOfGoal(goal: Goal | undefined): Pose | null {
    return goal ? shifted(poseOf(this.context.cell.world.frames[goal.frame]), goal.offsetM) : null;
  }

  private partPose(nowMs: number, sinceMs?: number): Pose | undefined {
    const { part } = this.context.skill;
    return part === undefined ? undefined : this.sightings.pose(part, nowMs, sinceMs);
  }

  private poseInTolerance(state: StatePacket): Truth {
    const bounds = this.card?.goal;
    if (!bounds || !this.goal) return "unknown";
    const goal = this.context.bus.placement.toArm(this.goal);
    if (distanceBetween(state.tool, goal.position) > bounds.toleranceM) return false;
    poseError(this.toolPose(state.q), goal, this.error);
    return Math.hypot(this.error[3], this.error[4], this.error[5]) <= bounds.toleranceRad;
  }

  private partAtTarget(nowMs: number): Truth {
    const pose = this.partPose(nowMs, this.enteredAtMs);
    const bounds = this.context.skill.target;
    if (!pose || !bounds || !this.target) return "unknown";
    const [x, y, z] = composePoses(invertPose(this.context.bus.placement.toArm(this.target)), pose).position;
    const { toleranceM, sidewaysM = SIDEWAYS_TOLERANCE * toleranceM } = bounds;
    return Math.abs(z) <= toleranceM && Math.hypot(x, y) <= sidewaysM;
  }

  private askHost(guard: string, state: StatePacket): Truth {
    try {
      const view = {
        nowMs: state.t,
        state,
        card: this.card?.name ?? null,
        parts: this.sightings.all(state.t),
      };
      const answer: unknown = this.guards[guard](detached(view));
      // Left alone, its rejection would end the host's process.
      if (answer instanceof Promise) {
        answer.catch(() => undefined);
        throw new Error("it returned a promise, and a guard must answer at once");
      }
      // A promise or a number is truthy, and is still no evidence.
      return typeof answer === "boolean" ? answer : "unknown";
    } catch (error) {
      this.onGuardError(guard, error);
      return "unknown";
    }
  }
}
