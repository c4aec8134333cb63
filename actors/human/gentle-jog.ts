import type { ContactSettings } from "../cell/contact.ts";
import { Feel } from "../contact/feel.ts";
import { forceLimitN } from "../contact/force-limit.ts";
import { distanceBetween } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { Sightings } from "../sightings.ts";

/** The arm is stiff under a person, and needs this much of the force limit in hand to stop. */
const FORCE_SHARE = 0.5;
/** With the tool point this near a part, the gripper may be touching it. */
const REACH_M = 0.1;
/** Beyond that, the speed allowed grows by a retreat's speed with each such distance. */
const EASING_M = 0.01;

/** The guard's model has no loose parts, and no walls inside a hole. Near either, a jog goes by feel. */
export class GentleJog {
  readonly sightings: Sightings;
  readonly feel: Feel;
  private readonly maxForceN: number;
  private state: StatePacket | null = null;

  constructor(
    { cell, skill, bus }: Pick<OwnerContext, "cell" | "skill" | "bus">,
    private readonly settings: ContactSettings,
  ) {
    this.maxForceN = forceLimitN(settings, skill);
    this.sightings = new Sightings(cell.world.parts, bus);
    this.feel = new Feel(cell, settings);
  }

  see(state: StatePacket, compliant: boolean, driving: boolean): void {
    this.state = state;
    this.feel.see(state, compliant, driving);
  }

  /** How much of a twist, given in the tool's frame, may be followed. None of one that presses harder. */
  share(twist: readonly number[]): number {
    const { state, settings } = this;
    if (!state || this.pressesHarder(twist, state)) return 0;
    const { contactAtM } = this.feel;
    const places = [...this.sightings.lastPlaces(), ...(contactAtM ? [contactAtM] : [])];
    const nearestM = Math.min(...places.map((place) => distanceBetween(state.tool, place)));
    const fastestMps = Math.max(Math.hypot(...twist.slice(0, 3)), REACH_M * Math.hypot(...twist.slice(3)));
    const allowedMps = settings.retreatSpeedMps * (1 + Math.max(0, nearestM - REACH_M) / EASING_M);
    return Math.min(1, allowedMps / fastestMps);
  }

  private pressesHarder(twist: readonly number[], state: StatePacket): boolean {
    const { maxForceN } = this;
    const { maxTorqueNm } = this.settings;
    const wrench = this.feel.read(state);
    if (!wrench) return false;
    const isHigh = wrench.forceN > FORCE_SHARE * maxForceN || wrench.torqueNm > FORCE_SHARE * maxTorqueNm;
    return isHigh && twist.reduce((sum, rate, axis) => sum + rate * wrench.value[axis], 0) < 0;
  }
}
