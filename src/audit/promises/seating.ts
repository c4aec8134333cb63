import type { ContactPacket, InputPacket, StatePacket, TransitionPacket } from "../../../actors/packets.ts";
import { type Case, type Check, cardIn, cardNamed } from "../check.ts";
import { fromMap } from "../geometry/footing.ts";
import { placed, seenFrom } from "../geometry/poses.ts";

/** Seating rule 1: the most sideways force, as a share of the push. */
const SIDEWAYS_SHARE = 0.5;
/** Depth is judged here along the goal's axis, and was along the tool's. */
const AXIS_SLACK_M = 0.0005;
const ROUNDING = 1e-6;

/** P7: a part is called seated only by the contact chart, and only with the depth and wrench that its card asks for. */
export class Seating implements Check {
  private card: string | null = null;
  private chartState = "IDLE";
  private basePose: StatePacket["base"] = null;
  private toolM: StatePacket["tool"] | null = null;
  /** Until it is judged. The task leaves the card in the same tick. */
  private seating: { readonly card: string | null } | null = null;
  private isScripted = false;

  constructor(private readonly given: Case) {}

  input({ input }: InputPacket): void {
    this.isScripted ||= input.type === "script.event";
  }

  state({ valid, tool, base }: StatePacket): void {
    this.basePose = base ?? this.basePose;
    if (valid) this.toolM = tool;
  }

  transition({ machine, to, fromPath, toPath, facts }: TransitionPacket): void {
    if (machine === "contact") {
      this.chartState = to;
      this.seating = to === "SEATED" ? { card: this.card } : null;
    }
    if (machine !== "task") return;
    this.card = cardIn(toPath);
    if (facts?.seated === true && this.chartState !== "SEATED" && !this.isScripted)
      this.given.ledger.broke(
        "P7",
        `The task left ${fromPath} as seated, with contact in ${this.chartState}.`,
      );
  }

  contact({ filtered }: ContactPacket): void {
    if (!this.seating || this.isScripted) return;
    const lack = this.lackIn(this.seating.card, filtered);
    this.seating = null;
    if (lack) this.given.ledger.broke("P7", `The part was called seated, though ${lack}.`);
  }

  private lackIn(card: string | null, [x, y, z, ...torque]: readonly number[]): string | null {
    const { skill, cell } = this.given;
    const { insertion, goal } = cardNamed(skill, card) ?? {};
    if (!insertion) return "the card has no insertion";
    const { seatedAboveN, seatedBelowNm = Infinity, depthM, toleranceM } = insertion;
    if (-z < seatedAboveN - ROUNDING) return `it was pressed with only ${(-z).toFixed(1)} N`;
    if (Math.hypot(x, y) > SIDEWAYS_SHARE * -z + ROUNDING || Math.hypot(...torque) > seatedBelowNm + ROUNDING)
      return "it bore on a wall";
    if (!goal || !this.toolM) return null;
    const origin = fromMap(cell, this.basePose, placed(cell.world.frames[goal.frame], goal.offsetM));
    const reachedM = seenFrom(origin, { ...origin, position: this.toolM }).position[2];
    const isAtDepth = Math.abs(reachedM - depthM) <= toleranceM + AXIS_SLACK_M;
    return isAtDepth ? null : `it was ${(1000 * reachedM).toFixed(1)} mm deep`;
  }
}
