import { type BringupEffect, type BringupEvent, bringupChart } from "../../machines/bringup.ts";
import type { Role } from "../cell/bringup.ts";
import { ChartRun } from "./chart-run.ts";
import type { Evidence, EvidenceContext } from "./evidence.ts";
import { FIRST_EVIDENCE } from "./evidence.ts";
import { isCritical, isWatcher, restartedWith } from "./failure-rules.ts";
import type { Host } from "./host.ts";
import { Journal } from "./journal.ts";
import type { Ending, Gap, PermitRecord, Proof, ShutdownStep } from "./manifest.ts";
import { ECHO_MS, namesOf, type Overseer, SupervisedNode } from "./node.ts";

export interface SupervisorOptions extends Omit<EvidenceContext, "wasReady" | "evidence" | "robotEpoch"> {
  readonly attended: boolean;
}

const STOPPED_IN: Readonly<Record<string, readonly Role[]>> = {
  STOPPING_RUNTIME: ["runtime"],
  STOPPING_POLICIES: ["policy"],
  STOPPING_ESTIMATORS: ["estimator"],
  STOPPING_BRIDGES: ["bridge"],
  STOPPING_REST: ["recorder", "dashboard", "other"],
};

/** Runs a graph of nodes through a host. An event costs only as much as the nodes that it changes. */
export class Supervisor implements Overseer {
  readonly host: Host;
  readonly journal: Journal;
  readonly terms: SupervisorOptions & { robotEpoch: number; evidence: Record<string, Evidence | undefined> };
  private readonly nodes = new Map<string, SupervisedNode>();
  private readonly runtime: SupervisedNode | undefined;
  private readonly critical: readonly SupervisedNode[];
  private readonly unready: Set<SupervisedNode>;
  private readonly chart = new ChartRun(bringupChart, undefined);
  private readonly queue: (() => void)[] = [];
  private readonly gaps = new Map<SupervisedNode, readonly (string | number)[]>();
  private snapshot = { atMs: 0, proofs: [] as Proof[] };
  /** The node that cost the permit. */
  private loss = { node: "supervisor", why: "" };
  private revokedAtMs = -Infinity;
  private ending: Ending | null = null;
  private hasStarted = false;
  /** Set at once, while the end itself waits for its turn. */
  private isEndAsked = false;
  private isPromotionBlocked = false;
  private serial = 0;
  private stepsLeft: number;

  constructor(options: SupervisorOptions, host: Host) {
    this.host = host;
    this.journal = new Journal(host);
    this.terms = { ...options, robotEpoch: 1, evidence: Object.create(null) };
    for (const [name, settings] of Object.entries(options.nodes))
      this.nodes.set(name, new SupervisedNode(name, settings, this));
    this.link();
    const all = [...this.nodes.values()];
    this.runtime = all.find(({ settings }) => settings.role === "runtime");
    this.critical = all.filter(({ settings }) => isCritical(settings));
    this.unready = new Set(this.critical);
    this.stepsLeft = all.length;
    for (const node of all) node.show();
  }

  get isEnding(): boolean {
    return this.ending !== null;
  }

  start(): void {
    this.enqueue(() => {
      if (this.hasStarted || this.isEnding) return;
      this.hasStarted = true;
      this.journal.addTransition([], this.chart.state, "The bring-up began.");
      for (const node of this.nodes.values()) this.enqueue(node.tryStart);
    });
  }

  /** It counts only once all is ready again, so it is never saved up for later. */
  resume(): void {
    this.enqueue(() => {
      this.send({ type: "person.resume" }, "A person resumed.");
      this.tryPermit();
    });
  }

  end(ending: Ending): void {
    this.isEndAsked = true;
    this.enqueue(() => this.beginEnd(ending));
  }

  enqueue(act: () => void): void {
    if (this.queue.push(act) > 1) return;
    try {
      for (const next of this.queue) next();
    } finally {
      this.queue.length = 0;
    }
  }

  proved({ name, settings }: SupervisedNode, { evidence, heardAtMs }: Proof): void {
    this.terms.evidence[name] = evidence;
    // A probe repeats the one tick that it saw.
    if (settings.role === "bridge" && evidence.tick !== this.journal.robot?.tick)
      this.journal.robot = { epoch: this.terms.robotEpoch, tick: Number(evidence.tick), atMs: heardAtMs };
  }

