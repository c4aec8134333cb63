import type { Insertion, WedgeSettings } from "../cell/contact.ts";
import { easing } from "./advance.ts";
import type { Wrench } from "./wrench.ts";

/** Frees a part that is caught askew: draws it back, then turns it the way that the walls were turning it. */
export class Unwedge {
  /** From drawing back until the part is pushed on again, the walls may hold it back. */
  mayPull = false;
  private tried = 0;
  private wedgedAtM = 0;
  private drawnBack = false;
  private turnedRad = 0;
  private readonly turnAxis = new Float64Array(3);

  constructor(
    private readonly settings: WedgeSettings,
    private readonly wrench: Wrench,
    private readonly periodS: number,
  ) {}

  get hasTries(): boolean {
    return this.tried < this.settings.tries;
  }

  get isDone(): boolean {
    return this.turnedRad >= this.settings.turnRad;
  }

  begin(depthM: number): void {
    const { value, torqueNm } = this.wrench;
    for (let axis = 0; axis < 3; axis++) this.turnAxis[axis] = torqueNm > 0 ? value[3 + axis] / torqueNm : 0;
    this.tried++;
    this.wedgedAtM = depthM;
    this.drawnBack = false;
    this.turnedRad = 0;
    this.mayPull = true;
  }

  /** Adds to one tick's twist, in the tool's frame. A part that does not come back is not turned. */
  steer(depthM: number, { speedMps, pushN }: Insertion, twist: Float64Array): void {
    const { backOffM, turnRadps } = this.settings;
    this.drawnBack ||= this.wedgedAtM - depthM >= backOffM;
    if (!this.drawnBack) {
      twist[2] = -speedMps * easing(-this.wrench.pushN, pushN);
      return;
    }
    for (let axis = 0; axis < 3; axis++) twist[3 + axis] = turnRadps * this.turnAxis[axis];
    this.turnedRad += turnRadps * this.periodS;
  }
}
