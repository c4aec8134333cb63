import { setTimeout as sleep } from "node:timers/promises";
import type { Cell } from "../../../actors/cell/cell.ts";
import type { CommandKind } from "../../../actors/cell/robot.ts";
import type { Drive } from "../../../actors/executor/drive.ts";
import { MotionState } from "../../../actors/motion/state.ts";
import type { BaseReading, BaseVelocity, Robot, RobotReading } from "../../../actors/ports.ts";
import { driveFor, writeTo } from "../../runtime/driver.ts";
import { demand } from "../case.ts";

/** A copy of a reading, and the time that `read` was given. */
export interface Sample extends RobotReading {
  readonly nowMs: number;
  readonly base: BaseReading | null;
}

/** Calls a driver as a runtime does, but with nothing between that would hide its mistakes. */
export class RobotBench {
  /** In real time, of each tick's calls. */
  readonly tookMs: number[] = [];
  /** What is written on each tick, to a simulated robot alone. */
  position: readonly number[] = [];
  baseVelocity: BaseVelocity = [0, 0, 0];
  mutated = false;
  private readonly drive: Drive | null;
  private readonly played: MotionState;
  private nowMs = 0;
  private readonly startedMs = performance.now();

  constructor(
    readonly cell: Cell,
    readonly robot: Robot,
    private readonly paced: boolean,
    public kind: CommandKind,
  ) {
    this.drive = driveFor(cell, kind);
    this.played = new MotionState(cell.limits.joints.length);
  }

  /** Waits in real time, since a driver may be connecting. The first state becomes the first command. */
  async first(): Promise<Sample> {
    const { startTimeoutS } = this.cell.robot;
    for (let sample = this.read(); ; sample = this.read()) {
      if (sample) {
        this.position = Array.from(sample.q ?? []);
        if (this.drive) this.played.restAt(this.position.slice(0, this.played.position.length));
        return sample;
      }
      demand(this.nowMs < 1000 * startTimeoutS, `\`read\` gave no state within ${startTimeoutS} s.`);
      await this.advance(true);
    }
  }

  async tick(): Promise<Sample> {
    await this.advance(this.paced);
    const calledMs = performance.now();
    const sample = this.read();
    if (sample?.q)
      this.drive?.observe({ valid: true, q: Array.from(sample.q), eventT: sample.atMs }, this.nowMs);
    if (this.robot.simulated === true) await this.write(calledMs);
    else this.tookMs.push(performance.now() - calledMs);
    demand(sample, "`read` gave null after it had given a state.");
    return sample;
  }

  async watch(forMs: number): Promise<Sample[]> {
    const samples: Sample[] = [];
    for (const endMs = this.nowMs + forMs; this.nowMs < endMs || samples.length < 3; )
      samples.push(await this.tick());
    return samples;
  }

  private async advance(inRealTime: boolean): Promise<void> {
    const periodMs = 1000 / this.cell.robot.rateHz;
    if (inRealTime) await sleep(periodMs);
    this.nowMs = inRealTime ? performance.now() - this.startedMs : this.nowMs + periodMs;
  }

  private read(): Sample | null {
    const base = this.robot.base?.read(this.nowMs) ?? null;
    const reading = this.robot.read(this.nowMs);
    demand(!(reading instanceof Promise), "`read` returned a promise. Return the newest state at once.");
    demand(reading !== undefined, "`read` returned nothing. Return null until there is a state.");
    if (reading === null) return null;
    const { q, atMs, wrench, wrenchAtMs, stop, sightings } = reading;
    return structuredClone({ q, atMs, wrench, wrenchAtMs, stop, sightings, base, nowMs: this.nowMs });
  }

  private async write(calledMs: number): Promise<void> {
    const given = [...this.position];
    this.played.push(given);
    const driven = this.drive?.next(this.played, { lease: "bench", torque: null, binding: null }) ?? null;
    this.robot.base?.write(this.baseVelocity, this.nowMs);
    const written = writeTo(this.robot, this.kind, driven, given, this.nowMs);
    this.tookMs.push(performance.now() - calledMs);
    await written;
    this.mutated ||= given.join() !== this.position.join();
  }
}
