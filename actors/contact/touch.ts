import type { ContactSettings } from "../cell/contact.ts";
import type { Vec3 } from "../geometry/model.ts";
import { Streak } from "./streak.ts";
import type { Wrench } from "./wrench.ts";

/** A force that has passed a threshold counts until it falls to this share of it. */
export const RELEASE_SHARE = 0.5;

/** Tells a touch from a spike. */
export class TouchDetector {
  private readonly streak: Streak;
  private startM: Vec3 = [0, 0, 0];
  private commandedM = 0;

  constructor(
    private readonly settings: ContactSettings["touch"],
    private readonly wrench: Wrench,
  ) {
    this.streak = new Streak(settings.confirmMs);
  }

  get sensed(): boolean {
    return this.wrench.forceN > this.settings.forceN;
  }

  get faded(): boolean {
    return this.wrench.forceN < RELEASE_SHARE * this.settings.forceN;
  }

  beginCandidate(toolM: Vec3): void {
    this.streak.reset();
    this.startM = toolM;
    this.commandedM = 0;
  }

  /** Call on each tick of a candidate. The samples must push back, and the tool fall short of its command. */
  confirms(toolM: Vec3, toolRotation: Float64Array, referenceAdvanceM: number): boolean {
    const { wrench, startM } = this;
    this.commandedM += referenceAdvanceM;
    if (!wrench.advanced) return false;
    let movedM = 0;
    for (let i = 0; i < 3; i++) movedM += (toolM[i] - startM[i]) * toolRotation[3 * i + 2];
    const pushesBack = wrench.samplePushN > RELEASE_SHARE * this.settings.forceN;
    return this.streak.add(pushesBack, wrench.sampledAtMs) && movedM < this.commandedM;
  }
}
