import type { CommandPacket, InputPacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";
import { type BaseWatch, type Speeds, speedsOf } from "./base-watch.ts";

const ROUNDING = 1e-9;

/** P4 and P2 for a mobile base: inside its limits, and moving only under its own lease or on the way to zero. */
export class BaseLimits implements Check {
  /** The last tick by which a stop that has begun must be at zero. */
  private zeroByCycle: number | null = null;
  /** The fastest commands so far. No executor can have played more. */
  private peak: Speeds = { mps: 0, radps: 0 };
  private hasCommand = false;

  constructor(
    private readonly given: Case,
    private readonly base: BaseWatch,
  ) {}

  input({ input }: InputPacket): void {
    if (input.type !== "base.diverged") return;
    const { mps, radps } = speedsOf(input.velocity);
    this.zeroByCycle = null;
    // Before the first command, it may still be braking from an earlier run.
    if (!this.hasCommand) this.peak = { mps, radps };
    this.bound("own speed", mps, this.peak.mps);
    this.bound("own yaw rate", radps, this.peak.radps);
  }

  command(command: CommandPacket): void {
    this.hasCommand = true;
    if (!this.base.usable) {
      this.given.ledger.broke("P4", "The base's command is not a finite velocity, nor an explicit zero.");
      return;
    }
    if (command.resource === "base" && !command.stopping) this.zeroByCycle = null;
    else this.checkStop(command.cycle);
    this.checkRates();
  }

  private checkRates(): void {
    const { sent, before, settings, isDriven } = this.base;
    if (!isDriven && before.every((part) => part === 0)) return;
    const { rateHz } = this.given.cell.robot;
    const [speed, change] = [sent, sent.map((part, at) => (part - before[at]) * rateHz)].map(speedsOf);
    this.peak = { mps: Math.max(this.peak.mps, speed.mps), radps: Math.max(this.peak.radps, speed.radps) };
    this.bound("speed", speed.mps, settings.speedMps);
    this.bound("yaw rate", speed.radps, settings.yawRateRadps);
    this.bound("acceleration", change.mps, settings.accelerationMps2);
    this.bound("yaw acceleration", change.radps, settings.yawAccelerationRadps2);
    // An arm that is knocked out of its pose finds the base at speed, which can then only slow.
    if (!this.base.isStowed && speed.mps >= speedsOf(before).mps)
      this.bound("speed with the arm out", speed.mps, settings.extendedSpeedMps);
  }

  private checkStop(cycle: number): void {
    const { base, given } = this;
    if (!base.isDriven) return;
    const { mps, radps } = speedsOf(base.before);
    const { accelerationMps2, yawAccelerationRadps2 } = base.settings;
    const needsS = Math.max(mps / accelerationMps2, radps / yawAccelerationRadps2);
    this.zeroByCycle ??= cycle + Math.ceil(needsS * given.cell.robot.rateHz);
    if (!base.brakes || cycle > this.zeroByCycle)
      given.ledger.broke("P2", "The base has no lease, and does not brake to zero and stay.");
  }

  private bound(name: string, value: number, limit: number): void {
    if (value > limit + ROUNDING)
      this.given.ledger.broke("P4", `The base's ${name} is ${value.toPrecision(7)}, the limit is ${limit}.`);
  }
}
