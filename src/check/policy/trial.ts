import type { Cell } from "../../../actors/cell/cell.ts";
import type { Input, InputOf, PolicyIdentity } from "../../../actors/inputs.ts";
import type { ChunkPacket, RequestPacket } from "../../../actors/packets.ts";
import type { Finding } from "../../../machines/reasons.ts";
import { Cameras } from "../../cameras/cameras.ts";
import { PolicyLink } from "../../policy/link.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Journey } from "../../record/figures/stage-times.ts";
import { Bench, type Stand } from "./bench.ts";

export interface Greeting {
  readonly identity: PolicyIdentity;
  readonly tookMs: number;
}

export interface Trial {
  readonly latencyMs: number;
  readonly ruling: ChunkPacket;
  readonly journey: Journey;
}

/** A policy behind the runtime's own link, with its timeouts and its reading of replies. */
class Caller {
  private readonly link: PolicyLink;
  private deliver: (input: Input, dueMs: number) => void = () => undefined;

  constructor(policy: Policy, cell: Cell, cameras: Cameras) {
    this.link = new PolicyLink(policy, cell, cameras, (input, dueMs) => this.deliver(input, dueMs));
  }

  call(begin: (link: PolicyLink) => void): Promise<{ input: Input; dueMs: number; tookMs: number }> {
    const startedMs = performance.now();
    return new Promise((resolve) => {
      this.deliver = (input, dueMs) => resolve({ input, dueMs, tookMs: performance.now() - startedMs });
      begin(this.link);
    });
  }
}

function lossOf(input: Input): Finding {
  const { code, message } = input as InputOf<"policy.lost">;
  return { code, message };
}

export async function greet(policy: Policy, cell: Cell): Promise<Greeting | Finding> {
  const caller = new Caller(policy, cell, new Cameras(cell, () => undefined));
  const { input, tookMs } = await caller.call((link) => link.handshake());
  return input.type === "policy.ready" ? { identity: input.identity, tookMs } : lossOf(input);
}

async function judgeReply(policy: Policy, stand: Stand, bench: Bench): Promise<Trial | Finding> {
  const caller = new Caller(policy, stand.cell, bench.cameras);
  bench.session.deliver((await caller.call((link) => link.handshake())).input, 0);
  const stuck = bench.until(() => bench.request);
  if (stuck) return stuck;
  const request = bench.request as RequestPacket;
  const { input, dueMs, tookMs } = await caller.call((link) => link.ask(request));
  if (input.type !== "chunk") return lossOf(input);
  const latencyMs = policy.simulated ? dueMs - request.t : tookMs;
  bench.session.deliver(input, request.t + latencyMs);
  const unruled = bench.until(() => bench.journey, latencyMs);
  return unruled ?? { latencyMs, ruling: bench.ruling as ChunkPacket, journey: bench.journey as Journey };
}

/** One inference from a standing arm, and what a run would make of it. The policy has been greeted. */
export async function tryOnce(
  policy: Policy,
  identity: PolicyIdentity,
  stand: Stand,
): Promise<Trial | Finding> {
  // Another real handshake could make the server load its model again.
  const greeted: Policy = {
    simulated: policy.simulated,
    connect: async () => identity,
    infer: (observation, signal) => policy.infer(observation, signal),
  };
  const bench = new Bench(stand);
  try {
    return await judgeReply(greeted, stand, bench);
  } finally {
    bench.session.core.close();
  }
}
