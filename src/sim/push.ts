import type { Physics } from "./physics.ts";

const DISTANCE_RAD = 0.4;
const RAMP_S = 0.25;
const DURATION_S = 1.25;
/** The hand is a critically damped spring of this natural frequency. */
const HAND_RADPS = 150;

/** A hand that drags one joint off its command, holds it there, and eases it back. */
export class Push {
  private readonly positionAddress: number;
  private readonly velocityAddress: number;
  private readonly inertia: number;
  private readonly direction: number;
  private elapsedS = 0;

  constructor(
    private readonly physics: Physics,
    joint: number,
  ) {
    const { model, views } = physics;
    this.positionAddress = model.jnt_qposadr[joint];
    this.velocityAddress = model.jnt_dofadr[joint];
    this.inertia = model.dof_M0[this.velocityAddress];
    // Outwards, since what stands in a cell is mostly in front of the arm.
    this.direction = views.qpos[this.positionAddress] < 0 ? -1 : 1;
  }

  /** Sets the force for one step. False once the hand has let go. */
  apply(commandRad: number): boolean {
    const { qpos, qvel, appliedForce } = this.physics.views;
    this.elapsedS += this.physics.stepS;
    const share = Math.min(1, this.elapsedS / RAMP_S, (DURATION_S - this.elapsedS) / RAMP_S);
    const errorRad = commandRad + this.direction * DISTANCE_RAD * share - qpos[this.positionAddress];
    // A spring that is set once a step is stable only if it is slow beside the step.
    const radps = Math.min(HAND_RADPS, 0.25 / this.physics.stepS);
    const torqueNm = this.inertia * radps * (radps * errorRad - 2 * qvel[this.velocityAddress]);
    appliedForce[this.velocityAddress] = share > 0 ? torqueNm : 0;
    return share > 0;
  }
}
