import { type LifecycleEffect, type LifecycleEvent, lifecycleChart } from "../../machines/lifecycle.ts";
import type { NodeSettings } from "../cell/bringup.ts";
import { ChartRun } from "./chart-run.ts";
import { type Evidence, type EvidenceContext, judgeEvidence, lifetimeMs } from "./evidence.ts";
import { backoffMs } from "./failure-rules.ts";
import type { ChildListener, Host, NodeStatus } from "./host.ts";
import type { Journal } from "./journal.ts";
import { NodeLife } from "./life.ts";
import type { ExitRecord, Proof } from "./manifest.ts";

const MAX_NAMED = 4;
/** Those that read a bridge may tell of its closed socket this long before its own exit is heard. */
export const ECHO_MS = 500;
/** Evidence goes into the manifest, and writing JSON takes stack for each level. */
const MAX_DEPTH = 16;
const TOO_DEEP = { problem: `evidence that is nested at most ${MAX_DEPTH} deep` };

const isDeeperThan = (value: unknown, depth: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => isDeeperThan(inner, depth - 1)));

/** What a node needs of its supervisor. */
export interface Overseer {
  readonly host: Host;
  readonly journal: Journal;
  readonly isEnding: boolean;
  readonly terms: Omit<EvidenceContext, "wasReady">;
  /** Runs after all that follows from the present event. */
  enqueue(act: () => void): void;
  proved(node: SupervisedNode, proof: Proof): void;
  opened(node: SupervisedNode): void;
  closed(node: SupervisedNode, why: string): void;
  failed(node: SupervisedNode, why: string): void;
  gaveUp(node: SupervisedNode, why: string): void;
  finished(why: string): void;
  /** Calls back when this node may be signalled. */
  beforeStop(node: SupervisedNode, stop: () => void): void;
}

export function namesOf(nodes: ReadonlySet<SupervisedNode>): string {
  const names: string[] = [];
  for (const { name } of nodes) if (names.push(name) === MAX_NAMED) break;
  return names.join(", ") + (nodes.size > MAX_NAMED ? ` and ${nodes.size - MAX_NAMED} more` : "");
}

/** Turns one node's news into its chart's events, and does what the chart says. */
export class SupervisedNode {
  readonly name: string;
  readonly settings: NodeSettings;
  readonly dependents: SupervisedNode[] = [];
  domain: readonly SupervisedNode[] = [];
  life: NodeLife | null = null;
  /** For a runtime that is ready: what keeps it from moving the robot. */
  awaits: string | null = null;
  private readonly needs: SupervisedNode[] = [];
  private readonly closedNeeds = new Set<SupervisedNode>();
  private readonly overseer: Overseer;
  private readonly chart: ChartRun<typeof lifecycleChart>;
  private readonly onRenewal = new Set<() => void>();
  private readonly onGone: (() => void)[] = [];
  private failure = "";
  private failedAtMs = Number.NaN;
  private cancelTimer = (): void => {};

  constructor(name: string, settings: NodeSettings, overseer: Overseer) {
    this.name = name;
    this.settings = settings;
    this.overseer = overseer;
    this.chart = new ChartRun(lifecycleChart, { once: settings.once, maxRestarts: settings.restarts });
  }

  get state(): typeof this.chart.state {
    return this.chart.state;
  }

  /** Its process is meant to be running. */
  get isRunning(): boolean {
    return this.state === "STARTING" || this.state === "FINISHING" || this.state === "READY";
  }

  get status(): NodeStatus {
    const { name, state, life } = this;
    const { lifecycleEpoch, restarts } = this.chart.context;
    const pid = life?.child ? life.pid : null;
    return {
      name,
      role: this.settings.role,
      state,
      waitingFor: this.waitingFor,
      lifecycleEpoch,
      restarts,
      pid,
    };
  }

  /** The sentence that names a bridge whose failure came with this node's, if one did. */
  get bridgeFailure(): string | null {
    const bridge = this.needs.find(
      ({ settings, failedAtMs }) =>
        settings.role === "bridge" && Math.abs(failedAtMs - this.failedAtMs) <= ECHO_MS,
    );
    return bridge ? `Node "${bridge.name}" ${bridge.failure}. See logs/${bridge.name}.log.` : null;
  }

  need(other: SupervisedNode): void {
    this.needs.push(other);
    this.closedNeeds.add(other);
    other.dependents.push(this);
  }

  /** Evidence that has expired before its timer has fired opens nothing. `retry` runs if it is renewed. */
  proofAt(atMs: number, retry: () => void): Proof | null {
    const proof = this.state === "READY" || this.state === "DONE" ? this.life?.proof : null;
    if (proof && atMs < (proof.expiresAtMs ?? Infinity)) return proof;
    this.onRenewal.add(retry);
    return null;
  }

