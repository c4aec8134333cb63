import type { BaseSettings } from "../../../actors/cell/base.ts";
import type { Pose } from "../../../actors/geometry/model.ts";
import type { CommandPacket, InputPacket, StatePacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";
import { placed, seenFrom } from "../geometry/poses.ts";

/** How long a command may go on after the world has taken away its ground. */
export const REACTION_MS = 50;

export const isForTask = ({ holder }: { readonly holder: string }): boolean =>
  holder !== "NONE" && holder !== "fallback" && holder !== "human";

/** The two sizes of a base's velocity. */
export interface Speeds {
  readonly mps: number;
  readonly radps: number;
}

export const speedsOf = ([vx, vy, yawRate]: readonly number[]): Speeds => ({
  mps: Math.hypot(vx, vy),
  radps: Math.abs(yawRate),
});

const ZERO = [0, 0, 0];
const areFinite = (values: readonly number[] | null, length: number): values is readonly number[] =>
  values?.length === length && values.every(Number.isFinite);

/** What a mobile base and its arm were last measured and told to do. It trusts no packet's word for rest. */
export class BaseWatch implements Check {
  /** In the map. Null until it is first measured. */
  pose: readonly number[] | null = null;
  q: readonly number[] | null = null;
  rolls = false;
  armMoves = false;
  /** False while the latest command is not a finite velocity. */
  usable = false;
  /** The last usable command, and the one before it. */
  sent: readonly number[] = ZERO;
  before: readonly number[] = ZERO;

  constructor(
    private readonly given: Case,
    readonly settings: BaseSettings,
  ) {}

  get isDriven(): boolean {
    return this.sent.some((part) => part !== 0);
  }

  /** Whether no part of the command has kept or gained speed. */
  get brakes(): boolean {
    const { sent, before } = this;
    return sent.every((part, at) => part === 0 || (part / before[at] > 0 && part / before[at] < 1));
  }

  get isStowed(): boolean {
    const { joints, toleranceRad } = this.settings.stow;
    return this.q !== null && !this.strays(this.q, joints, toleranceRad);
  }

  /** A pose of the map, as a base that stands at x, y and yaw sees it. */
  fromBase(pose: Pose, [x, y, yaw]: readonly number[]): Pose {
    return seenFrom(placed({ atM: [x, y, 0], rpyRad: [0, 0, yaw] }), pose);
  }

  state({ valid, q, base }: StatePacket): void {
    const { limits, robot } = this.given.cell;
    if (valid && areFinite(q, limits.joints.length)) {
      this.armMoves = this.q !== null && this.strays(q, this.q, 2 * robot.stillTolerance);
      this.q = q;
    }
    if (!areFinite(base, 6)) return;
    const { mps, radps } = speedsOf(base.slice(3));
    this.pose = base;
    this.rolls = mps > this.settings.stillBelowMps || radps > this.settings.stillBelowRadps;
  }

  input({ input }: InputPacket): void {
    if (input.type === "base.diverged" && areFinite(input.velocity, 3)) this.sent = input.velocity;
  }

  command({ base }: CommandPacket): void {
    this.usable = areFinite(base, 3);
    if (base && this.usable) [this.before, this.sent] = [this.sent, base];
  }

  private strays(q: readonly number[], from: readonly number[], by: number): boolean {
    const { isGripper } = this.given.cell.limits;
    return q.some((at, joint) => !isGripper[joint] && Math.abs(at - from[joint]) > by);
  }
}
