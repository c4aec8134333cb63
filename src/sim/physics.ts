import type { MainModule, MjData, MjModel } from "@mujoco/mujoco";
import { namesOf, requireName } from "../model/fields.ts";

/** Reading MuJoCo's warnings costs about as much as a step. */
const TICKS_PER_WARNING_CHECK = 200;

/** The arrays that are read on every tick. Getting one from MuJoCo costs microseconds. */
interface Views {
  readonly qpos: Float64Array;
  readonly qvel: Float64Array;
  readonly ctrl: Float64Array;
  readonly appliedForce: Float64Array;
  readonly biasForce: Float64Array;
  readonly sensors: Float64Array;
  readonly sitePositions: Float64Array;
  readonly siteRotations: Float64Array;
  readonly bodyPositions: Float64Array;
  readonly bodyRotations: Float64Array;
}

function viewsOf(data: MjData): Views {
  return {
    qpos: data.qpos,
    qvel: data.qvel,
    ctrl: data.ctrl,
    appliedForce: data.qfrc_applied,
    biasForce: data.qfrc_bias,
    sensors: data.sensordata,
    sitePositions: data.site_xpos,
    siteRotations: data.site_xmat,
    bodyPositions: data.xpos,
    bodyRotations: data.xmat,
  };
}

/** One simulated world. It owns `model`. */
export class Physics {
  readonly data: MjData;
  /** The time spent inside `mj_step`, if that is being timed. */
  stepMs = 0;
  /** For what must act at the pace of the physics, whatever the control rate. */
  readonly beforeStep: (() => void)[] = [];
  private cached: Views;
  private stepsPerTick = 1;
  private ticks = 0;
  private closed = false;

  constructor(
    readonly mujoco: MainModule,
    readonly model: MjModel,
    readonly periodS: number,
    private readonly timed: boolean,
  ) {
    this.limitStep(model.opt.timestep);
    this.data = new mujoco.MjData(model);
    this.cached = viewsOf(this.data);
  }

  get stepS(): number {
    return this.periodS / this.stepsPerTick;
  }

  /** A whole number of steps must fill a tick, and none may be longer than this. */
  limitStep(longestS: number): void {
    this.stepsPerTick = Math.max(this.stepsPerTick, Math.ceil(this.periodS / longestS - 1e-9));
    this.model.opt.timestep = this.stepS;
  }

  /** Do not keep these: any simulator that grows the shared heap detaches them. */
  get views(): Views {
    if (this.closed) throw new Error("The simulator is closed.");
    if (this.cached.qpos.length === 0) this.cached = viewsOf(this.data);
    return this.cached;
  }

  idOf(kind: "body" | "joint" | "site", name: string): number {
    const names = namesOf(this.mujoco, this.model, kind);
    requireName(name, names, kind);
    return names.indexOf(name);
  }

  /** Brings all that follows from the positions up to date. */
  forward(): void {
    this.mujoco.mj_forward(this.model, this.data);
  }

  tick(): void {
    const startMs = this.timed ? performance.now() : 0;
    for (let step = 0; step < this.stepsPerTick; step++) {
      for (let hook = 0; hook < this.beforeStep.length; hook++) this.beforeStep[hook]();
      this.mujoco.mj_step(this.model, this.data);
    }
    if (this.timed) this.stepMs += performance.now() - startMs;
    this.ticks++;
    // A value that is not finite makes MuJoCo start again without a word, which shows in its clock.
    const restarted = this.data.time < (this.ticks - 0.5) * this.periodS;
    if (restarted || this.ticks % TICKS_PER_WARNING_CHECK === 0) this.throwOnWarning();
  }

  private throwOnWarning(): void {
    const warnings = this.data.warning;
    for (let kind = 0; kind < warnings.size(); kind++) {
      const warning = warnings.get(kind);
      const text = warning?.number ? this.mujoco.mju_warningText(kind, warning.lastinfo) : null;
      warning?.delete();
      if (text) throw new Error(`The simulation failed. ${text}`);
    }
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.data.delete();
    this.model.delete();
  }
}
