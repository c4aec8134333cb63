import { rotateBack } from "../geometry/transform.ts";
import type { StatePacket } from "../packets.ts";
import { lagGain } from "./vectors.ts";

const SPEED_FILTER_MS = 5;

/** How the measured tool moved in the last tick, in its own frame. */
export class ToolTravel {
  /** In m and rad. */
  readonly step = new Float64Array(6);
  /** Along the tool's axis. */
  advanceMps = 0;
  private readonly lastRotation = new Float64Array(9);
  private last: StatePacket | null = null;

  constructor(private readonly rotation: Float64Array) {}

  update(packet: StatePacket): void {
    const { step, rotation, lastRotation, last } = this;
    if (last) {
      for (let axis = 0; axis < 3; axis++) {
        step[axis] = packet.tool[axis] - last.tool[axis];
        // For a small turn, one axis moves towards the next by the angle about the third.
        const a = (axis + 1) % 3;
        const b = (axis + 2) % 3;
        step[3 + axis] = 0;
        for (let row = 0; row < 9; row += 3) step[3 + axis] += rotation[row + a] * lastRotation[row + b];
      }
      rotateBack(rotation, step, step);
      const elapsedMs = packet.t - last.t;
      if (elapsedMs > 0)
        this.advanceMps +=
          lagGain(elapsedMs, SPEED_FILTER_MS) * ((1000 * step[2]) / elapsedMs - this.advanceMps);
    }
    for (let i = 0; i < 9; i++) lastRotation[i] = rotation[i];
    this.last = packet;
  }
}
