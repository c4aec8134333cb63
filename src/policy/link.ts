import type { Cell } from "../../actors/cell/cell.ts";
import type { Input, PolicyIdentity } from "../../actors/inputs.ts";
import type { RequestPacket } from "../../actors/packets.ts";
import type { Cameras } from "../cameras/cameras.ts";
import { messageOf } from "../errors.ts";
import { within } from "../within.ts";
import { envelopeOf } from "./envelope.ts";
import { observe } from "./observe.ts";
import { type Policy, PolicyLost } from "./policy.ts";

/** What the control loop needs of a policy, on this thread or another. */
export interface PolicyPort {
  ask(request: RequestPacket): void;
  handshake(): void;
  /** Set while a run on the virtual clock has to wait for the policy. */
  readonly busy: Promise<void> | null;
}

/** Hands an input to the control loop, for a tick no earlier than `dueMs`. */
export type Deliver = (input: Input, dueMs: number) => void;

type Images = ReturnType<Cameras["take"]>;

/** Talks to one policy, one call at a time. When to ask and when to retry is the proposer's business. */
export class PolicyLink implements PolicyPort {
  busy: Promise<void> | null = null;
  private identity: PolicyIdentity = { checkpoint: "unnamed", configHash: "unnamed" };
  private call: { readonly kind: "connect" | "infer"; readonly abort: AbortController } | null = null;
  /** The newest request that came during a call. Older ones would only be stale. */
  private next: [RequestPacket, Images] | null = null;
  private lastDueMs = 0;
  private episode = 1;

  constructor(
    private readonly policy: Policy,
    private readonly cell: Cell,
    private readonly cameras: Cameras,
    private readonly deliver: Deliver,
  ) {}

  handshake(): void {
    if (this.call?.kind === "connect") return;
    this.lastDueMs = 0;
    this.begin("connect", async (abort) => {
      const identity = await within(
        this.policy.connect?.(abort.signal),
        abort,
        this.cell.policy.connectTimeoutMs + (this.policy.loadTimeoutMs ?? 0),
      );
      const { checkpoint = "unnamed", configHash = "unnamed" } = identity ?? {};
      this.identity = { checkpoint: String(checkpoint), configHash: String(configHash) };
      if (identity?.verified === true) this.identity = { ...this.identity, verified: true };
      return [{ type: "policy.ready", identity: this.identity }, 0];
    });
  }

  ask(request: RequestPacket, images = this.cameras.take(request)): void {
    if (this.call) {
      this.next = [request, images];
      return;
    }
    this.begin("infer", async (abort) => {
      const answer = this.infer(request, images, abort.signal);
      // The proposer notices silence first. This only frees the call, and a run on the virtual clock.
      const reply = await within(answer, abort, 2 * this.cell.policy.replyTimeoutMs);
      const { envelope, latencyMs } = envelopeOf(reply, request, this.identity);
      if (this.policy.simulated) this.lastDueMs = Math.max(this.lastDueMs, request.t + latencyMs);
      return [{ type: "chunk", envelope }, this.lastDueMs];
    });
  }

  async close(): Promise<void> {
    this.cancel();
    await this.policy.close?.();
  }

  private async infer(request: RequestPacket, images: Images, signal: AbortSignal): Promise<unknown> {
    if (request.episode !== this.episode) await this.policy.reset?.(signal);
    this.episode = request.episode;
    return this.policy.infer({ images: await images(), ...observe(this.cell, request) }, signal);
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
      const code = kind === "connect" || error instanceof PolicyLost ? "POLICY_LOST" : "POLICY_ERROR";
      const { label } = this.policy;
      // A timeout is the link's own error, so it does not yet say who was silent.
      const who = label && error === call.abort.signal.reason ? `${label}: ` : "";
      const message = `The policy failed to ${kind === "connect" ? kind : "answer"}: ${who}${messageOf(error)}`;
      return [{ type: "policy.lost", code, message }, 0];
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
        if (next && result[0].type !== "policy.lost") this.ask(...next);
      });
  }
}
