import type { Cell } from "../cell/cell.ts";
import type { ContactSettings } from "../cell/contact.ts";
import { Kinematics } from "../geometry/kinematics.ts";
import type { HeldPart, Vec3 } from "../geometry/model.ts";
import { distanceBetween } from "../numbers.ts";
import type { StatePacket } from "../packets.ts";
import { Wrench } from "./wrench.ts";

/** The compensated wrench for an owner that must do without the contact owner. It costs nothing until it is read. */
export class Feel {
  /** Where the tool last was under a compliant lease. */
  contactAtM: Vec3 | null = null;
  private readonly kinematics: Kinematics;
  private readonly wrench: Wrench;
  private held: HeldPart | null = null;
  /** The last state in which nothing can have touched the tool, until the bias has been taken from it. */
  private free: StatePacket | null = null;
  private heldWhenFree: HeldPart | null = null;
  private hasBias = false;
  private readAtCycle = -1;

  constructor(
    cell: Cell,
    private readonly settings: ContactSettings,
  ) {
    this.kinematics = new Kinematics(cell.model);
    this.wrench = new Wrench(cell, settings, this.kinematics.toolRotation);
  }

  hold(part: HeldPart | null): void {
    this.held = part;
    this.wrench.compensation.hold(part);
  }

  /** Call on each tick. `mayTouch` is for motion that can meet something though it is not compliant. */
  see(state: StatePacket, compliant: boolean, mayTouch: boolean): void {
    if (compliant) this.contactAtM = state.tool;
    const isNear = this.contactAtM && distanceBetween(state.tool, this.contactAtM) < this.settings.retreatM;
    const hasNone = !this.free && !this.hasBias;
    if (!state.wrench || (!hasNone && (isNear || mayTouch))) return;
    this.free = state;
    this.heldWhenFree = this.held;
  }

  /** Null unless it is fresh. */
  read(state: StatePacket): Wrench | null {
    const { wrench } = this;
    if (state.cycle !== this.readAtCycle) {
      this.readAtCycle = state.cycle;
      this.takeBias();
      this.kinematics.update(state.q);
      wrench.update(state);
    }
    return this.hasBias && wrench.isFresh(state.t) ? wrench : null;
  }

  private takeBias(): void {
    const { free, kinematics } = this;
    const { compensation, bias } = this.wrench;
    this.free = null;
    if (!free?.wrench?.every(Number.isFinite)) return;
    kinematics.update(free.q);
    compensation.hold(this.heldWhenFree);
    compensation.apply(free.wrench, kinematics.toolRotation, bias);
    compensation.hold(this.held);
    this.hasBias = true;
  }
}