  opened(node: SupervisedNode): void {
    const gap = this.gaps.get(node);
    if (gap) this.journal.set([...gap, "toMs"], this.host.nowMs());
    this.gaps.delete(node);
    this.unready.delete(node);
    this.showRuntime();
    this.enqueue(this.tryPermit);
    if (node.state === "DONE" && --this.stepsLeft === 0)
      this.end({ kind: "finished", why: "Every step is done." });
  }

  closed(node: SupervisedNode, why: string): void {
    if (isCritical(node.settings)) {
      this.unready.add(node);
      const sentence = `Node "${node.name}" ${why}.`;
      if (this.chart.state === "PERMITTED") this.loss = { node: node.name, why: sentence };
      this.send({ type: "critical.lost" }, sentence);
    }
    this.terms.evidence[node.name] = undefined;
    if (node.settings.once) this.stepsLeft++;
    if (isWatcher(node.settings) && !this.isEnding) this.openGap(node, why);
  }

  failed(node: SupervisedNode, why: string): void {
    this.blockPromotion(node, why);
    const restarted = [...restartedWith(node, this.nodes.values())];
    for (const other of restarted)
      other.send({ type: "recycle" }, `restarts with "${node.name}", which ${why}`);
    if (!restarted.some(({ settings }) => settings.role === "bridge")) return;
    this.blameBridge(node);
    this.journal.robot = null;
    this.journal.set(["robotEpoch"], ++this.terms.robotEpoch);
  }

  gaveUp({ name, settings, dependents, bridgeFailure }: SupervisedNode, why: string): void {
    // With nothing else left to run, the bring-up would wait for ever.
    const isLast = [...this.nodes.values()].every(({ state }) => state === "FAILED" || state === "DONE");
    if (!isCritical(settings) && dependents.length === 0 && !isLast) return;
    const times = settings.restarts === 1 ? "once" : `${settings.restarts} times`;
    const tries = settings.restarts === 0 ? "" : ` It was restarted ${times}.`;
    const fix =
      settings.command && why.endsWith(FIRST_EVIDENCE)
        ? " A program must write a line of JSON to the descriptor in REINS_EVIDENCE_FD, or have a probe."
        : "";
    const own = `Node "${name}" ${why}.${tries} See logs/${name}.log.${fix}`;
    this.end({ kind: "failed", why: bridgeFailure ? `${bridgeFailure} ${own}` : own });
  }

  finished(why: string): void {
    this.beginEnd({ kind: "finished", why });
  }

  /** A sound bridge stays until the runtime has brought the robot to rest. */
  beforeStop(node: SupervisedNode, stop: () => void): void {
    if (this.runtime && node.settings.role === "bridge" && node.state === "RECYCLING")
      this.runtime.whenGone(stop);
    else stop();
  }

  private link(): void {
    const domains = new Map<string, SupervisedNode[]>();
    for (const node of this.nodes.values()) {
      for (const need of new Set(node.settings.needs)) node.need(this.nodes.get(need) as SupervisedNode);
      const name = node.settings.domain ?? node.name;
      const domain = domains.get(name) ?? [];
      domain.push(node);
      domains.set(name, domain);
      node.domain = domain;
    }
  }

  /** The permit is revoked at the first news, which may be from a node that only lost its bridge. */
  private blameBridge({ name }: SupervisedNode): void {
    const cause = this.nodes.get(this.loss.node)?.bridgeFailure;
    if (!cause || this.host.nowMs() - this.revokedAtMs > ECHO_MS) return;
    this.loss = { node: name, why: `${cause} ${this.loss.why}` };
    this.journal.set(["permits", this.serial - 1, "revoked", "why"], this.loss.why);
  }

  private blockPromotion({ name, settings }: SupervisedNode, why: string): void {
    if (settings.role !== "recorder" || this.isPromotionBlocked) return;
    this.isPromotionBlocked = true;
    this.journal.set(["promotionBlocked"], `Recorder "${name}" ${why}.`);
  }

  private openGap(node: SupervisedNode, why: string): void {
    this.blockPromotion(node, why);
    if (this.gaps.has(node)) return;
    const gap: Gap = { node: node.name, fromMs: this.host.nowMs(), toMs: null };
    this.gaps.set(node, this.journal.add(["gaps"], gap));
  }

  private readonly tryPermit = (): void => {
    if (
      !this.runtime ||
      this.unready.size > 0 ||
      this.isEndAsked ||
      this.isEnding ||
      this.chart.state === "PERMITTED"
    )
      return;
    // Each was judged against the others as they were then. They must also agree now.
    for (const node of this.critical) node.judgeAgain();
    const atMs = this.host.nowMs();
    const proofs = this.critical.flatMap((node) => node.proofAt(atMs, this.tryPermit) ?? []);
    if (proofs.length < this.critical.length) return;
    this.snapshot = { atMs, proofs };
    this.send({ type: "snapshot.whole" }, "All evidence is current.");
  };

