import { stoppedAt } from "../../actors/executor/stopped.ts";
import type { InputOf } from "../../actors/inputs.ts";
import { brakeStep } from "../../actors/motion/brake.ts";
import type { StepLimits } from "../../actors/motion/limits.ts";
import { MotionState } from "../../actors/motion/state.ts";
import type { State } from "./messages.ts";

/** Works out where an executor's commands have got to, from its two counts. */
export class Playback {
  private readonly played: MotionState;
  /** An executor's next state tells the fate of a command, so only one is ever open. */
  private readonly open: MotionState;
  private readonly row: Float64Array;
  private openCycle: number | null = null;
  private taken = -1;
  private steps = 0;
  private isKnown = false;

  constructor(private readonly limits: StepLimits) {
    this.played = new MotionState(limits.count);
    this.open = new MotionState(limits.count);
    this.row = new Float64Array(limits.count);
  }

  /** The executor holds this from an earlier runtime. */
  startAt(position: readonly number[]): InputOf<"executor.stopped"> {
    this.played.restAt(position);
    this.isKnown = true;
    return this.stopped();
  }

  noteSent(cycle: number, motion: MotionState): void {
    this.openCycle = cycle;
    this.open.copyFrom(motion);
  }

  /** Null while the executor is where `gate` is. */
  follow({ taken, stopSteps, report }: State, gate: MotionState): InputOf<"executor.stopped"> | null {
    const { played, row } = this;
    const standsStill = taken === this.taken && stopSteps === this.steps;
    if (standsStill && report.fault?.code === "CONTROLLER_REJECTED") played.restAt(played.position);
    if (taken === this.openCycle && taken !== this.taken) {
      played.copyFrom(this.open);
      this.taken = taken;
      this.steps = 0;
      this.isKnown = true;
    }
    for (; this.steps < stopSteps && !played.atRest; this.steps++) {
      brakeStep(played, this.limits, row);
      played.push(row);
    }
    this.steps = stopSteps;
    return this.isKnown && !this.isAt(gate) ? this.stopped() : null;
  }

  private isAt({ position, velocity, acceleration }: MotionState): boolean {
    const { played } = this;
    for (let joint = 0; joint < position.length; joint++) {
      if (position[joint] !== played.position[joint] || velocity[joint] !== played.velocity[joint])
        return false;
      if (acceleration[joint] !== played.acceleration[joint]) return false;
    }
    return true;
  }

  private stopped(): InputOf<"executor.stopped"> {
    return stoppedAt(this.played, this.taken, this.steps);
  }
}
