import type { Finding } from "../../machines/reasons.ts";
import type { Truth } from "../../machines/signals.ts";
import type { BaseSettings } from "../cell/base.ts";
import type { MissionSettings } from "../cell/mission.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { InputOf, Inspection } from "../inputs.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import type { Evidence } from "../task/evidence.ts";
import { BasinWatch } from "./basin-watch.ts";
import { movesArm } from "./cards.ts";
import { ObjectWatch } from "./object-watch.ts";
import { PlacementCheck } from "./placement-check.ts";
import { StowCheck } from "./stow-check.ts";

/** Attests the facts that a mission's chart asks for, and says what was seen where one is false. */
export class MissionEvidence {
  private readonly object: ObjectWatch;
  private readonly placement: PlacementCheck;
  private readonly basin: BasinWatch;
  private readonly stow: StowCheck;
  private readonly maxAgeMs: number;
  private card: Card | null = null;
  private stowProblem: string | null = null;

  private constructor(
    private readonly context: OwnerContext,
    private readonly evidence: Evidence,
    { base, mission }: { readonly base: BaseSettings; readonly mission: MissionSettings },
    note: (finding: Finding) => void,
  ) {
    const stations = new Set(context.skill.cards.filter(movesArm).flatMap(({ at }) => at ?? []));
    this.maxAgeMs = mission.holdingMaxAgeMs;
    this.object = new ObjectWatch(mission.holdingMaxAgeMs);
    this.placement = new PlacementCheck(this.object);
    this.basin = new BasinWatch(context.cell, base, stations, note);
    this.stow = new StowCheck(context, base, evidence);
  }

  /** Null unless the skill is a mission. */
  static of(
    context: OwnerContext,
    evidence: Evidence,
    note: (finding: Finding) => void,
  ): MissionEvidence | null {
    const { base, mission } = context.cell;
    return context.skill.isMission && base && mission
      ? new MissionEvidence(context, evidence, { base, mission }, note)
      : null;
  }

  enter(card: Card | null): void {
    this.card = card;
    this.placement.enter(card, this.context.bus.nowMs);
    if (card) this.object.enter(card);
  }

  add(inspection: Inspection): void {
    this.object.add(inspection);
    this.placement.add(inspection);
    this.context.bus.objectHistory = this.object.history;
  }

  recall({ card, history }: InputOf<"mission.resumed">): void {
    if (history) this.object.recall(history, this.context.skill.card(card));
  }

  /** `next` is the card in force or, before a start or a resume, the one that would be entered. */
  update(state: StatePacket, next: Card | null): void {
    const holds = this.object.holdsPart(state.t);
    const driving = this.card?.drive !== undefined;
    const travels = next?.drive !== undefined || next?.state === "STOWED_VERIFIED";
    this.placement.advance(state.t);
    this.basin.update(travels ? undefined : next?.at, state);
    this.context.bus.awaitsBasin = this.card !== null && movesArm(this.card) && this.basin.inBasin !== true;
    this.stowProblem = this.stow.problemIn(state, holds === true, driving);
    this.evidence.attested
      .set("objectKnown", holds !== "unknown")
      .set("holdsPart", holds)
      .set("stowVerified", this.stowProblem === null)
      .set("baseAtRest", state.baseStill === true)
      .set("inBasin", this.basin.inBasin)
      .set("placed", this.placement.placed);
  }

  work(budget: number): void {
    this.basin.job.advance(budget);
  }

  get details(): Record<string, string> {
    const { part } = this.context.skill;
    const holds: Truth | undefined = this.evidence.attested.get("holdsPart");
    return {
      objectKnown: `nothing has said for ${this.maxAgeMs} ms whether ${part} is held`,
      holdsPart: `the gripper ${holds ? "holds" : "does not hold"} ${part}`,
      stowVerified: this.stowProblem ?? "",
      inBasin: this.basin.detail,
      placed: this.placement.detail,
    };
  }
}
