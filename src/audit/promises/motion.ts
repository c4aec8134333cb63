import type { InputOf } from "../../../actors/inputs.ts";
import type { CommandPacket, InputPacket, StatePacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";

const NO_DETOUR: readonly (readonly number[])[] = [];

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
  /** The positions that the executor played by itself just before the latest command, after the one last sent. */
  detour: readonly (readonly number[])[] = NO_DETOUR;
  private comingDetour = NO_DETOUR;

  private measured: readonly number[] = [];
  private isHeld = false;

  constructor(private readonly given: Case) {
    const { cell } = given;
    const zeros = (): Float64Array => new Float64Array(cell.limits.joints.length);
    [this.velocity, this.acceleration, this.jerk] = [zeros(), zeros(), zeros()];
  }

  state({ valid, q }: StatePacket): void {
    if (!valid || !this.isPosition(q)) return;
    this.measured = q;
    if (!this.start) this.start = this.position = q;
  }

  /** Only a simulator's reset, while nobody holds the arm, may move it without a command. */
  input({ input }: InputPacket): void {
    if (input.type !== "teleport") return;
    const { cell, header, ledger } = this.given;
    if (!cell.robot.lockstep || header.trial || this.isHeld)
      ledger.broke("P4", "The commands start afresh, though this is no reset of a lockstep simulator.");
    this.position = this.measured;
    for (const rate of [this.velocity, this.acceleration]) rate.fill(0);
  }

  /** The next command is judged from where the executor really is. */
  reseed(stopped: InputOf<"executor.stopped">, way: readonly (readonly number[])[]): void {
    this.comingDetour = [...(this.position.length > 0 ? [this.position] : []), ...way, stopped.position];
    this.start ??= stopped.position;
    this.position = stopped.position;
    this.velocity.set(stopped.velocity);
    this.acceleration.set(stopped.acceleration);
  }

  command({ sent, lease }: CommandPacket): void {
    this.detour = this.comingDetour;
    this.comingDetour = NO_DETOUR;
    this.isHeld = lease !== null;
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

  isPosition(q: readonly number[] | null): boolean {
    if (q?.length !== this.velocity.length) return false;
    for (let joint = 0; joint < q.length; joint++) if (!Number.isFinite(q[joint])) return false;
    return true;
  }
}
