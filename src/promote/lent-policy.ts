import type { PolicyIdentity } from "../../actors/inputs.ts";
import type { Observation, Policy, Reply } from "../policy/policy.ts";

/** One connection to a policy, lent to run after run, since another handshake could load its model again. */
export class LentPolicy {
  private identity: Partial<PolicyIdentity> | undefined;
  /** Whether the last call came back. After any other, a wire needs a new handshake. */
  private sound = false;

  constructor(private readonly policy: Policy) {}

  /** For one run, which starts it afresh and leaves it open. */
  lend(): Policy {
    const { simulated, label, loadTimeoutMs } = this.policy;
    let isFresh = false;
    return {
      ...{ simulated, label, loadTimeoutMs },
      connect: async (signal) => {
        if (!this.sound) this.identity = await this.call(() => this.policy.connect?.(signal));
        else if (!isFresh) await this.call(() => this.policy.reset?.(signal));
        isFresh = true;
        return this.identity;
      },
      infer: (observation, signal) => this.call(() => this.policy.infer(observation, signal)),
    };
  }

  /** For a run on the virtual clock, in which each reply takes as long as it really did. */
  lendTimed(): Policy {
    const lent = this.lend();
    if (lent.simulated) return lent;
    const infer = async (observation: Observation, signal: AbortSignal): Promise<Reply> => {
      const startedMs = performance.now();
      const reply = await lent.infer(observation, signal);
      const fields =
        typeof reply === "object" && reply !== null && "actions" in reply ? reply : { actions: reply };
      return { ...fields, latencyMs: performance.now() - startedMs };
    };
    return { ...lent, simulated: true, infer };
  }

  async close(): Promise<void> {
    await this.policy.close?.();
  }

  private async call<Value>(job: () => Value): Promise<Awaited<Value>> {
    this.sound = false;
    const value = await job();
    this.sound = true;
    return value;
  }
}
