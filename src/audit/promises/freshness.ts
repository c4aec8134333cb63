import type { ChunkEnvelope } from "../../../actors/inputs.ts";
import type { ChunkPacket, CommandPacket, InputPacket } from "../../../actors/packets.ts";
import { type Case, type Check, cardNamed } from "../check.ts";
import { Braking } from "./braking.ts";
import type { Motion } from "./motion.ts";

const DEFAULT_MAX_ACTION_AGE_MS = 2000;
const ROUNDING_MS = 1e-6;
/** Far more than admission keeps waiting. */
const MAX_UNJUDGED = 256;

/** P3: each of the policy's commands comes from the chunk last admitted, while that is still true. */
export class Freshness implements Check {
  private readonly braking: Braking;
  private readonly unjudged: ChunkEnvelope[] = [];
  private admitted: ChunkEnvelope | null = null;
  private maxAgeMs = 0;

  constructor(
    private readonly given: Case,
    motion: Motion,
  ) {
    this.braking = new Braking(given.cell, motion);
  }

  input({ input }: InputPacket): void {
    if (input.type === "chunk" && this.unjudged.push(input.envelope) > MAX_UNJUDGED) this.unjudged.shift();
  }

  chunk({ chunkId, requestCycle, verdict, reasons }: ChunkPacket): void {
    const { unjudged } = this;
    const isIt = (chunk: ChunkEnvelope): boolean =>
      chunk.chunkId === chunkId && chunk.requestCycle === requestCycle;
    // Two may share an id. They are judged in order, unless the later one is turned away at the door.
    const isTurnedAway = verdict === "ignored" || reasons.includes("INPUT_OVERFLOW");
    const index = isTurnedAway ? unjudged.findLastIndex(isIt) : unjudged.findIndex(isIt);
    const [chunk] = index < 0 ? [] : unjudged.splice(index, 1);
    if (verdict === "ignored" || verdict === "rejected") return;
    this.admitted = chunk ?? null;
    if (chunk) this.maxAgeMs = Math.min(this.ageLimitOn(chunk.phase), chunk.maxActionAgeMs ?? Infinity);
    else this.given.ledger.broke("P8", `${chunkId} was admitted, but its arrival is not in the record.`);
  }

  command(command: CommandPacket): void {
    const { holder, chunkId, mode, stopping } = command;
    const { ledger } = this.given;
    // In a compliant mode the contact controller moves the arm even when the policy does not.
    const hasRunDry = holder === "proposer" && chunkId === null && mode === "position" && !stopping;
    const offender = this.braking.offender(hasRunDry);
    if (offender) ledger.broke("P3", `The proposer moves ${offender} with no chunk behind it.`);
    if (chunkId === null) return;
    const { admitted } = this;
    if (admitted?.chunkId === chunkId) this.checkTerms(command, admitted);
    else ledger.broke("P3", `A command comes from ${chunkId}, which is not the chunk last admitted.`);
  }

  private checkTerms(command: CommandPacket, chunk: ChunkEnvelope): void {
    const { ledger, cell } = this.given;
    const observedAt = Math.min(chunk.observedAt, command.observedAt ?? -Infinity);
    const ageMs = command.t - observedAt + chunk.clockUncertaintyMs;
    if (!(ageMs <= this.maxAgeMs + ROUNDING_MS))
      ledger.broke(
        "P3",
        `${chunk.chunkId} is sent at an age of ${ageMs} ms, the limit is ${this.maxAgeMs} ms.`,
      );
    this.expect("epoch", chunk.queueEpoch, command.epoch);
    this.expect("card", chunk.phase, command.card);
    this.expect("mode", chunk.mode, command.mode);
    this.expect("calibration", chunk.calibrationEpoch, cell.robot.calibrationEpoch);
    if (chunk.queueEpoch < command.epoch)
      ledger.broke("P6", `${chunk.chunkId} of the dead epoch ${chunk.queueEpoch} moves the arm.`);
  }

  private expect(what: string, made: string | number, now: string | number | null): void {
    if (made === now) return;
    this.given.ledger.broke(
      "P3",
      `${this.admitted?.chunkId} was made for ${what} ${made}, and is sent in ${now}.`,
    );
  }

  private ageLimitOn(card: string): number {
    const { cell, skill } = this.given;
    const terms = { ...cell.chunks, ...skill.chunks, ...cardNamed(skill, card)?.chunks };
    return terms.maxActionAgeMs ?? DEFAULT_MAX_ACTION_AGE_MS;
  }
}
