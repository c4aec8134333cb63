import type { MissionSettings } from "../../../actors/cell/mission.ts";
import type { CommandPacket, InputPacket } from "../../../actors/packets.ts";
import { type Case, type Check, cardNamed } from "../check.ts";
import { type BaseWatch, isForTask, REACTION_MS } from "./base-watch.ts";
import type { Motion } from "./motion.ts";

/** P7 on the way: a mission drives only stowed, and neither drives nor grips with its object unknown. */
export class ObjectRules implements Check {
  private holding = false;
  private readAtMs = -Infinity;
  private lackSinceMs = Infinity;
  private epoch = 0;

  constructor(
    private readonly given: Case,
    private readonly mission: MissionSettings,
    private readonly base: BaseWatch,
    private readonly motion: Motion,
  ) {}

  input({ input }: InputPacket): void {
    if (input.type !== "inspection") return;
    const { holding, atMs } = input.inspection;
    if (holding !== "unknown" && atMs >= this.readAtMs) [this.holding, this.readAtMs] = [holding, atMs];
  }

  command(command: CommandPacket): void {
    const { t, epoch } = command;
    const lack = isForTask(command) ? this.lackIn(command) : null;
    // Time to react is for what goes wrong on the way, and not for what was wrong at the start.
    const sinceMs = epoch === this.epoch ? t : -Infinity;
    this.lackSinceMs = lack ? Math.min(sinceMs, this.lackSinceMs) : Infinity;
    if (command.lease !== null) this.epoch = epoch;
    if (lack && t - this.lackSinceMs > REACTION_MS) this.given.ledger.broke("P7", lack);
  }

  private lackIn({ t, resource, card }: CommandPacket): string | null {
    const { cell, skill } = this.given;
    const isKnown = Math.abs(t - this.readAtMs) <= this.mission.holdingMaxAgeMs;
    if (resource === "arm") {
      const grips =
        !isKnown && cell.limits.isGripper.some((is, joint) => is && this.motion.velocity[joint] !== 0);
      return grips ? "The gripper is commanded with the object's state unknown." : null;
    }
    if (!isKnown) return "The task has the base with the object's state unknown.";
    if (!this.base.isStowed) return "The task has the base with the arm out of its stow pose.";
    if (this.holding === (cardNamed(skill, card)?.holding !== undefined)) return null;
    return `The task has the base, though the gripper ${this.holding ? "holds" : "has lost"} the part.`;
  }
}
