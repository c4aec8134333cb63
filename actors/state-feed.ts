import { BaseRest } from "./base/rest.ts";
import type { Bus } from "./bus.ts";
import type { Cell } from "./cell/cell.ts";
import { Kinematics } from "./geometry/kinematics.ts";
import type { Reading, StatePacket } from "./packets.ts";
import { Stillness } from "./stillness.ts";

/** Stamps each reading, and adds what every owner would otherwise work out for itself. */
export class StateFeed {
  /** At the last valid reading. */
  readonly kinematics: Kinematics;
  private readonly stillness: Stillness;
  private readonly baseRest: BaseRest | null;
  private awaitsBase: boolean;
  private lastValid: StatePacket | null = null;

  constructor(
    cell: Cell,
    private readonly bus: Bus,
  ) {
    this.kinematics = new Kinematics(cell.model);
    this.awaitsBase = cell.base !== undefined;
    this.baseRest = cell.base ? new BaseRest(cell.base) : null;
    this.stillness = new Stillness(
      cell.robot.stillTolerance,
      cell.limits.joints.map((_, joint) => joint),
    );
  }

  stamp(reading: Reading): StatePacket {
    const { bus, kinematics } = this;
    if (reading.valid) kinematics.update(reading.q);
    bus.toolRotation.set(kinematics.toolRotation);
    const tool = kinematics.toolPosition;
    const state: StatePacket = {
      source: "robot",
      seq: bus.nextSeq(),
      cycle: bus.cycle,
      epoch: bus.epoch,
      t: bus.nowMs,
      eventT: reading.eventT,
      valid: reading.valid,
      q: reading.q,
      wrench: reading.wrench,
      wrenchT: reading.wrenchT,
      trueWrench: reading.trueWrench,
      stop: reading.stop,
      base: reading.base,
      baseT: reading.baseT,
      frame: "base",
      tool: [tool[0], tool[1], tool[2]],
      // On the sensor's clock, so that a frozen reading never passes for rest.
      still: reading.valid && this.stillness.update(reading.q, reading.eventT),
      baseStill: this.baseRest ? this.baseRest.update(reading.base, reading.baseT) : null,
    };
    if (reading.base) this.awaitsBase = false;
    if (reading.valid) this.lastValid = state;
    return state;
  }

  /** The state itself or, over a gap, the last valid one with its own event time. */
  usable(state: StatePacket): StatePacket | null {
    if (this.awaitsBase) return null;
    if (state.valid || !this.lastValid) return this.lastValid;
    const { t, cycle, stop, base, baseT, baseStill } = state;
    return { ...this.lastValid, t, cycle, stop, base, baseT, baseStill };
  }
}
