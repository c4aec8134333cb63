import type { Cell } from "./cell/cell.ts";
import type { Pose, Vec3 } from "./geometry/model.ts";
import type { Stance } from "./geometry/placement.ts";
import type { Sighting } from "./inputs.ts";

/** The newest sighting of each of the cell's parts. They come in the map's frame, and are given out in the arm's. */
export class Sightings {
  private readonly latest = new Map<string, Sighting>();
  private readonly places = new Map<string, Pose>();

  constructor(
    private readonly parts: Cell["world"]["parts"],
    private readonly stance: Stance,
  ) {}

  add(sighting: Sighting): void {
    const earlier = this.latest.get(sighting.part);
    if (!Object.hasOwn(this.parts, sighting.part) || (earlier && earlier.atMs > sighting.atMs)) return;
    this.latest.set(sighting.part, sighting);
    if (sighting.pose) this.places.set(sighting.part, sighting.pose);
  }

  /** Where each part was last found, however long ago. A hidden part is probably still there. */
  lastPlaces(): Iterable<Vec3> {
    return [...this.places.values()].map((pose) => this.stance.placement.toArm(pose).position);
  }

  /** As it came, in the map's frame. */
  newest(part: string): Sighting | undefined {
    return this.latest.get(part);
  }

  /** Undefined unless the part was found lately, and no earlier than `sinceMs`. */
  pose(part: string, nowMs: number, sinceMs = -Infinity): Pose | undefined {
    const sighting = this.latest.get(part);
    if (!sighting?.pose || sighting.atMs < sinceMs) return undefined;
    return Math.abs(nowMs - sighting.atMs) <= this.parts[part].maxAgeMs
      ? this.stance.placement.toArm(sighting.pose)
      : undefined;
  }

  all(nowMs: number): Record<string, Pose> {
    const poses: Record<string, Pose> = {};
    for (const part of this.latest.keys()) {
      const pose = this.pose(part, nowMs);
      if (pose) poses[part] = pose;
    }
    return poses;
  }
}
