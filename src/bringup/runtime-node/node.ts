import type { PermitNews } from "../../../actors/authority/permit.ts";
import { statePath } from "../../../actors/switchboard.ts";
import { CHARTS } from "../../../machines/routing.ts";
import { InputError } from "../../errors.ts";
import { standIn } from "../../policy/stand-in.ts";
import type { Summary } from "../../runtime/summary.ts";
import { trialBeside } from "../../trial/papers.ts";
import { policyAt } from "../../wires/policy-at.ts";
import { monotonicMs, type Vitals } from "../../worker/vitals.ts";
import { openThread, type ThreadRuntime } from "../../worker/worker-runtime.ts";
import type { Report } from "../evidence-pipe.ts";
import { evidenceOf } from "./evidence.ts";
import type { FromRuntime, Progress, Start, ToRuntime } from "./messages.ts";

export type Order = Exclude<ToRuntime, { type: "start" | "end" }>;

/** A runtime under a supervisor: it passes orders to the control thread, and tells what that thread says. */
export class RuntimeNode {
  private hasPermit = false;
  private hasPolicy = false;
  private revocations = 0;
  private holdsOwed = 0;
  private vitals: Vitals | null = null;
  private chartsTold = "";

  private constructor(
    private readonly start: Start,
    private readonly thread: ThreadRuntime,
    private readonly tell: (message: FromRuntime) => void,
    private readonly report: Report,
  ) {
    thread.vitals$.subscribe((vitals) => this.hear(vitals));
    for (const chart of CHARTS) thread.runtime.actors[chart].subscribe(() => this.tellCharts());
    this.passOnProgress();
    if (start.heldFor) this.put({ kind: "revoked", ...start.heldFor });
  }

  static async open(start: Start, tell: RuntimeNode["tell"], report: Report): Promise<RuntimeNode> {
    const { cell, robot, record, supervision, reportEveryMs } = start;
    const policy = start.policy === null ? standIn(cell) : policyAt(start.policy, cell);
    const options = { cell, policy, robot, record, trial: trialBeside(cell) };
    const thread = await openThread(options, { supervision, vitalsEveryMs: reportEveryMs });
    if (!thread.runtime.executor?.virtualClock) return new RuntimeNode(start, thread, tell, report);
    await thread.runtime.close();
    throw new InputError(
      `${robot} runs in lockstep, and a permit lasts in real time. Serve it in real time, or use \`reins run\`.`,
    );
  }

  run(signal: AbortSignal): Promise<Summary> {
    return this.thread.runtime.run({ signal, attended: this.start.attended });
  }

  obey(order: Order): void {
    if (order.type === "human") this.thread.put({ type: "human", request: order.request });
    else if (order.type === "revoke") this.revoke(order.node, order.why, order.interrupted);
    else {
      // One that waited for a frozen process has that much less to live.
      const forMs = order.expiresAtMs - monotonicMs();
      if (forMs > 0) this.put({ kind: "granted", permit: order.permit, forMs });
    }
  }

  private passOnProgress(): void {
    const { runtime } = this.thread;
    const pass = (progress: Progress): void => this.tell({ type: "progress", progress });
    runtime.transitions$.subscribe((packet) => pass({ transitions$: packet }));
    runtime.reasons$.subscribe((packet) => pass({ reasons$: packet }));
    runtime.episodes$.subscribe((packet) => pass({ episodes$: packet }));
    runtime.chunks$.subscribe(({ t, cycle, chunkId, reasons }) =>
      pass({ chunks$: { t, cycle, chunkId, reasons } }),
    );
  }

  private revoke(node: string, why: string, interrupted: boolean): void {
    if (this.hasPermit) this.put({ kind: "revoked", node, why, interrupted });
    this.holdsOwed++;
    this.acknowledgeHolds();
  }

  private put(news: PermitNews): void {
    this.thread.put({ type: "permit", news });
    this.hasPermit = news.kind === "granted";
    if (!this.hasPermit) this.revocations++;
  }

  private hear(vitals: Vitals): void {
    const { runtime } = this.thread;
    this.vitals = vitals;
    this.acknowledgeHolds();
    this.hasPolicy ||= runtime.actors.proposer.getSnapshot().value !== "DEGRADED";
    this.report(evidenceOf(this.start, runtime, vitals, this.hasPolicy));
    this.tellCharts();
  }

  private acknowledgeHolds(): void {
    const { vitals } = this;
    if (!vitals?.isHeld || vitals.revocations < this.revocations) return;
    for (; this.holdsOwed > 0; this.holdsOwed--)
      this.tell({ type: "held", authorityEpoch: vitals.authorityEpoch });
  }

  private tellCharts(): void {
    const { actors } = this.thread.runtime;
    const states = Object.fromEntries(
      CHARTS.map((chart) => [chart, statePath(actors[chart].getSnapshot().value)]),
    );
    const charts = { type: "charts", states, awaitsPerson: this.vitals?.awaitsPerson ?? false } as const;
    const text = JSON.stringify(charts);
    if (text !== this.chartsTold) this.tell(charts);
    this.chartsTold = text;
  }
}
