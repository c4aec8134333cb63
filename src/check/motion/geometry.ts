import type { Cell } from "../../../actors/cell/cell.ts";
import type { Card, Skill } from "../../../actors/cell/resolve-skill.ts";
import { Floors, PATH_TOLERANCE_M } from "../../../actors/geometry/clearance/floors.ts";
import { PairList } from "../../../actors/geometry/clearance/pairs.ts";
import { marginOf } from "../../../actors/geometry/clearance/path-floors.ts";
import { Scene } from "../../../actors/geometry/clearance/scene.ts";
import { StepLimits } from "../../../actors/motion/limits.ts";
import { distanceBetween } from "../../../actors/numbers.ts";
import type { Bind } from "./tally.ts";

type Nearness = Pick<Bind, "code" | "subject" | "limit" | "needed">;

/** Measures the guard's pairs directly, since `Clearance` forgives whatever pose a motion starts from. */
export class Geometry {
  /** The box that the tool has stayed in. */
  readonly reach = { minM: [Infinity, Infinity, Infinity], maxM: [-Infinity, -Infinity, -Infinity] };
  private readonly scene: Scene;
  private readonly list: PairList;
  private readonly floors: Floors;

  constructor(cell: Cell, skill: Skill) {
    this.scene = new Scene(cell.model, new StepLimits(cell.limits, cell.robot.rateHz));
    this.list = new PairList(this.scene, skill.world, cell.robot.rest);
    this.floors = new Floors(this.list, cell.limits.isGripper, PATH_TOLERANCE_M);
  }

  enter(card: Card): void {
    this.list.configure(card.touch, null);
    for (const pair of this.list.pairs) this.floors.want(pair, pair.requiredM + marginOf(pair));
  }

  /** How far the tool goes between two poses. */
  moveTool(from: Float64Array, to: Float64Array): number {
    const [start, end] = [this.scene.place(from).toolPosition, this.scene.place(to).toolPosition];
    const { minM, maxM } = this.reach;
    for (let axis = 0; axis < 3; axis++) {
      minM[axis] = Math.min(minM[axis], start[axis], end[axis]);
      maxM[axis] = Math.max(maxM[axis], start[axis], end[axis]);
    }
    return distanceBetween(start, end);
  }

  /** For each two things that are too near, the clearance in force and the one that this pose would pass. */
  tooNear(q: Float64Array): Iterable<Nearness> {
    const nearest = new Map<string, Nearness>();
    for (const pair of this.list.pairs) {
      const floorM = this.floors.over(pair, q, q);
      if (pair.measureUnder(q, floorM) >= floorM) continue;
      const subject = `${pair.moving.name} and ${pair.other.name}`;
      const needed = pair.measure(q) - marginOf(pair);
      if (needed < (nearest.get(subject)?.needed ?? Infinity))
        nearest.set(subject, { code: pair.code, subject, limit: pair.requiredM, needed });
    }
    return nearest.values();
  }
}
