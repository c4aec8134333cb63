import type { Core } from "../../actors/core.ts";
import type { InputOf } from "../../actors/inputs.ts";

/** A first inference is often slow with warming up, so it gets about one more try. */
const GIVE_UP_MS = 3000;
/** A run that ends sooner than this after its first request has not shown that the policy is at fault. */
const FAIR_WAIT_MS = 1000;

/** Watches for a policy that has never worked. Only one that has is worth the resume window. */
export class FirstContact {
  private connected = false;
  private followed = false;
  private askedAtMs = Infinity;

  constructor(private readonly core: Core) {
    const { bus } = core;
    bus.signal$.subscribe(({ signal }) => {
      this.connected ||= signal.type === "policy.restored";
    });
    bus.request$.subscribe(({ wants, t }) => {
      if (wants === "actions") this.askedAtMs = Math.min(this.askedAtMs, t);
    });
    bus.chunk$.subscribe(({ verdict, t }) => {
      this.followed ||= t >= this.askedAtMs && verdict !== "rejected" && verdict !== "ignored";
    });
  }

  /** Whether the robot holds for a policy that there is no reason to wait for. */
  isHopeless(nowMs: number): boolean {
    if (this.followed || (this.connected && nowMs - this.askedAtMs <= GIVE_UP_MS)) return false;
    const fallback = this.core.snapshotOf("fallback");
    return fallback.hasTag("recovering") && (this.connected || fallback.matches("DEGRADED"));
  }

  /** At the end of a run, the loss that keeps it from counting as still following the policy. */
  lossAtEnd(nowMs: number): InputOf<"policy.lost"> | null {
    const waitedMs = nowMs - this.askedAtMs;
    if (this.followed || waitedMs <= FAIR_WAIT_MS || this.core.outcome !== "running") return null;
    const message = `The policy gave no usable chunk in the ${Math.round(waitedMs)} ms since it was first asked.`;
    return { type: "policy.lost", code: "POLICY_TIMEOUT", message };
  }
}
