import type { Cell } from "../../actors/cell/cell.ts";
import { Random } from "../../actors/random.ts";
import { isHinge, loadOn } from "./load.ts";
import type { Physics } from "./physics.ts";

/** A joint droops by the whole of its sag under this share of its worst load. */
const FULL_SAG_SHARE = 0.25;

/** What a cheap servo makes of its commands. Sag and calibration error are for the arm's hinges. */
export class CheapServos {
  /** How much more each joint reads than is true. */
  readonly misreading: readonly number[];
  private readonly sag: readonly number[];
  private readonly fullLoad: readonly number[];
  private readonly dofs: readonly number[];
  private readonly lagS: number;
  private readonly lagged: Float64Array;

  constructor(
    private readonly physics: Physics,
    joints: readonly number[],
    { simulation, limits, robot }: Cell,
    seed: number,
  ) {
    const { lagMs = 0, sag = 0, calibrationError = 0 } = simulation.servo ?? {};
    const random = new Random(seed, "calibration");
    const onArm = (amount: () => number): number[] =>
      joints.map((joint, index) => (isHinge(physics, joint) && !limits.isGripper[index] ? amount() : 0));
    this.misreading = onArm(() => (random.uniform() < 0.5 ? -calibrationError : calibrationError));
    this.sag = onArm(() => sag);
    this.fullLoad = joints.map((joint) => FULL_SAG_SHARE * loadOn(physics, joint).weight || Infinity);
    this.dofs = joints.map((joint) => physics.model.jnt_dofadr[joint]);
    this.lagS = lagMs / 1000;
    this.lagged = Float64Array.from(simulation.startAt ?? robot.home);
  }

  /** Moves one joint on by a physics step, and gives the true position that it now aims for. */
  aim(joint: number, command: number): number {
    const { lagged, physics } = this;
    lagged[joint] += (command - lagged[joint]) * (1 - Math.exp(-physics.stepS / this.lagS));
    const load = physics.views.biasForce[this.dofs[joint]] / this.fullLoad[joint];
    return lagged[joint] - this.misreading[joint] - this.sag[joint] * Math.max(-1, Math.min(1, load));
  }
}
