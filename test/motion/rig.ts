import { checkStep } from "../../actors/motion/check-step.ts";
import { type JointLimits, StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";

export interface ArmOptions {
  readonly count?: number;
  readonly range?: number;
  readonly velocity?: number;
  readonly acceleration?: number;
  readonly jerk?: number;
  /** Makes the last joint a gripper, with a range of 0 to 1. */
  readonly gripper?: boolean;
}

export function armLimits(options: ArmOptions = {}): JointLimits {
  const { count = 6, range = 3, velocity = 2, acceleration = 10, jerk = 500, gripper = false } = options;
  const isGripper = Array.from({ length: count }, (_, joint) => gripper && joint === count - 1);
  return {
    joints: isGripper.map((_, joint) => `joint${joint}`),
    lower: isGripper.map((is) => (is ? 0 : -range)),
    upper: isGripper.map((is) => (is ? 1 : range)),
    velocity: isGripper.map(() => velocity),
    acceleration: isGripper.map(() => acceleration),
    jerk: isGripper.map(() => jerk),
    isGripper,
  };
}

/** Takes commands as a strict robot would, and throws at one that the gate or the true limits refuse. */
export class StrictArm {
  readonly joints: JointLimits;
  readonly rateHz: number;
  readonly limits: StepLimits;
  readonly state: MotionState;
  readonly out: Float64Array;
  private readonly history: number[][];

  constructor(joints: JointLimits, rateHz: number, start: readonly number[] = joints.joints.map(() => 0)) {
    this.joints = joints;
    this.rateHz = rateHz;
    this.limits = new StepLimits(joints, rateHz);
    this.state = new MotionState(start.length);
    this.state.restAt(start);
    this.out = Float64Array.from(start);
    this.history = start.map((position) => [position, position, position]);
  }

  /** Sends `out`. */
  send(): void {
    const finding = checkStep(this.state, this.out, this.limits);
    if (finding) throw new Error(`The gate refused: ${finding.message}`);
    for (let joint = 0; joint < this.out.length; joint++) this.judge(joint, this.out[joint]);
    this.state.push(this.out);
  }

  private judge(joint: number, next: number): void {
    const { joints, rateHz } = this;
    const past = this.history[joint];
    const first = next - past[0];
    const second = first - (past[0] - past[1]);
    const third = second - (past[0] - past[1] - (past[1] - past[2]));
    const fits =
      Math.abs(first) * rateHz <= joints.velocity[joint] &&
      Math.abs(second) * rateHz * rateHz <= joints.acceleration[joint] &&
      Math.abs(third) * rateHz * rateHz * rateHz <= joints.jerk[joint] &&
      (next <= joints.upper[joint] || (past[0] > joints.upper[joint] && first <= 1e-9)) &&
      (next >= joints.lower[joint] || (past[0] < joints.lower[joint] && first >= -1e-9));
    if (!fits) throw new Error(`Joint ${joint} broke a limit going from ${past} to ${next}.`);
    past[2] = past[1];
    past[1] = past[0];
    past[0] = next;
  }
}
