import type { ContactSettings } from "../cell/contact.ts";
import type { Feel } from "../contact/feel.ts";
import { forceLimitN } from "../contact/force-limit.ts";
import type { Wrench } from "../contact/wrench.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import { brief, distanceBetween } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";

/** The arm is stiff on a retreat, and needs the rest of the wrench's limits in hand to stop. */
const LIMIT_SHARE = 0.4;
/** How far the tool may stay behind its command, beyond the servos' lag. */
const HELD_BACK_M = 0.0005;

/** How hard the world resists a retreat, as a share of what it may. Without a wrench, the tool's lag tells. */
export class Strain {
  share = 0;
  /** Null when it is stale, or is what the retreat is about. */
  wrench: Wrench | null = null;
  private readonly commanded: Kinematics;
  private readonly maxForceN: number;
  private behindM = 0;

  constructor(
    private readonly context: OwnerContext,
    private readonly settings: ContactSettings,
    private readonly feel: Feel | null,
  ) {
    this.commanded = new Kinematics(context.cell.model);
    this.maxForceN = forceLimitN(settings, context.skill);
  }

  get description(): string {
    const { wrench } = this;
    return wrench
      ? `The retreat met ${brief(wrench.forceN)} N and ${brief(wrench.torqueNm)} N·m.`
      : `With no wrench to go by, the tool stayed ${brief(1000 * this.behindM)} mm behind the retreat.`;
  }

  update(state: StatePacket, speedMps: number): void {
    const { commanded, context } = this;
    const wrench = this.feel?.read(state) ?? null;
    this.wrench = wrench;
    if (wrench) {
      const ofLimits = Math.max(wrench.forceN / this.maxForceN, wrench.torqueNm / this.settings.maxTorqueNm);
      this.share = ofLimits / LIMIT_SHARE;
      return;
    }
    commanded.update(context.sent.position);
    this.behindM = distanceBetween(commanded.toolPosition, state.tool);
    this.share = this.behindM / (HELD_BACK_M + (speedMps * context.cell.robot.lagMs) / 1000);
  }
}
