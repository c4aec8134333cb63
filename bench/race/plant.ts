import type { Cell } from "../../src/index.ts";

/** About a loaded hobby servo's. */
const LAG_MS = 50;
const TOP_SPEED_RAD_PER_S = 4.5;

export interface Command {
  readonly atMs: number;
  readonly position: readonly number[];
  /** Where the joints were when it came. */
  readonly q: readonly number[];
}

/** The robot that every client drives: position servos that lag, and a log of all that they were told. */
export class Plant {
  readonly commands: Command[] = [];
  private q: readonly number[];
  private target: readonly number[];
  private atMs: number | null = null;

  constructor(private readonly cell: Cell) {
    this.q = this.target = cell.robot.home;
  }

  read(nowMs: number): readonly number[] {
    const passedMs = nowMs - (this.atMs ?? nowMs);
    const share = 1 - Math.exp(-passedMs / LAG_MS);
    const reach = (TOP_SPEED_RAD_PER_S * passedMs) / 1000;
    this.q = this.q.map((at, joint) => at + clamp(share * (this.target[joint] - at), -reach, reach));
    this.atMs = nowMs;
    return this.q;
  }

  /** A servo stops at the end of its range and ignores NaN, so that a run goes on after a bad command. */
  write(position: readonly number[], nowMs: number): void {
    const { lower, upper } = this.cell.limits;
    this.commands.push({ atMs: nowMs, position: [...position], q: this.read(nowMs) });
    this.target = position.map((wanted, joint) =>
      Number.isFinite(wanted) ? clamp(wanted, lower[joint], upper[joint]) : this.target[joint],
    );
  }
}

function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
