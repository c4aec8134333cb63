import type { Cell } from "../../actors/cell/cell.ts";
import type { Input, InputOf, PolicyIdentity } from "../../actors/inputs.ts";
import type { RequestPacket } from "../../actors/packets.ts";
import type { Cameras } from "../cameras/cameras.ts";
import { PolicyLink } from "../policy/link.ts";
import type { Policy } from "../policy/policy.ts";
import type { Answer } from "./judge.ts";

export type Loss = InputOf<"policy.lost">;

/** The candidate behind a link of its own, whose replies end here. */
export class Candidate {
  /** From its last handshake. */
  identity: PolicyIdentity | null = null;
  private readonly link: PolicyLink;
  private connected = false;
  private deliver: (input: Input, dueMs: number) => void = () => undefined;

  constructor(
    private readonly policy: Policy,
    private readonly cell: Cell,
    private readonly cameras: Cameras,
  ) {
    this.link = new PolicyLink(policy, cell, cameras, (input, dueMs) => this.deliver(input, dueMs));
  }

  async connect(): Promise<Loss | null> {
    const [input] = await this.call(() => this.link.handshake());
    this.connected = input.type === "policy.ready";
    if (input.type !== "policy.ready") return input as Loss;
    this.identity = input.identity;
    return null;
  }

  /** After a loss it makes the handshake again first, as a run would. */
  async ask(request: RequestPacket): Promise<Answer | Loss> {
    const images = this.cameras.take(request);
    const loss = this.connected ? null : await this.connect();
    if (loss) return loss;
    const startedMs = performance.now();
    const [input, dueMs] = await this.call(() => this.link.ask(request, images));
    this.connected = input.type === "chunk";
    const tookMs = performance.now() - startedMs;
    if (input.type === "chunk")
      return {
        request,
        envelope: input.envelope,
        latencyMs: this.policy.simulated ? dueMs - request.t : tookMs,
      };
    // In a run, the proposer would have called it silence by now.
    return {
      ...(input as Loss),
      ...(tookMs > this.cell.policy.replyTimeoutMs && { code: "POLICY_TIMEOUT" }),
    };
  }

  close(): Promise<void> {
    return this.link.close();
  }

  private call(begin: () => void): Promise<[Input, number]> {
    return new Promise((resolve) => {
      this.deliver = (input, dueMs) => resolve([input, dueMs]);
      begin();
    });
  }
}
