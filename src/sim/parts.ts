import type { Cell } from "../../actors/cell/cell.ts";
import type { Pose } from "../../actors/geometry/model.ts";
import type { Sighting } from "../../actors/inputs.ts";
import { Random } from "../../actors/random.ts";
import type { Physics } from "./physics.ts";
import { scatter } from "./scatter.ts";

const SIGHTING_PERIOD_MS = 33;
const SIGHTING_NOISE_M = 0.0002;
/** As kg, and as N·s/m: far beyond what any servo can move. */
const IMMOVABLE = 1e7;

export interface Part {
  readonly name: string;
  readonly positionAddress: number;
  readonly velocityAddress: number;
}

export function partOf(physics: Physics, name: string): Part {
  const { mujoco, model } = physics;
  const joint: number = model.body_jntadr[physics.idOf("body", name)];
  if (model.jnt_type[joint] !== mujoco.mjtJoint.mjJNT_FREE.value) {
    throw new Error(`The part "${name}" cannot move. Give its body a <freejoint> in the scene.`);
  }
  return { name, positionAddress: model.jnt_qposadr[joint], velocityAddress: model.jnt_dofadr[joint] };
}

export function poseOfPart({ views: { qpos } }: Physics, { positionAddress: at }: Part): Pose {
  return {
    position: [qpos[at], qpos[at + 1], qpos[at + 2]],
    quaternion: [qpos[at + 3], qpos[at + 4], qpos[at + 5], qpos[at + 6]],
  };
}

export function asSeen({ position, quaternion }: Pose, noise: Random): Pose {
  const seen = (axis: number): number => position[axis] + noise.normal(SIGHTING_NOISE_M);
  return { position: [seen(0), seen(1), seen(2)], quaternion };
}

/** The cell's parts, each a free body of the scene, and the perception that sees them. */
export class Parts {
  private readonly parts: readonly Part[];
  private readonly noise: Random;
  private lastSeenMs = -Infinity;

  constructor(
    private readonly physics: Physics,
    private readonly cell: Cell,
    private readonly seed: number,
  ) {
    const names = cell.simulation.scene ? Object.keys(cell.world.parts) : [];
    this.parts = names.map((name) => partOf(physics, name));
    this.noise = new Random(seed, "sightings");
    this.place(1);
  }

  /** Puts each part at rest, near its place in the scene. */
  place(episode: number): void {
    const { model, views } = this.physics;
    for (const { name, positionAddress: at, velocityAddress } of this.parts) {
      views.qpos.set(model.qpos0.subarray(at, at + 7), at);
      views.qvel.fill(0, velocityAddress, velocityAddress + 6);
      const stream = episode === 1 ? `part ${name}` : `part ${name} ${episode}`;
      scatter(views.qpos, at, this.cell.simulation.partErrorM, new Random(this.seed, stream));
    }
  }

  /** Nothing, between two frames. */
  look(nowMs: number): Sighting[] | undefined {
    if (this.parts.length === 0 || nowMs - this.lastSeenMs < SIGHTING_PERIOD_MS) return undefined;
    this.lastSeenMs = nowMs;
    return this.parts.map((part) => ({
      part: part.name,
      pose: asSeen(poseOfPart(this.physics, part), this.noise),
      atMs: nowMs,
    }));
  }

  stick(): void {
    const { model, views } = this.physics;
    for (const { velocityAddress: first } of this.parts) {
      views.qvel.fill(0, first, first + 6);
      model.dof_armature.fill(IMMOVABLE, first, first + 6);
      model.dof_damping.fill(IMMOVABLE, first, first + 6);
    }
  }
}