  private beginEnd(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    if (this.chart.state === "PERMITTED") this.loss = { node: "supervisor", why: ending.why };
    this.send({ type: "end" }, ending.why);
    this.journal.set(["ending"], ending);
    for (const node of this.nodes.values())
      if (!node.isRunning) node.send({ type: "shutdown" }, "is shut down");
  }

  private send(event: BringupEvent, why: string): void {
    const effects = this.chart.step(event);
    if (!effects) return;
    // Nothing comes before a revocation, and nothing after the seal.
    if (effects[0] === "revoke") this.revoke();
    this.journal.addTransition([], this.chart.state, why);
    this.host.showState(this.chart.state, why);
    this.showRuntime();
    for (const effect of effects) this.act(effect);
  }

  private act(effect: BringupEffect["type"]): void {
    if (effect === "permit") this.permit();
    else if (effect === "step") this.beginStep();
    else if (effect === "seal" && this.ending) this.host.seal(this.ending);
    else if (effect === "callPerson" && !this.terms.attended) {
      const why = `${this.loss.why} All is ready again, but only a person restores authority, and none attends.`;
      this.end({ kind: "failed", why });
    }
  }

  private permit(): void {
    const { configGeneration, robotEpoch } = this.terms;
    const { atMs: issuedAtMs, proofs: snapshot } = this.snapshot;
    const serial = ++this.serial;
    const permit: PermitRecord = {
      serial,
      configGeneration,
      robotEpoch,
      issuedAtMs,
      snapshot,
      revoked: null,
    };
    // Written first, so that no command can point to a permit that the manifest lacks.
    this.journal.add(["permits"], permit);
    // A write that fails asks for the end.
    if (this.isEndAsked) return;
    this.host.permit(permit, this.backedUntilMs);
    for (const node of this.nodes.values()) {
      if (!isWatcher(node.settings) || node.state === "READY" || node.state === "DONE") continue;
      this.openGap(node, "was not ready when the robot was permitted to move");
    }
  }

  private readonly backedUntilMs = (): number =>
    this.critical.reduce(
      (first, { life }) => Math.min(first, life?.proof?.expiresAtMs ?? Infinity),
      Infinity,
    );

  private revoke(): void {
    const { node, why } = this.loss;
    this.host.revoke(node, why, this.ending?.kind === "interrupted");
    this.revokedAtMs = this.host.nowMs();
    this.journal.set(["permits", this.serial - 1, "revoked"], { atMs: this.revokedAtMs, why });
  }

  private showRuntime(): void {
    const { runtime, unready } = this;
    if (!runtime) return;
    const { state } = this.chart;
    const needed = unready.size > 0 ? `a permit, which needs ${namesOf(unready)}` : "a permit";
    const awaits = state === "AWAITING_PERSON" ? "a person to resume" : needed;
    runtime.awaits = state === "PERMITTED" || this.isEnding ? null : awaits;
    runtime.show();
  }

  private beginStep(): void {
    const step = this.chart.state;
    const fromMs = this.host.nowMs();
    const over = (inTime: boolean): void =>
      this.enqueue(() => {
        if (this.chart.state !== step) return;
        const done: ShutdownStep = { step, fromMs, toMs: this.host.nowMs(), inTime };
        this.journal.add(["shutdown"], done);
        this.send({ type: "step.over" }, this.ending?.why ?? "");
      });
    if (step === "CLOSING_GATE") this.awaitHold(over);
    else this.stopAll(STOPPED_IN[step], over);
  }

  private awaitHold(over: (inTime: boolean) => void): void {
    const { runtime, host } = this;
    const cancel = host.after(1000 * (runtime?.settings.stop.graceS ?? 0), () => over(false));
    const held = (): void => {
      cancel();
      over(true);
    };
    if (runtime?.state === "READY") host.awaitHold(held);
    else held();
  }

  private stopAll(roles: readonly Role[], over: (inTime: boolean) => void): void {
    const nodes = [...this.nodes.values()].filter(
      ({ settings, life }) => roles.includes(settings.role) && life?.child,
    );
    let left = nodes.length;
    if (left === 0) over(true);
    for (const node of nodes) {
      node.send({ type: "shutdown" }, "is shut down");
      node.whenGone(() => --left === 0 && over(nodes.every(({ life }) => life?.endedInTime)));
    }
  }
}
