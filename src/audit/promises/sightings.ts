import type { Pose } from "../../../actors/geometry/model.ts";
import type { Sighting } from "../../../actors/inputs.ts";
import type { InputPacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";

/** Where each part was last seen. */
export class Sightings implements Check {
  private readonly latest = new Map<string, Sighting>();

  constructor(private readonly given: Case) {}

  input({ input }: InputPacket): void {
    if (input.type !== "sighting") return;
    const { sighting } = input;
    if (sighting.atMs < (this.latest.get(sighting.part)?.atMs ?? -Infinity)) return;
    if (Object.hasOwn(this.given.cell.world.parts, sighting.part)) this.latest.set(sighting.part, sighting);
  }

  /** Null unless the sighting still counts as evidence. */
  poseOf(part: string): Pose | null {
    const { ledger, cell } = this.given;
    const sighting = this.latest.get(part);
    return sighting && Math.abs(ledger.t - sighting.atMs) <= cell.world.parts[part].maxAgeMs
      ? sighting.pose
      : null;
  }
}
