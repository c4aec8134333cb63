import type { Vec3 } from "../../../actors/geometry/model.ts";
import type { CommandPacket, TransitionPacket } from "../../../actors/packets.ts";
import { type Case, type Check, cardIn, cardNamed } from "../check.ts";
import { toolLeverage } from "../geometry/gaps.ts";
import type { Scene } from "../geometry/scene.ts";
import { toolNames } from "../geometry/tools.ts";
import { shiftM } from "../geometry/watch.ts";
import type { Motion } from "./motion.ts";

/** What two ways of placing a point differ by. */
const ROUNDING_M = 1e-10;

/** P4 at the tools: none moves faster than the lowest cap of the cell, the skill and the card in force. */
export class ToolSpeed implements Check {
  private readonly tools: { readonly name: string; readonly levers: Float64Array }[];
  private cardMps: number;
  private capMps: number;

  constructor(
    private readonly given: Case,
    private readonly scene: Scene,
    private readonly motion: Motion,
  ) {
    const { cell } = given;
    this.tools = toolNames(cell).map((name) => ({ name, levers: toolLeverage(cell, name).levers }));
    this.capMps = this.cardMps = this.capOf(null);
  }

  transition({ machine, toPath }: TransitionPacket): void {
    const card = machine === "task" ? cardIn(toPath) : null;
    if (card !== null) this.cardMps = this.capOf(card);
  }

  command({ stopping }: CommandPacket): void {
    const { usable, before, position } = this.motion;
    if (!usable) return;
    // A stop is bound by the terms of the step that it stops from.
    if (!stopping) this.capMps = this.cardMps;
    const { cell, ledger } = this.given;
    const limitM = this.capMps / cell.robot.rateHz + ROUNDING_M;
    for (const { name, levers } of this.tools) {
      if (shiftM(levers, before, position) <= limitM) continue;
      const at = (q: readonly number[]): Vec3 => this.scene.toolPoint(q, name);
      const from = at(before);
      const stepM = Math.hypot(...at(position).map((part, axis) => part - from[axis]));
      if (stepM <= limitM) continue;
      const speed = (stepM * cell.robot.rateHz).toPrecision(5);
      ledger.broke("P4", `${name} moves at ${speed} m/s, the limit is ${this.capMps}.`);
    }
  }

  private capOf(card: string | null): number {
    const { cell, skill } = this.given;
    const own = cardNamed(skill, card)?.toolSpeedMps;
    return Math.min(cell.robot.toolSpeedMps, skill.toolSpeedMps ?? Infinity, own ?? Infinity);
  }
}
