import type { Cell } from "../../../actors/cell/cell.ts";
import type { Skill } from "../../../actors/cell/resolve-skill.ts";
import type { CommandPacket } from "../../../actors/packets.ts";
import { demand } from "../case.ts";

const RATES = ["velocity", "acceleration", "jerk"] as const;
/** What rounding can add to a third difference of positions of a few radians. */
const ROUNDING = 1e-14;

/** Holds each position that a driver receives, and the command behind it, to P1 to P6. */
export class DriverWatch {
  /** The last position, then its first three differences. */
  private series: (readonly number[])[] = [];
  private last: CommandPacket | null = null;
  private leasedEpoch = -1;

  constructor(
    private readonly cell: Cell,
    private readonly skill: Skill,
  ) {}

  get atRest(): boolean {
    return this.series.slice(1).every((rates) => rates.every((rate) => rate === 0));
  }

  check(received: readonly number[], command: CommandPacket, stopIsOn: boolean): void {
    const { holder, lease, stopping, chunkId, observedAt, t } = command;
    this.checkLimits(received);
    this.checkHandoff(command);
    demand(holder === "NONE" ? stopping : lease !== null, "P2: a command had no lease, and was no stop.");
    demand(!stopIsOn || holder === "NONE", `P5: ${holder} held the lease with the stop input on.`);
    const oldestMs = Math.max(...this.cardsFor(command).map(({ chunks }) => chunks.maxActionAgeMs));
    const isFresh = chunkId === null || (observedAt !== null && t - observedAt <= oldestMs);
    demand(isFresh, `P3: ${chunkId} was sent past its age limit.`);
  }

  /** A queue may drain after its card has been left. */
  private cardsFor({ card }: CommandPacket): Skill["cards"] {
    return card === null ? this.skill.cards : [this.skill.card(card)];
  }

  private checkLimits(position: readonly number[]): void {
    const { limits, robot } = this.cell;
    const before = this.series;
    this.series = [position];
    for (const [order, rate] of RATES.entries()) {
      const steps = this.series[order].map((value, joint) => value - (before[order]?.[joint] ?? value));
      const perTick = robot.rateHz ** (order + 1);
      const joint = steps.findIndex((step, at) => !(Math.abs(step) <= limits[rate][at] / perTick + ROUNDING));
      demand(joint < 0, `P4: ${limits.joints[joint]} was sent past its ${rate} limit.`);
      this.series.push(steps);
    }
    const was = before[0] ?? position;
    const outside = position.findIndex(
      (at, joint) =>
        at < Math.min(limits.lower[joint], was[joint]) || at > Math.max(limits.upper[joint], was[joint]),
    );
    demand(outside < 0, `P4: ${limits.joints[outside]} was sent out of its range.`);
  }

  private checkHandoff(command: CommandPacket): void {
    const { last } = this;
    this.last = command;
    if (command.lease === null || (command.lease === last?.lease && command.holder === last.holder)) return;
    demand(!last?.lease, `P1: ${command.holder} took over from ${last?.holder} without NONE.`);
    demand(command.epoch > this.leasedEpoch, `P6: epoch ${command.epoch} came back.`);
    this.leasedEpoch = command.epoch;
  }
}
