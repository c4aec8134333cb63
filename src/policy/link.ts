import type { Cell } from "../../actors/cell/cell.ts";
import type { Input, PolicyIdentity } from "../../actors/inputs.ts";
import { detached } from "../../actors/numbers.ts";
import type { RequestPacket } from "../../actors/packets.ts";
import { messageOf } from "../errors.ts";
import { within } from "../within.ts";
import { envelopeOf } from "./envelope.ts";
import type { Observation, Policy } from "./policy.ts";

/** What the control loop needs of a policy, on this thread or another. */
export interface PolicyPort {
  ask(request: RequestPacket): void;
  handshake(): void;
  /** Set while a run on the virtual clock has to wait for the policy. */
  readonly busy: Promise<void> | null;
}

/** Hands an input to the control loop, for a tick no earlier than `dueMs`. */
export type Deliver = (input: Input, dueMs: number) => void;

function observationOf(request: RequestPacket): Observation {
  const { eventT, fingerprint, tool, parts, prompt, wants, skill, card, phase, mode, epoch } = request;
  // A copy, since a policy may work in place and the packet must not change.
  const world = detached({ q: fingerprint.q, tool, parts });
  return { t: eventT, ...world, prompt, wants, skill, card, phase, mode, epoch };
}

/** Talks to one policy, one call at a time. When to ask and when to retry is the proposer's business. */
export class PolicyLink implements PolicyPort {
  busy: Promise<void> | null = null;
  private identity: PolicyIdentity = { checkpoint: "unnamed", configHash: "unnamed" };
  private call: { readonly kind: "connect" | "infer"; readonly abort: AbortController } | null = null;
  /** The newest request that came during a call. Older ones would only be stale. */
  private next: RequestPacket | null = null;
  private lastDueMs = 0;

  constructor(
    private readonly policy: Policy,
    private readonly settings: Cell["policy"],
    private readonly deliver: Deliver,
  ) {}

  handshake(): void {
    if (this.call?.kind === "connect") return;
    this.lastDueMs = 0;
    this.begin("connect", async (abort) => {
      const identity = await within(
        this.policy.connect?.(abort.signal),
        abort,
        this.settings.connectTimeoutMs,
      );
      const { checkpoint = "unnamed", configHash = "unnamed" } = identity ?? {};
      this.identity = { checkpoint: String(checkpoint), configHash: String(configHash) };
      return [{ type: "policy.ready", identity: this.identity }, 0];
    });
  }

  ask(request: RequestPacket): void {
    if (this.call) {
      this.next = request;
      return;
    }
    this.begin("infer", async (abort) => {
      const answer = this.policy.infer(observationOf(request), abort.signal);
      // The proposer notices silence first. This only frees the call, and a run on the virtual clock.
      const reply = await within(answer, abort, 2 * this.settings.replyTimeoutMs);
      const { envelope, latencyMs } = envelopeOf(reply, request, this.identity);
      if (this.policy.simulated) this.lastDueMs = Math.max(this.lastDueMs, request.t + latencyMs);
      return [{ type: "chunk", envelope }, this.lastDueMs];
    });
  }

  async close(): Promise<void> {
    this.cancel();
    await this.policy.close?.();
  }

  private cancel(): void {
    const { call } = this;
    this.call = this.next = this.busy = null;
    call?.abort.abort();
  }

  private begin(
    kind: "connect" | "infer",
    job: (abort: AbortController) => Promise<Parameters<Deliver>>,
  ): void {
    this.cancel();
    const call = { kind, abort: new AbortController() };
    this.call = call;
    const failed = (error: unknown): Parameters<Deliver> => {
      const [code, what] =
        kind === "connect" ? (["POLICY_LOST", "connect"] as const) : (["POLICY_ERROR", "answer"] as const);
      return [{ type: "policy.lost", code, message: `The policy failed to ${what}: ${messageOf(error)}` }, 0];
    };
    // The policy runs once the tick that asked for it is over.
    this.busy = Promise.resolve(call.abort)
      .then(job)
      .catch(failed)
      .then((result) => {
        if (this.call !== call) return;
        const { next } = this;
        this.call = this.next = this.busy = null;
        this.deliver(...result);
        if (next && result[0].type !== "policy.lost") this.ask(next);
      });
  }
}
