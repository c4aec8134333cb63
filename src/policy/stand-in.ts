import type { Cell } from "../../actors/cell/cell.ts";
import { type Card, resolveSkill, type Skill } from "../../actors/cell/resolve-skill.ts";
import { poseOf } from "../../actors/cell/resolve-world.ts";
import { composePoses, IDENTITY_POSE, poseError, quaternionFromRpy } from "../../actors/geometry/pose.ts";
import { Random } from "../../actors/random.ts";
import { shifted } from "../../actors/task/evidence.ts";
import type { Observation, Policy, Reply } from "./policy.ts";
import { ease, type JointPath, swayAboutHome } from "./scripted-path.ts";

export interface StandInOptions {
  readonly seed?: number;
  /** What to follow on joint cards. By default a sway about the home pose. */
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

  readonly infer = (observation: Observation): Reply => {
    const skill = this.skills.get(observation.skill);
    if (!skill) throw new Error(`the stand-in's cell has no skill "${observation.skill}"`);
    const card = skill.card(observation.card);
    const latencyMs = this.random.uniform(...this.cell.policy.standIn.latencyMs);
    if (observation.wants === "poses") return { actions: this.grasps(observation, skill), latencyMs };
    const targets =
      card.actions.space === "joint" ? this.follow(observation, card) : this.approach(observation, card);
    return { actions: targets, latencyMs };
  };

  /** The part's own grasp, and the same a quarter turn round. */
  private grasps({ parts }: Observation, { part = "" }: Skill): number[][] {
    if (!parts[part]) throw new Error("the stand-in sees no part to grasp");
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
  private follow(observation: Observation, { actions }: Card): number[][] {
    const { count, noise } = this.cell.policy.standIn;
    this.path ??= swayAboutHome(this.cell);
    const { path } = this;
    const progressS = this.locate(observation, path);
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
    return anchored(targets, observation.q, actions.anchor);
  }

  private locate({ t, q }: Observation, path: JointPath): number {
    const { last } = this;
    const fromS = last?.progressS ?? 0;
    const scheduleS = fromS + (last ? (t - last.t) / 1000 : -MAY_LEAD_S);
    let [progressS, least] = [fromS, Infinity];
    for (let timeS = fromS; timeS <= Math.min(scheduleS + MAY_LEAD_S, fromS + 3); timeS += SEARCH_STEP_S) {
      const miss = path(timeS).reduce((sum, position, joint) => sum + (position - q[joint]) ** 2, 0);
      const cost = miss + PULL_TO_SCHEDULE * Math.min(0.1, Math.abs(scheduleS - timeS)) ** 2;
      if (cost <= least) [progressS, least] = [timeS, cost];
    }
    this.last = { t, progressS };
    return progressS;
  }

  /** Eases the tool towards the card's goal. */
  private approach({ tool }: Observation, { actions, goal, toolSpeedMps }: Card): number[][] {
    const error = new Float64Array(6);
    if (goal) poseError(tool, shifted(poseOf(this.cell.world.frames[goal.frame]), goal.offsetM), error);
    const stepM = 0.6 * Math.min(actions.maxStep, toolSpeedMps / actions.rateHz);
    const steps = Math.max(6, (1.5 * Math.hypot(error[0], error[1], error[2])) / stepM);
    const offsets = Array.from({ length: this.cell.policy.standIn.count }, (_, action) => {
      const part = Math.min(1, (action + 1) / steps);
      return Array.from(
        error,
        (along) => along * part ** 2 * (3 - 2 * part) + this.random.normal(STEP_NOISE_M),
      );
    });
    if (actions.anchor !== "absolute") return anchored(offsets, [0, 0, 0, 0, 0, 0], actions.anchor);
    poseError(IDENTITY_POSE, tool, error);
    return offsets.map((offset) => Array.from(error, (along, axis) => along + (axis < 3 ? offset[axis] : 0)));
  }
}

function anchored(
  targets: number[][],
  observed: readonly number[],
  anchor: Card["actions"]["anchor"],
): number[][] {
  if (anchor === "absolute") return targets;
  return targets.map((target, action) => {
    const base = anchor === "previous" && action > 0 ? targets[action - 1] : observed;
    return target.map((value, index) => value - base[index]);
  });
}

export function standIn(cell: Cell, options: StandInOptions = {}): Policy {
  return new StandIn(cell, options);
}
