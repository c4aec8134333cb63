import type { Cell } from "../../actors/cell/cell.ts";
import type { Robot, RobotReading } from "../../actors/ports.ts";
import { Random } from "../../actors/random.ts";
import { loadMujoco } from "../model/mujoco.ts";
import { Hole, type Truth } from "./hole.ts";
import { Parts } from "./parts.ts";
import { Physics } from "./physics.ts";
import { Push } from "./push.ts";
import { compileScene } from "./scene.ts";
import { Servos } from "./servos.ts";
import { WrenchSensor } from "./wrench-sensor.ts";

export interface SimulateOptions {
  readonly seed?: number;
  /** Time the `mj_step` calls, for `bareStepMs`. */
  readonly timeSteps?: boolean;
}

/** A cell's robot and surroundings in MuJoCo. Time passes only in `write`, by one control period. */
export class Simulator implements Robot {
  readonly simulated = true;
  private readonly servos: Servos;
  private readonly parts: Parts;
  private readonly hole: Hole | null;
  private readonly sensor: WrenchSensor | null;
  private readonly reading: { -readonly [Key in keyof RobotReading]: RobotReading[Key] };
  private readonly q: Float64Array;
  private pushing: Push | null = null;

  constructor(
    private readonly physics: Physics,
    cell: Cell,
    seed: number,
  ) {
    const { robot, simulation } = cell;
    this.servos = new Servos(physics, cell.limits.joints);
    this.servos.restAt(robot.home);
    this.parts = new Parts(physics, cell, seed);
    this.hole = simulation.hole
      ? new Hole(physics, simulation.hole, simulation.holeErrorM, new Random(seed, "hole"))
      : null;
    physics.forward();
    this.sensor = robot.hasWrench ? new WrenchSensor(physics, robot.tool, new Random(seed, "wrench")) : null;
    this.q = new Float64Array(robot.home.length);
    this.reading = { q: this.q, atMs: 0, wrench: this.sensor?.measured, trueWrench: this.sensor?.truth };
  }

  /** The next call overwrites the reading. */
  read(nowMs: number): RobotReading {
    const { reading, sensor } = this;
    this.servos.measure(this.q);
    reading.atMs = nowMs;
    if (sensor) reading.wrenchAtMs = nowMs - sensor.delayMs;
    reading.sightings = this.parts.look(nowMs);
    return reading;
  }

  write(position: readonly number[]): void {
    this.servos.command(position);
    if (this.pushing?.apply(position[0]) === false) this.pushing = null;
    this.physics.tick();
    this.sensor?.sample();
    this.hole?.watch();
  }

  /** What really became of the part. Null for a cell with no hole. */
  truth(): Truth | null {
    return this.hole?.truth() ?? null;
  }

  /** A fault: something drags the first joint 0.4 rad off its command for about a second. */
  push(): void {
    this.pushing = new Push(this.physics, this.servos.joints[0]);
  }

  /** A fault: no part can be moved from where it now is. */
  stick(): void {
    this.parts.stick();
  }

  /** The time spent inside `mj_step` so far. Zero without `timeSteps`. */
  bareStepMs(): number {
    return this.physics.stepMs;
  }

  close(): void {
    this.physics.close();
  }
}

/** A simulated robot for `cell`, at rest at its home. */
export async function simulate(cell: Cell, options: SimulateOptions = {}): Promise<Simulator> {
  const mujoco = await loadMujoco();
  const model = await compileScene(mujoco, cell);
  const physics = new Physics(mujoco, model, 1 / cell.robot.rateHz, options.timeSteps ?? false);
  try {
    return new Simulator(physics, cell, options.seed ?? 0);
  } catch (error) {
    physics.close();
    throw error;
  }
}
