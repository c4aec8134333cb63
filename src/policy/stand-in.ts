import type { Cell } from "../../actors/cell/cell.ts";
import { type Card, resolveSkill, type Skill } from "../../actors/cell/resolve-skill.ts";
import { poseOf } from "../../actors/cell/resolve-world.ts";
import type { Goal } from "../../actors/cell/skill.ts";
import { encodeActions, type Waypoint } from "../../actors/contract/encode.ts";
import { type Layout, layoutOf } from "../../actors/contract/layout.ts";
import { Placement } from "../../actors/geometry/placement.ts";
import {
  composePoses,
  IDENTITY_POSE,
  multiplyQuaternions,
  poseError,
  quaternionFromRotationVector,
  quaternionFromRpy,
  shifted,
} from "../../actors/geometry/pose.ts";
import { Random } from "../../actors/random.ts";
import type { Observation, Policy, Reply } from "./policy.ts";
import { ease, type JointPath, swayAboutHome } from "./scripted-path.ts";

export interface StandInOptions {
  readonly seed?: number;
  /** What to follow, but on a Cartesian card with a goal. By default a sway about the home pose. */
  readonly path?: JointPath;
}

const OFFER_NOISE_M = 0.0002;
const STEP_NOISE_M = 0.00001;
/** An arm that was moved further than this off the path is led back to it, not asked to jump. */
const STRAYED_RAD = 0.15;
const LEAD_BACK_S = 1;
const SEARCH_STEP_S = 0.002;
/** The search runs this far past the schedule, or every small shortfall would add up for good. */
const MAY_LEAD_S = 0.02;
/** In rad² per s²: just enough to tell the two sides of a reversal apart. */
const PULL_TO_SCHEDULE = 0.02;

/** A script with seeded noise and latency, in the place of a learned policy. It sees only what one would. */
class StandIn implements Policy {
  readonly simulated = true;
  readonly label = "scripted stand-in";
  private readonly random: Random;
  private readonly skills = new Map<string, Skill>();
  private path: JointPath | undefined;
  private last: { readonly t: number; readonly progressS: number } | null = null;

  constructor(
    private readonly cell: Cell,
    options: StandInOptions,
  ) {
    this.random = new Random(options.seed ?? 0, "stand-in");
    this.path = options.path;
    for (const name of Object.keys(cell.skills)) this.skills.set(name, resolveSkill(cell, name));
  }

  async connect(): Promise<{ checkpoint: string; configHash: string }> {
    return { checkpoint: "stand-in", configHash: "scripted" };
  }

  reset(): void {
    this.last = null;
  }

  readonly infer = (observation: Observation): Reply => {
    const skill = this.skills.get(observation.skill);
    if (!skill) throw new Error(`the stand-in's cell has no skill "${observation.skill}"`);
    const card = skill.card(observation.card);
    const latencyMs = this.random.uniform(...this.cell.policy.standIn.latencyMs);
    if (observation.wants === "poses") return { actions: this.grasps(observation, skill), latencyMs };
    const layout = layoutOf(this.cell, card.actions);
    const waypoints =
      card.goal && layout.poses.length > 0
        ? this.approach(observation, card, card.goal, layout)
        : this.follow(observation, card, latencyMs);
    return { actions: encodeActions(layout, observation.q, waypoints), latencyMs };
  };

  /** The part's own grasp, and the same a quarter turn round. None while it sees no part. */
  private grasps({ parts }: Observation, { part = "" }: Skill): number[][] {
    if (!parts[part]) return [];
    const grasp = composePoses(parts[part], poseOf(this.cell.world.parts[part].grasp));
    return [0, Math.PI / 2].map((yaw) => {
      const { position, quaternion } = composePoses(grasp, {
        ...IDENTITY_POSE,
        quaternion: quaternionFromRpy([0, 0, yaw]),
      });
      return [...position.map((along) => along + this.random.normal(OFFER_NOISE_M)), ...quaternion];
    });
  }

  /** The next stretch of the path from wherever along it the arm was measured. */
  private follow(observation: Observation, { actions }: Card, latencyMs: number): Waypoint[] {
    const { count, noise } = this.cell.policy.standIn;
    this.path ??= swayAboutHome(this.cell);
    const { path } = this;
    const progressS = this.locate(observation, path, latencyMs);
    const strayed = path(progressS).map((position, joint) => observation.q[joint] - position);
    const leadsBack = strayed.some((offset) => Math.abs(offset) > STRAYED_RAD);
    const targets = Array.from({ length: count }, (_, action) => {
      const aheadS = (action + 1) / actions.rateHz;
      const left = leadsBack ? 1 - ease(Math.min(1, aheadS / LEAD_BACK_S)) : 0;
      return path(progressS + aheadS).map((position, joint) =>
        this.cell.limits.isGripper[joint]
          ? position
          : position + left * strayed[joint] + this.random.normal(noise),
      );
    });
    return targets.map((q) => ({ q }));
  }

  private locate({ t, q }: Observation, path: JointPath, latencyMs: number): number {
    const { last } = this;
    const fromS = last?.progressS ?? 0;
    const scheduleS = fromS + (last ? (t - last.t) / 1000 : -MAY_LEAD_S);
    let [progressS, least] = [fromS, Infinity];
    for (let timeS = fromS; timeS <= Math.min(scheduleS + MAY_LEAD_S, fromS + 3); timeS += SEARCH_STEP_S) {
      const miss = path(timeS).reduce((sum, position, joint) => sum + (position - q[joint]) ** 2, 0);
      const cost = miss + PULL_TO_SCHEDULE * Math.min(0.1, Math.abs(scheduleS - timeS)) ** 2;
      if (cost <= least) [progressS, least] = [timeS, cost];
    }
    // The arm stands still until the first reply, and a schedule that ran meanwhile could skip a reversal.
    this.last = { t: last ? t : t + latencyMs, progressS };
    return progressS;
  }

  /** Eases the first tool towards the card's goal. */
  private approach(
    { q, basePose }: Observation,
    { actions, toolSpeedMps, holding }: Card,
    goal: Goal,
    layout: Layout,
  ): Waypoint[] {
    const [tool, ...others] = layout.poses.map((slot) => slot.tool.poseAt(q));
    const error = new Float64Array(6);
    const inMap = shifted(poseOf(this.cell.world.frames[goal.frame]), goal.offsetM);
    poseError(tool, Placement.of(this.cell, basePose).toArm(inMap), error);
    const stepM = 0.6 * Math.min(actions.maxStep, toolSpeedMps / actions.rateHz);
    const steps = Math.max(6, (1.5 * Math.hypot(error[0], error[1], error[2])) / stepM);
    // A gripper that holds a part is measured short of closed, and must go on squeezing.
    const held = Object.values(this.cell.robot.joints).map(({ gripper }, joint) =>
      gripper && holding ? gripper.closed : q[joint],
    );
    return Array.from({ length: this.cell.policy.standIn.count }, (_, action) => {
      const part = Math.min(1, (action + 1) / steps);
      const [x, y, z, ...turn] = Array.from(
        error,
        (along) => along * part ** 2 * (3 - 2 * part) + this.random.normal(STEP_NOISE_M),
      );
      const quaternion = multiplyQuaternions(quaternionFromRotationVector(turn), tool.quaternion);
      return { q: held, poses: [{ ...shifted(tool, [x, y, z]), quaternion }, ...others] };
    });
  }
}

export function standIn(cell: Cell, options: StandInOptions = {}): Policy {
  return new StandIn(cell, options);
}
