import type { CommandPacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";

/** P4 on a torque arm: every command has a finite torque, within its limit and its rate at the nominal period. */
export class Torques implements Check {
  private before: readonly number[] | null = null;
  private hasBegun = false;

  constructor(private readonly given: Case) {}

  command({ torque, mode }: CommandPacket): void {
    const { cell, ledger } = this.given;
    const { before, hasBegun } = this;
    this.hasBegun = true;
    if (!torque && !before && mode !== "impedance" && cell.robot.commands[0] !== "torque") return;
    if (torque?.length !== cell.limits.joints.length || !torque.every(Number.isFinite)) {
      ledger.broke("P4", "A command to a torque arm is not a finite torque of every joint.");
      return;
    }
    if (hasBegun && !before) ledger.broke("P4", "Torque commands begin in the middle of the run.");
    for (let joint = 0; joint < torque.length; joint++) {
      this.check(joint, "torque", torque[joint]);
      if (before) this.check(joint, "torqueRate", (torque[joint] - before[joint]) * cell.robot.rateHz);
    }
    this.before = torque;
  }

  private check(joint: number, key: "torque" | "torqueRate", value: number): void {
    const { cell, ledger } = this.given;
    const name = cell.limits.joints[joint];
    const limit = cell.robot.joints[name][key] ?? 0;
    if (Math.abs(value) > limit)
      ledger.broke("P4", `${name}: the ${key} is ${Math.abs(value).toPrecision(7)}, the limit is ${limit}.`);
  }
}