  /** Judges its newest evidence against that of the others as it is now. It renews nothing. */
  judgeAgain(): void {
    const lacks = this.state === "READY" && this.lacking(this.life?.proof?.evidence);
    if (lacks) this.send({ type: "evidence.refused" }, `lacks ${lacks}`);
  }

  private lacking(evidence: Evidence | undefined): string {
    const { life } = this;
    const context = {
      ...this.overseer.terms,
      wasReady: life?.wasReady ?? false,
      earlier: life?.proof?.evidence,
    };
    return judgeEvidence(this.settings, evidence, context).join("; ");
  }

  readonly tryStart = (): void => {
    if (this.state !== "WAITING" || this.closedNeeds.size > 0 || this.overseer.isEnding) return;
    const atMs = this.overseer.host.nowMs();
    if (!this.needs.every((need) => need.proofAt(atMs, this.tryStart))) return;
    this.send({ type: "needs.open" }, "all that it needs is ready", atMs);
  };

  whenGone(act: () => void): void {
    if (this.life?.child) this.onGone.push(act);
    else act();
  }

  /** `why` follows the node's name. */
  send(event: LifecycleEvent, why: string, atMs = this.overseer.host.nowMs()): void {
    const effects = this.chart.step(event);
    if (!effects) return;
    if (!this.isRunning) this.cancelTimer();
    for (const effect of effects) this.act(effect, why, atMs);
    this.overseer.journal.addTransition(["nodes", this.name], this.state, why);
    if (this.state === "WAITING") this.overseer.enqueue(this.tryStart);
    this.show();
  }

  show(): void {
    this.overseer.host.showNode(this.status);
  }

  private get waitingFor(): string | null {
    if (this.state === "WAITING")
      return this.closedNeeds.size > 0 ? `${namesOf(this.closedNeeds)} to be ready` : "its start";
    if (this.state === "STARTING") return this.life?.lacks ?? null;
    if (this.state === "FINISHING") return "its exit with code 0";
    if (this.state === "READY") return this.awaits ?? (this.life?.awaitsPerson ? "a person" : null);
    if (this.state === "FAILING") return `its processes to end, because it ${this.failure}`;
    if (this.state === "BACKING_OFF") return `its restart, because it ${this.failure}`;
    return this.life?.child ? "its processes to end" : null;
  }

  private act(effect: LifecycleEffect["type"], why: string, atMs: number): void {
    if (effect === "start") this.start(atMs);
    else if (effect === "open") this.open(atMs);
    else if (effect === "close") this.close(why, atMs);
    else if (effect === "fail") this.fail(why, atMs);
    else if (effect === "stop") this.stop();
    else if (effect === "backOff") this.backOff();
    else this.overseer.gaveUp(this, this.failure);
  }

  /** One timer at a time. It can end a wait, and never opens an edge. */
  private setTimer(delayMs: number, act: () => void): void {
    this.cancelTimer();
    let isCancelled = false;
    const { overseer } = this;
    const cancel = overseer.host.after(delayMs, () =>
      overseer.enqueue(() => isCancelled || overseer.isEnding || act()),
    );
    this.cancelTimer = () => {
      isCancelled = true;
      cancel();
    };
  }

  private start(atMs: number): void {
    const { host, journal, terms } = this.overseer;
    const { lifecycleEpoch } = this.chart.context;
    const launch = {
      name: this.name,
      lifecycleEpoch,
      robotEpoch: terms.robotEpoch,
      evidence: terms.evidence,
    };
    const life = new NodeLife(
      journal,
      launch,
      this.needs.flatMap((need) => need.life?.proof ?? []),
      atMs,
    );
    this.life = life;
    life.lacks = this.lacking(undefined);
    life.child = host.launch(launch, this.listenerFor(life));
    const { startTimeoutS } = this.settings;
    this.setTimer(1000 * startTimeoutS, () =>
      this.send({ type: "start.timedOut" }, `waited over ${startTimeoutS} s for ${this.waitingFor}`),
    );
  }

