import type { Cell } from "../../actors/cell/cell.ts";
import type { RobotReading } from "../../actors/ports.ts";
import { Random } from "../../actors/random.ts";
import { InputError } from "../errors.ts";
import { loadMujoco } from "../model/mujoco.ts";
import type { ModelSource } from "../model/source.ts";
import { Delivery } from "./delivery.ts";
import { Hole } from "./hole.ts";
import { Parts } from "./parts.ts";
import { Perception } from "./perception.ts";
import { Physics } from "./physics.ts";
import { Push } from "./push.ts";
import { compileScene } from "./scene.ts";
import { Servos } from "./servos.ts";
import type { Simulator, SurfaceTruth, Truth } from "./simulator.ts";
import { placeSurface, stiffenSurface } from "./surface.ts";
import { tugOn } from "./tug.ts";
import { Wheels } from "./wheels.ts";
import { WrenchSensor } from "./wrench-sensor.ts";

export interface SimulateOptions {
  readonly seed?: number;
  /** Time the `mj_step` calls, for `bareStepMs`. */
  readonly timeSteps?: boolean;
  /** The cell's model files, if they have been read already. */
  readonly scene?: ModelSource;
}

class MujocoSimulator implements Simulator {
  readonly simulated = true;
  readonly surface: SurfaceTruth | null;
  readonly base: Wheels | undefined;
  private readonly servos: Servos;
  private readonly parts: Parts;
  private readonly hole: Hole | null;
  private readonly delivery: Delivery | null;
  private readonly perception: Perception | null;
  private readonly sensor: WrenchSensor | null;
  private readonly reading: { -readonly [Key in keyof RobotReading]: RobotReading[Key] };
  private readonly q: Float64Array;
  private firstCommand = 0;
  private pushing: Push | null = null;

  constructor(
    private readonly physics: Physics,
    private readonly cell: Cell,
    seed: number,
  ) {
    const { robot, simulation } = cell;
    physics.model.opt.gravity.set(robot.gravityMps2);
    this.servos = new Servos(physics, cell, seed);
    this.base = simulation.base && new Wheels(physics, simulation.base, seed);
    this.parts = new Parts(physics, cell, seed);
    this.hole = simulation.hole ? new Hole(physics, simulation.hole, simulation, seed) : null;
    this.surface = placeSurface(physics, cell, seed);
    stiffenSurface(physics, cell);
    physics.beforeStep.push(() => {
      if (this.pushing?.apply(this.firstCommand) === false) this.pushing = null;
    });
    physics.forward();
    this.delivery = simulation.delivery ? new Delivery(physics, cell, simulation.delivery) : null;
    this.perception = this.delivery && new Perception(physics, cell, this.delivery, this.base, seed);
    this.sensor = robot.hasWrench ? new WrenchSensor(physics, cell, new Random(seed, "wrench")) : null;
    this.q = new Float64Array(robot.home.length);
    this.reading = { q: this.q, atMs: 0, wrench: this.sensor?.measured, trueWrench: this.sensor?.truth };
  }

  read(nowMs: number): RobotReading {
    const { reading, sensor } = this;
    this.servos.measure(this.q);
    reading.atMs = nowMs;
    if (sensor) reading.wrenchAtMs = nowMs - sensor.delayMs;
    if (this.perception) {
      const frame = this.perception.look(nowMs);
      reading.sightings = frame?.sightings;
      reading.inspection = frame?.inspection;
    } else reading.sightings = this.parts.look(nowMs);
    return reading;
  }

  write(position: readonly number[]): void {
    this.servos.command(position);
    this.advance(position);
  }

  writeVelocity(velocity: readonly number[], position: readonly number[]): void {
    this.servos.commandVelocity(velocity, position);
    this.advance(position);
  }

  writeTorque(torque: readonly number[], position: readonly number[]): void {
    this.servos.commandTorque(torque, position);
    this.advance(position);
  }

  private advance(position: readonly number[]): void {
    this.firstCommand = position[0];
    this.physics.tick();
    this.sensor?.sample();
    this.hole?.watch();
    this.delivery?.watch();
  }

  resetScene(episode: number): void {
    this.parts.place(episode);
    this.hole?.forget();
    this.delivery?.forget();
    this.physics.forward();
  }

  truth(): Truth | null {
    return this.delivery?.truth() ?? this.hole?.truth() ?? null;
  }

  push(): void {
    this.pushing = new Push(this.physics, this.servos.joints[0]);
  }

  tug(): void {
    this.physics.beforeStep.push(tugOn(this.physics, this.cell));
  }

  stick(): void {
    (this.delivery ?? this.parts).stick();
  }

  drop(): void {
    this.delivery?.drop();
  }

  hide(): void {
    this.perception?.hide();
  }

  addLookAlike(): void {
    this.delivery?.addLookAlike();
  }

  bareStepMs(): number {
    return this.physics.stepMs;
  }

  close(): void {
    this.physics.close();
  }
}

function checkSimulation({ name, base, mission, simulation }: Cell): void {
  if (base && !simulation.base)
    throw new InputError(
      `Cell "${name}" has a base and no simulation.base. Name the scene's \`joints\` and \`wheels\` there.`,
    );
  if (mission && !simulation.delivery)
    throw new InputError(
      `Cell "${name}" has a mission and no simulation.delivery, so nothing would see its part. Name the scene's \`part\` and \`region\` there.`,
    );
}

/** A simulated robot for `cell`, at rest at its home. */
export async function simulate(cell: Cell, options: SimulateOptions = {}): Promise<Simulator> {
  checkSimulation(cell);
  const mujoco = await loadMujoco();
  const model = await compileScene(mujoco, cell, options.scene);
  const physics = new Physics(mujoco, model, 1 / cell.robot.rateHz, options.timeSteps ?? false);
  try {
    return new MujocoSimulator(physics, cell, options.seed ?? 0);
  } catch (error) {
    physics.close();
    throw error;
  }
}
