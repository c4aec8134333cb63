import type { Finding } from "../../machines/reasons.ts";
import type { BaseSettings } from "../cell/base.ts";
import { Placement } from "../geometry/placement.ts";
import { brief } from "../numbers.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import { errorFrom } from "./pose-error.ts";

/**
 * Keeps `bus.placement` at the measured pose of the base, and fixed while the arm holds a lease:
 * all that was checked under that lease holds for that one pose, so a base that leaves it stops the arm.
 */
export class StanceKeeper extends OwnerActor {
  private measured: readonly number[] | null = null;
  private armIsLeased = false;

  /** Make it before any owner that reads the placement at a grant. */
  constructor(
    context: OwnerContext,
    private readonly settings: BaseSettings,
  ) {
    super("safety", context);
    this.listen(this.bus.state$, ({ base }) => {
      this.measured = base ?? this.measured;
      if (!this.armIsLeased) this.place();
    });
    this.onSignal("lease.revoked", () => {
      this.armIsLeased = false;
    });
    this.onSignal("lease.granted", ({ lease }) => {
      this.place();
      this.armIsLeased = lease.resource === "arm";
    });
  }

  override sense(): void {
    const finding = this.armIsLeased ? this.findSlip() : null;
    if (finding) this.raise(finding);
  }

  private place(): void {
    const { bus, measured } = this;
    const isThere = bus.placement.basePose?.every((value, axis) => value === measured?.[axis]);
    if (!isThere) bus.placement = Placement.of(this.context.cell, measured);
  }

  private findSlip(): Finding | null {
    const { basePose } = this.bus.placement;
    if (!basePose || !this.measured)
      return {
        code: "BASE_SLIPPED",
        subject: "base",
        message: "The base has given no pose to place the arm by.",
      };
    const [dx, dy, dyaw] = errorFrom(basePose, this.measured);
    const { slipM, slipRad } = this.settings;
    return slipOf(Math.hypot(dx, dy), slipM, "m") ?? slipOf(Math.abs(dyaw), slipRad, "rad");
  }
}

function slipOf(value: number, bound: number, unit: string): Finding | null {
  if (value <= bound) return null;
  const message = `base: moved ${brief(value)} ${unit} while the arm held the lease, the limit is ${bound}.`;
  return { code: "BASE_SLIPPED", subject: "base", value, bound, message };
}
