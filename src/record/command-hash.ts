import { createHash } from "node:crypto";
import type { CommandPacket } from "../../actors/packets.ts";
import type { Mode } from "../../machines/signals.ts";

// These numbers are part of the hash: changing one changes the hash of every run.
const HOLDER_CODES: Record<CommandPacket["holder"], number> = {
  NONE: 0,
  task: 1,
  proposer: 2,
  contact: 3,
  fallback: 4,
  human: 5,
};
const MODE_CODES: Record<Mode, number> = {
  position: 0,
  admittance: 1,
  guarded: 2,
  impedance: 3,
  force: 4,
  hybrid: 5,
};

const BATCH_NUMBERS = 2048;

/** SHA-256 of what was sent and under whose authority, but not of when. */
export class CommandHash {
  private readonly hash = createHash("sha256");
  private readonly batch = new Float64Array(BATCH_NUMBERS);
  private length = 0;

  add({ holder, mode, epoch, sent, torque, base, resource }: CommandPacket): void {
    if (this.length + 6 + 2 * sent.length > BATCH_NUMBERS) this.flush();
    const { batch } = this;
    let at = this.length;
    batch[at++] = epoch;
    batch[at++] = sent.length * 256 + HOLDER_CODES[holder] * 16 + MODE_CODES[mode];
    for (let joint = 0; joint < sent.length; joint++) batch[at++] = sent[joint];
    if (torque) for (let joint = 0; joint < torque.length; joint++) batch[at++] = torque[joint];
    if (base) {
      batch.set(base, at);
      batch[at + 3] = resource === "base" ? 1 : 0;
      at += 4;
    }
    this.length = at;
  }

  /** In hex, of the commands so far. More may be added afterwards. */
  digest(): string {
    this.flush();
    return this.hash.copy().digest("hex");
  }

  private flush(): void {
    this.hash.update(this.batch.subarray(0, this.length));
    this.length = 0;
  }
}
