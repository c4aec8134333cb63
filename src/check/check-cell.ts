import type { Cell } from "../../actors/cell/cell.ts";
import { resolveSkill, type Skill } from "../../actors/cell/resolve-skill.ts";
import type { Frame } from "../cameras/frame.ts";
import { InputError } from "../errors.ts";
import { shapelessLinks } from "../init/anatomy.ts";
import { asPolicy, type Policy, type PolicyFunction } from "../policy/policy.ts";
import { checkKeys, checkOptions } from "../runtime/options.ts";
import { type Configured, configuredOf } from "./configured.ts";
import { checkMotion, type MotionReport } from "./motion/check-motion.ts";
import { checkPolicy, type PolicyReport } from "./policy/check-policy.ts";
import { type Remark, remarkOn } from "./remark.ts";
import { checkRobot, picturesAt, type RobotReport } from "./robot/check-robot.ts";

const DEFAULT_TRIALS = 10;
const MAX_TRIALS = 1000;

export interface CheckOptions {
  /** By default the cell's first. */
  readonly skill?: string;
  /** It is connected, asked and closed. */
  readonly policy?: Policy | PolicyFunction;
  /** A bridge's URL. It is only listened to. */
  readonly robot?: string;
  /** With a policy: one frame for each of the cell's cameras. By default the bridge's. */
  readonly frames?: Readonly<Record<string, Frame>>;
  /** The folder of a run, or of a LeRobot dataset. */
  readonly motion?: string;
  /** Inferences for each card, after a first that is timed apart. Default 10. */
  readonly trials?: number;
}

/** Plain data. */
export interface CheckResult {
  readonly version: 1;
  readonly cell: string;
  readonly cellHash: string;
  readonly skill: string;
  /** Whether no remark is a problem. */
  readonly passed: boolean;
  readonly remarks: readonly Remark[];
  readonly configured: Configured;
  readonly measured: {
    readonly policy: PolicyReport | null;
    readonly motion: MotionReport | null;
    readonly robot: RobotReport | null;
  };
}

function checkFrames(cell: Cell, { policy, robot, frames = {} }: CheckOptions): void {
  const cameras = Object.keys(cell.cameras);
  const unknown = Object.keys(frames).find((camera) => !cameras.includes(camera));
  if (unknown !== undefined)
    throw new InputError(
      `Cell "${cell.name}" has no camera "${unknown}". Add it under \`cameras\`, or name one that it has.`,
    );
  const missing = cameras.filter((camera) => !Object.hasOwn(frames, camera));
  if (!policy || robot !== undefined || missing.length === 0) return;
  const flags = missing.map((camera) => `--frame ${camera}=FILE`).join(" ");
  throw new InputError(
    `The policy needs a frame from camera ${missing.join(" and ")}, and Reins never makes one up. Give a picture that it took: ${flags}. Or take them from a bridge, with --robot URL.`,
  );
}

function checkTrials(cell: Cell, skill: Skill, { policy, trials = DEFAULT_TRIALS }: CheckOptions): void {
  if (!Number.isInteger(trials) || trials < 1 || trials > MAX_TRIALS)
    throw new InputError(`trials is ${trials}. Give a whole number from 1 to ${MAX_TRIALS}.`);
  if (policy && !skill.cards.some(({ usesPolicy }) => usesPolicy))
    throw new InputError(
      `No card of skill "${skill.name}" in cell "${cell.name}" asks a policy. Name another skill.`,
    );
}

function unguardedLinks({ model }: Cell): Remark[] {
  const links = shapelessLinks(model);
  if (links.length === 0) return [];
  const message = `The guard cannot keep these links clear, since they have no collision shape: ${links.join(", ")}.`;
  const advice = "Give each a collision shape in the robot's description, unless other links enclose it.";
  return [remarkOn({ code: "COLLISION", message }, { level: "warning", advice })];
}

/** Says what a cell will do, and whether a robot, a policy and recorded motion fit it. Nothing moves. */
export async function checkCell(cell: Cell, options: CheckOptions = {}): Promise<CheckResult> {
  const { robot: url, trials = DEFAULT_TRIALS } = options;
  checkKeys(options, ["skill", "policy", "robot", "frames", "motion", "trials"]);
  checkOptions({ cell, skill: options.skill, policy: options.policy ?? (() => []) }, []);
  const skill = resolveSkill(cell, options.skill);
  checkFrames(cell, options);
  checkTrials(cell, skill, options);
  const policy = options.policy && asPolicy(options.policy);
  try {
    const [robot, ofRobot] = url === undefined ? [null, []] : await checkRobot(url, cell);
    const frames = url === undefined ? (options.frames ?? {}) : await picturesAt(url, cell, options.frames);
    const [motion, ofMotion] =
      options.motion === undefined ? [null, []] : await checkMotion(options.motion, cell, skill);
    const pose = motion?.start ?? cell.robot.home;
    const [tried, ofPolicy] = policy
      ? await checkPolicy({ cell, skill, policy, pose, frames, trials })
      : [null, []];
    const remarks = [...ofRobot, ...ofPolicy, ...ofMotion, ...unguardedLinks(cell)];
    return {
      ...{ version: 1, cell: cell.name, cellHash: cell.hash, skill: skill.name },
      passed: remarks.every(({ level }) => level !== "problem"),
      remarks,
      configured: structuredClone(configuredOf(cell, skill)),
      measured: { policy: tried, motion, robot },
    };
  } finally {
    await policy?.close?.();
  }
}
