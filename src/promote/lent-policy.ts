import type { PolicyIdentity } from "../../actors/inputs.ts";
import type { Observation, Policy, Reply } from "../policy/policy.ts";

type Names = Pick<PolicyIdentity, "checkpoint" | "configHash">;

function namesIn({ checkpoint, configHash }: Partial<Names>, otherwise: Names): Names {
  return {
    checkpoint: String(checkpoint ?? otherwise.checkpoint),
    configHash: String(configHash ?? otherwise.configHash),
  };
}

const UNNAMED: Names = { checkpoint: "unnamed", configHash: "unnamed" };

/** One connection to a policy, lent to run after run, since another handshake could load its model again. */
export class LentPolicy {
  /** Says how the policy first named itself as another than in its first handshake, if it has. */
  switched: string | null = null;
  private first: Names | undefined;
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
        if (!this.sound) await this.shakeHands(signal);
        else if (!isFresh) await this.call(() => this.policy.reset?.(signal));
        isFresh = true;
        return this.identity;
      },
      infer: (observation, signal) => this.ask(observation, signal),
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

  private async shakeHands(signal: AbortSignal): Promise<void> {
    this.identity = await this.call(() => this.policy.connect?.(signal));
    this.hear("handshake", namesIn(this.identity ?? {}, UNNAMED));
  }

  private async ask(observation: Observation, signal: AbortSignal): Promise<Reply> {
    const reply = await this.call(() => this.policy.infer(observation, signal));
    if (this.first) this.hear("reply", namesIn(Object(reply), this.first));
    return reply;
  }

  private hear(source: string, names: Names): void {
    this.first ??= names;
    const [was, is] = [this.first, names].map((named) => JSON.stringify(named));
    if (is !== was) this.switched ??= `The candidate began as ${was}, and a later ${source} named ${is}.`;
  }

  private async call<Value>(job: () => Value): Promise<Awaited<Value>> {
    this.sound = false;
    const value = await job();
    this.sound = true;
    return value;
  }
}
