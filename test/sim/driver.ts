import type { Cell } from "../../actors/cell/cell.ts";
import { poseOf } from "../../actors/cell/resolve-world.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import type { Pose, Vec3 } from "../../actors/geometry/model.ts";
import { composePoses, poseError, shifted } from "../../actors/geometry/pose.ts";
import { TwistSolver } from "../../actors/geometry/twist.ts";
import type { RobotReading } from "../../actors/ports.ts";
import type { Simulator } from "../../src/sim/simulate.ts";

/** Moves a simulated arm by position alone, with no guard. */
export class Driver {
  q: readonly number[];
  nowMs = 0;
  peg: Pose | null = null;
  onReading: (reading: RobotReading) => void = () => {};

  constructor(
    readonly cell: Cell,
    readonly sim: Simulator,
  ) {
    this.q = cell.robot.home;
  }

  get mouth(): Pose {
    return poseOf(this.cell.world.frames.mouth);
  }

  read(): RobotReading {
    const reading = this.sim.read(this.nowMs);
    this.peg = reading.sightings?.[0].pose ?? this.peg;
    return reading;
  }

  write(q: readonly number[]): void {
    this.q = q;
    this.sim.write(q);
    this.nowMs += 1000 / this.cell.robot.rateHz;
  }

  moveJoints(to: readonly number[], durationMs: number): void {
    const [from, startMs] = [this.q, this.nowMs];
    while (this.nowMs < startMs + durationMs) {
      const share = (1 - Math.cos((Math.PI * (this.nowMs - startMs)) / durationMs)) / 2;
      this.onReading(this.read());
      this.write(from.map((start, joint) => start + share * (to[joint] - start)));
    }
  }

  wait(durationMs: number): void {
    this.moveJoints(this.q, durationMs);
  }

  moveTool(to: Pose, durationMs: number): void {
    const q = [...this.q];
    const kinematics = new Kinematics(this.cell.model);
    const solver = new TwistSolver(q.length);
    const [jacobian, error, step] = [6 * q.length, 6, q.length].map((size) => new Float64Array(size));
    for (let round = 0; round < 40; round++) {
      kinematics.update(q);
      kinematics.jacobian(jacobian);
      poseError(kinematics.toolPose(), to, error);
      solver.solve(jacobian, error, step);
      for (const joint of q.keys()) q[joint] += step[joint] / 2;
    }
    this.moveJoints(q, durationMs);
  }

  grip(state: "open" | "closed"): void {
    this.moveJoints(this.q.with(6, this.cell.robot.joints.grip.gripper?.[state] ?? Number.NaN), 200);
    this.wait(50);
  }

  /** Returns the tool's pose. */
  grasp(): Pose {
    this.wait(10);
    if (!this.peg) throw new Error("The peg was not seen.");
    const pose = composePoses(this.peg, poseOf(this.cell.world.parts.peg.grasp));
    this.moveTool(shifted(pose, [0, 0, 0.04]), 400);
    this.moveTool(pose, 250);
    this.grip("closed");
    return pose;
  }

  /** Grasps the peg, and leaves its tip 4 mm above the nominal hole, or `missM` from there. */
  fetchPeg(missM: Vec3 = [0, 0, 0]): void {
    const mouth = shifted(this.mouth, missM);
    this.moveTool(shifted(this.grasp(), [0, 0, 0.15]), 400);
    this.moveTool(shifted(mouth, [0, 0, 0.11]), 600);
    this.moveTool(shifted(mouth, [0, 0, 0.004]), 400);
    this.wait(150);
  }
}
