import type { Inspection } from "../../../actors/inputs.ts";
import type { InputPacket, TransitionPacket } from "../../../actors/packets.ts";
import { type Case, type Check, cardIn, cardNamed } from "../check.ts";

/** P7 for a placement: one observation, made since its card began, shows all six signals. */
export class Placements implements Check {
  private carried = false;
  private cardAtMs = 0;
  /** The one object followed since it was first seen in the gripper. False once there has been another. */
  private track: string | null | false = null;
  private regionWasEmpty = false;
  private lack: string | null = "no observation was made";

  constructor(private readonly given: Case) {}

  input({ input }: InputPacket): void {
    if (input.type !== "inspection") return;
    const seen = input.inspection;
    if (this.carried && seen.holding === true) {
      this.track ??= seen.trackId;
      this.regionWasEmpty ||= seen.regionEmpty === true;
    }
    if (this.track && seen.trackId !== null && seen.trackId !== this.track) this.track = false;
    if (this.lack && seen.atMs >= this.cardAtMs) this.lack = this.lackIn(seen);
  }

  transition({ machine, to, fromPath, toPath, facts, t }: TransitionPacket): void {
    if (machine !== "task") return;
    const { skill, ledger } = this.given;
    const isPlaced = facts?.placed === true;
    if (isPlaced && this.lack)
      ledger.broke("P7", `The part counted as placed in ${fromPath}, though ${this.lack}.`);
    const card = cardNamed(skill, cardIn(toPath));
    if (card) this.carried = card.holding !== undefined;
    const picks = !this.carried && card?.moves.some(({ gripper }) => gripper === "closed");
    if (isPlaced || picks) this.track = null;
    if (isPlaced || to === "NAVIGATE") this.regionWasEmpty = false;
    this.cardAtMs = t;
    this.lack = "no observation was made";
  }

  private lackIn(seen: Inspection): string | null {
    const signals = {
      "its features match": seen.featuresMatch === true,
      "the region was empty before": this.regionWasEmpty,
      "it was tracked throughout": seen.trackId !== null && seen.trackId === this.track,
      "the gripper is open": seen.gripperOpen === true,
      "it is in the region": seen.inRegion === true,
      "it does not move with the gripper": seen.movesWithGripper === false,
    };
    const missing = Object.entries(signals).find(([, isShown]) => !isShown);
    return missing ? `no observation with the other signals shows that ${missing[0]}` : null;
  }
}
