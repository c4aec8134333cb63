import { SLACK, shareOfLimits, ZERO } from "../../actors/base/velocity.ts";
import type { Bus } from "../../actors/bus.ts";
import type { BaseSettings } from "../../actors/cell/base.ts";
import type { CommandPacket, Reading } from "../../actors/packets.ts";
import type { BaseReading, BaseVelocity } from "../../actors/ports.ts";
import { finiteCopy } from "./executor-link.ts";
import type { Inbox } from "./inbox.ts";

/** The base's part of a tick's reading. */
export type BaseState = Pick<Reading, "base" | "baseT" | "stop">;

/** No base goes this many times its speed limit. */
const ABSURD_TIMES = 10;
/** Localisation may correct a pose by this much at once. */
const CORRECTION_M = 0.5;
const ROUNDING = 1e-12;

/** A base's executor and its driver, as a session sees them. Wherever they are, their readings get these checks. */
export abstract class BaseLink {
  /** What was last wrong with the readings, for the person who sees the watchdog trip. */
  problem: string | null = null;
  commanded = false;
  private last: BaseState | null = null;
  private doubted = false;

  constructor(
    protected readonly settings: BaseSettings,
    protected readonly inbox: Inbox,
    /** False for hardware with no valid trial card. */
    protected mayWrite: boolean,
    private readonly gate: Pick<Bus, "baseSent">,
  ) {}

  /** Begins a tick, before the arm's. The executor's report goes to the inbox, with `resource: "base"`. */
  abstract read(nowMs: number): BaseState;

  /** The same command as the arm's executor gets. */
  abstract send(command: CommandPacket | null, nowMs: number): void;

  /** False where the executor is in this process and would be left with a velocity if the ticks ended now. */
  get outputsZero(): boolean {
    return true;
  }

  /** A base that has been commanded must still get its zero. Any other is left alone. */
  withdrawLeave(): void {
    if (!this.commanded) this.mayWrite = false;
  }

  /** The gate goes on from what the wheels really got. An output past the limits is none of this run's. */
  protected reseedGate(output: BaseVelocity): void {
    if (!this.mayWrite) return;
    const velocity = shareOfLimits(output, this.settings) <= SLACK ? output : ZERO;
    if (velocity.some((rate, axis) => Math.abs(rate - this.gate.baseSent[axis]) > ROUNDING))
      this.inbox.put({ type: "base.diverged", velocity: [velocity[0] + 0, 0, velocity[2] + 0] });
  }

  protected check(raw: BaseReading | null): BaseState {
    const stop = Boolean(raw?.stop);
    const none = { base: null, baseT: 0, stop };
    if (!raw) return none;
    const [pose, velocity] = [finiteCopy(raw.pose, 3), finiteCopy(raw.velocity, 3)];
    if (!pose || !velocity || !Number.isFinite(raw.atMs)) {
      this.problem = "a base's reading needs `atMs`, and a `pose` and a `velocity` of 3 finite numbers each";
      return none;
    }
    const state = { base: pose.concat(velocity), baseT: raw.atMs + 0, stop };
    const message = this.doubt(state.base, state.baseT);
    if (message && !this.doubted) this.inbox.put({ type: "watchdog", code: "SENSOR_FAULT", message });
    this.problem = message;
    this.doubted = message !== null;
    this.last = state;
    return message ? none : state;
  }

  private doubt([x, y, , vx, vy, yawRate]: readonly number[], atMs: number): string | null {
    const { last, settings } = this;
    const fastestMps = ABSURD_TIMES * settings.speedMps;
    if (Math.hypot(vx, vy) > fastestMps || Math.abs(yawRate) > ABSURD_TIMES * settings.yawRateRadps)
      return `The base reads over ${ABSURD_TIMES} times its speed limit. Give m/s and rad/s.`;
    if (!last?.base) return null;
    const jumpM = Math.hypot(x - last.base[0], y - last.base[1]);
    const boundM = CORRECTION_M + (fastestMps * Math.abs(atMs - last.baseT)) / 1000;
    return jumpM > boundM ? `The base's pose jumped by ${jumpM.toFixed(2)} m. Check its localisation.` : null;
  }
}
