import type { CommandPacket, StatePacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";

/** The differences of the sent positions, per tick. The arm starts at rest where it was first measured. */
export class Motion implements Check {
  start: readonly number[] | null = null;
  /** The last usable command, and the one before it. */
  position: readonly number[] = [];
  before: readonly number[] = [];
  /** False while the latest command is not a finite position of every joint. */
  usable = false;
  readonly velocity: Float64Array;
  readonly acceleration: Float64Array;
  readonly jerk: Float64Array;

  constructor({ cell }: Case) {
    const zeros = (): Float64Array => new Float64Array(cell.limits.joints.length);
    [this.velocity, this.acceleration, this.jerk] = [zeros(), zeros(), zeros()];
  }

  state({ valid, q }: StatePacket): void {
    if (!this.start && valid && this.isPosition(q)) this.start = this.position = q;
  }

  command({ sent }: CommandPacket): void {
    this.usable = this.isPosition(sent);
    if (!this.usable) return;
    if (!this.start) this.start = this.position = sent;
    const { position, velocity, acceleration, jerk } = this;
    for (let joint = 0; joint < sent.length; joint++) {
      const first = sent[joint] - position[joint];
      const second = first - velocity[joint];
      jerk[joint] = second - acceleration[joint];
      acceleration[joint] = second;
      velocity[joint] = first;
    }
    this.before = position;
    this.position = sent;
  }

  private isPosition(q: readonly number[] | null): boolean {
    if (q?.length !== this.velocity.length) return false;
    for (let joint = 0; joint < q.length; joint++) if (!Number.isFinite(q[joint])) return false;
    return true;
  }
}