  private listenerFor(life: NodeLife): ChildListener {
    const { overseer } = this;
    const whileRunning = (act: () => void): void =>
      overseer.enqueue(() => this.life === life && this.isRunning && !overseer.isEnding && act());
    return {
      started: (pid, record) =>
        overseer.enqueue(() => {
          life.pid = pid;
          life.note("pid", pid);
          life.note("record", record);
          this.show();
        }),
      identified: (process) => life.note("process", process),
      reported: (evidence) =>
        whileRunning(() => this.hear(life, isDeeperThan(evidence, MAX_DEPTH) ? TOO_DEEP : evidence)),
      isReady: () => this.life === life && this.state === "READY",
      garbled: (why) =>
        whileRunning(() => {
          if (this.state === "STARTING") this.hear(life, { problem: `evidence that can be read (${why})` });
        }),
      broke: (why) => whileRunning(() => this.send({ type: "exited", isClean: false }, why)),
      exited: (exit) => overseer.enqueue(() => this.life === life && this.exited(life, exit)),
      awaitsPerson: (doesAwait) =>
        whileRunning(() => {
          life.awaitsPerson = doesAwait;
          this.show();
        }),
      finished: (why) => whileRunning(() => overseer.finished(why)),
    };
  }

  private exited(life: NodeLife, { code, signal }: Pick<ExitRecord, "code" | "signal">): void {
    life.exitedAtMs = this.overseer.host.nowMs();
    const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
    const why = this.state === "STARTING" ? `${how} while waiting for ${life.lacks}` : how;
    this.send(this.overseer.isEnding ? { type: "shutdown" } : { type: "exited", isClean: code === 0 }, why);
  }

  private hear(life: NodeLife, evidence: Evidence): void {
    const { host } = this.overseer;
    const lacks = this.lacking(evidence);
    if (lacks) {
      const isNews = lacks !== life.lacks;
      life.refuse(lacks, host.nowMs());
      this.send({ type: "evidence.refused" }, `lacks ${lacks}`);
      if (isNews && this.state === "STARTING") this.show();
      return;
    }
    const forMs = lifetimeMs(this.settings, evidence);
    const { lifecycleEpoch } = this.chart.context;
    // It may have waited in its pipe for as long as the supervisor was not reading.
    const heardAtMs = Math.max(life.startedAtMs, host.readUpToMs());
    if (this.state === "STARTING" && heardAtMs + forMs <= host.nowMs()) return;
    const expiresAtMs = this.settings.once ? null : heardAtMs + forMs;
    life.proof = { node: this.name, lifecycleEpoch, evidence, heardAtMs, expiresAtMs };
    if (this.state !== "READY") this.send({ type: "evidence.valid" }, "gave valid evidence");
    if (!this.settings.once) this.renew(life.proof, forMs);
  }

  /** Silence counts from the reading, because the supervisor's own stall is no fault of the node. */
  private renew(proof: Proof, forMs: number): void {
    const why = `let its evidence expire: nothing fresh for ${this.settings.evidence.maxAgeMs} ms`;
    this.setTimer(forMs, () => this.send({ type: "evidence.expired" }, why));
    this.overseer.proved(this, proof);
    for (const retry of this.onRenewal) this.overseer.enqueue(retry);
    this.onRenewal.clear();
  }

  private open(atMs: number): void {
    const { life, overseer } = this;
    if (!life?.proof) return;
    life.wasReady = true;
    life.note("ready", life.proof);
    overseer.proved(this, life.proof);
    for (const next of this.dependents) {
      // What needs a watcher runs on through its gap.
      if (next.isRunning) next.life?.openEdge(life.proof, atMs);
      next.closedNeeds.delete(this);
      next.show();
      overseer.enqueue(next.tryStart);
    }
    overseer.opened(this);
  }

  private close(why: string, atMs: number): void {
    // First, because this is what revokes the permit.
    this.overseer.closed(this, why);
    for (const next of this.dependents) {
      next.life?.closeEdge(this.name, atMs);
      next.closedNeeds.add(this);
      if (next.state === "WAITING") next.show();
    }
  }

  private fail(why: string, atMs: number): void {
    this.failure = why;
    this.failedAtMs = atMs;
    this.life?.note("failure", { atMs, why });
    this.overseer.failed(this, why);
  }

  private stop(): void {
    const { life, overseer } = this;
    overseer.beforeStop(this, () => life?.child?.stop((end) => overseer.enqueue(() => this.gone(life, end))));
  }

  private gone(life: NodeLife, end: Omit<ExitRecord, "atMs">): void {
    const atMs = this.overseer.host.nowMs();
    life.child = null;
    life.endedInTime = end.inTime;
    life.closeEdges(atMs);
    life.note("exit", { ...end, atMs: life.exitedAtMs ?? atMs });
    this.send({ type: "gone" }, "has no process left");
    for (const act of this.onGone.splice(0)) this.overseer.enqueue(act);
  }

  private backOff(): void {
    const { restarts } = this.chart.context;
    this.overseer.journal.set(["nodes", this.name, "restarts"], restarts);
    this.setTimer(backoffMs(restarts), () =>
      this.send({ type: "backoff.over" }, `is due for restart ${restarts}`),
    );
  }
}
