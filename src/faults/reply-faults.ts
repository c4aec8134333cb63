import type { ChunkEnvelope, Input } from "../../actors/inputs.ts";
import { Random } from "../../actors/random.ts";
import type { Deliver } from "../policy/link.ts";
import type { ActiveFaults } from "./active.ts";

const UNREACHABLE: Input = {
  type: "policy.lost",
  code: "POLICY_LOST",
  message: "The connection to the policy broke.",
};
const JUMP_RAD = 1.5;

/** Stands in the wire between a policy and the control loop. */
export class ReplyFaults {
  private readonly random: Random;
  private heldBack: Input | null = null;

  constructor(
    private readonly active: ActiveFaults,
    seed: number,
    private readonly onward: Deliver,
  ) {
    this.random = new Random(seed, "reply faults");
  }

  cut(): void {
    this.onward(UNREACHABLE, 0);
  }

  pass(input: Input, dueMs: number): void {
    const { active } = this;
    const unreachable = active.lasts("disconnect");
    if (input.type !== "chunk") this.onward(unreachable ? UNREACHABLE : input, dueMs);
    if (input.type !== "chunk" || unreachable || this.drops()) return;
    const chunk: Input = { type: "chunk", envelope: this.spoil(input.envelope) };
    const atMs =
      Math.max(dueMs, active.nowMs) + active.value("delay") + this.random.uniform(0, active.value("jitter"));
    if (!this.heldBack && active.spend("reorder")) {
      this.heldBack = chunk;
      return;
    }
    this.onward(chunk, atMs);
    if (active.spend("duplicate")) this.onward(chunk, atMs + 5);
    if (this.heldBack) this.onward(this.heldBack, atMs + 10);
    this.heldBack = null;
  }

  private drops(): boolean {
    const share = this.active.value("drop");
    return share > 0 ? this.random.uniform() < share : this.active.spend("drop");
  }

  private spoil(envelope: ChunkEnvelope): ChunkEnvelope {
    const { active } = this;
    const actions = envelope.actions.slice();
    const middle = Math.floor(envelope.count / 2) * envelope.width;
    if (active.spend("nan")) actions[middle] = Number.NaN;
    if (active.spend("jump")) actions[middle] += JUMP_RAD;
    return {
      ...envelope,
      actions,
      phase: active.spend("phase-change") ? `not-${envelope.phase}` : envelope.phase,
    };
  }
}
