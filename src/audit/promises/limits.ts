import type { Case, Check } from "../check.ts";
import type { Motion } from "./motion.ts";
import type { Room } from "./room.ts";

/** What rounding can add to a third difference of positions of a few radians. */
const ROUNDING = 1e-14;

interface Rate {
  readonly name: "velocity" | "acceleration" | "jerk";
  readonly values: Float64Array;
  readonly bounds: Float64Array;
  readonly toSi: number;
}

/** P4 in joint space: finite, in range, and within each rate at the nominal period. */
export class Limits implements Check {
  private readonly rates: readonly Rate[];

  constructor(
    private readonly given: Case,
    private readonly motion: Motion,
    private readonly room: Room,
  ) {
    const { limits, robot } = given.cell;
    this.rates = (["velocity", "acceleration", "jerk"] as const).map((name, index) => {
      const toSi = robot.rateHz ** (index + 1);
      const bounds = Float64Array.from(limits[name], (limit) => limit / toSi + ROUNDING);
      return { name, values: motion[name], bounds, toSi };
    });
  }

  command(): void {
    if (!this.motion.usable) {
      this.given.ledger.broke("P4", "A command is not a finite position of every joint.");
      return;
    }
    this.checkRanges();
    for (const rate of this.rates) this.checkRate(rate);
  }

  private checkRanges(): void {
    const { joints, lower, upper, isGripper } = this.given.cell.limits;
    const { position, before } = this.motion;
    for (let joint = 0; joint < position.length; joint++) {
      const at = position[joint];
      if (at >= lower[joint] && at <= upper[joint]) continue;
      const rest = (!isGripper[joint] && this.room.foundRest) || before;
      if (at >= Math.min(lower[joint], before[joint], rest[joint]) - ROUNDING) {
        if (at <= Math.max(upper[joint], before[joint], rest[joint]) + ROUNDING) continue;
      }
      const range = `${lower[joint]} to ${upper[joint]}`;
      this.given.ledger.broke("P4", `${joints[joint]} is sent to ${at}, outside its range of ${range}.`);
    }
  }

  private checkRate({ name, values, bounds, toSi }: Rate): void {
    for (let joint = 0; joint < values.length; joint++) {
      if (Math.abs(values[joint]) <= bounds[joint]) continue;
      const { ledger, cell } = this.given;
      const [value, limit] = [(Math.abs(values[joint]) * toSi).toPrecision(7), cell.limits[name][joint]];
      ledger.broke("P4", `${cell.limits.joints[joint]}: the ${name} is ${value}, the limit is ${limit}.`);
    }
  }
}
