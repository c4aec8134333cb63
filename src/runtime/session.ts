import type { Observable } from "rxjs";
import { commandKindOf } from "../../actors/cell/command-kind.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import { Core, type CoreOptions, chartsOf } from "../../actors/core.ts";
import type { Input } from "../../actors/inputs.ts";
import { type CommandPacket, type Reading, TOPICS, type Topic, type Topics } from "../../actors/packets.ts";
import type { Robot } from "../../actors/ports.ts";
import { InputError } from "../errors.ts";
import { FaultInjector } from "../faults/injector.ts";
import { parseFault } from "../faults/spec.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { LedgerLink } from "../ledger/link.ts";
import type { MissionActions } from "../mission/action.ts";
import { ActionLink } from "../mission/action-link.ts";
import type { Deliver, PolicyPort } from "../policy/link.ts";
import { CommandHash } from "../record/command-hash.ts";
import { FaultHistory } from "../record/explain/fault-history.ts";
import { Figures } from "../record/figures.ts";
import type { Message } from "../record/format/layout.ts";
import type { FileRecorder } from "../record/recorder.ts";
import { type ExecutorFacts, factsOf } from "../remote/facts.ts";
import { PictureWait } from "../remote/picture-wait.ts";
import { armBehind } from "../remote/robot-at.ts";
import type { Truth } from "../sim/simulator.ts";
import { Allowlist } from "../trial/allowlist.ts";
import { Expiry } from "../trial/expiry.ts";
import { allowedIn, judgeTrial, type Trial } from "../trial/hardware-rule.ts";
import { NO_PAPERS, type Papers } from "../trial/papers.ts";
import { StepWatch } from "../trial/step-watch.ts";
import { driverOf, tuplesOf } from "../trial/tuple.ts";
import type { BaseLink } from "./base-link.ts";
import { Clock } from "./clock.ts";
import { Ending } from "./ending.ts";
import { EpisodeTally } from "./episode-tally.ts";
import type { ExecutorLink } from "./executor-link.ts";
import { Inbox } from "./inbox.ts";
import { armLinkTo, baseLinkTo, type LinkParts } from "./links.ts";
import { Lateness } from "./pace.ts";
import { closeRunFiles, openRunFiles } from "./run-files.ts";
import { SceneLink } from "./scene-link.ts";
import { summarise } from "./summarise.ts";
import type { Summary } from "./summary.ts";

export interface SessionOptions extends Omit<CoreOptions, "receiveOnly" | "refusal">, MissionActions {
  readonly robot: Robot & { truth?(): Truth | null };
  readonly policyLabel: string;
  readonly clock: Summary["clock"];
  readonly faults: readonly string[];
  readonly record?: string;
  readonly ledger?: string | Ledger;
  readonly papers?: Papers;
  /** What came of the policy's first handshake, where that was made ahead for a trial card. */
  readonly greeting?: Input;
}

/** One run on the control thread: the core between its robot, its policy and its recorder. */
export class Session {
  readonly options: SessionOptions;
  readonly core: Core;
  readonly kind: CommandKind;
  readonly ending: Ending;
  readonly inbox: Inbox;
  readonly link: ExecutorLink;
  readonly base: BaseLink | null;
  readonly clock: Clock;
  readonly lateness = new Lateness();
  recorder: FileRecorder | null = null;
  policy: PolicyPort | null = null;
  /** All that a run knows of its shadow: on the virtual clock, whether to wait for it. */
  shadow: Pick<PolicyPort, "busy"> | null = null;
  /** In lockstep: the pictures that a tick has to wait for. */
  readonly pictures: PictureWait | null;
  readonly scene: SceneLink | null = null;
  /** Null unless the skill is a mission. */
  readonly ledger: LedgerLink | null;
  private readonly actions: ActionLink | null;
  private readonly episodes: EpisodeTally | null = null;
  /** Null unless the executor is in another process. */
  readonly executor: ExecutorFacts | null;
  private readonly faults: FaultInjector | null;
  /** Null for a simulated robot. */
  readonly trial: Trial | null;
  readonly receiveOnly: boolean;
  private readonly expiry: Expiry | null;
  private readonly allowlist: Allowlist;
  private readonly figures: Figures;
  private readonly hash = new CommandHash();
  private readonly history = new FaultHistory();
  /** Recorded once the tick's command is on its way. */
  private readonly heldBack: Message[] = [];
  private isSending = false;
  private lossReported = false;

  constructor(given: SessionOptions) {
    const arm = armBehind(given.robot);
    // An environment in lockstep always has episodes, and takes no step past the end of one.
    const options = arm?.hello.lockstep ? { ...given, episodes: given.episodes ?? 1 } : given;
    this.options = options;
    const { cell, robot, seed, papers = NO_PAPERS, greeting } = options;
    const trial = judgeTrial({ ...options, papers });
    if (trial && options.faults.length > 0)
      throw new InputError(
        "Faults are never injected into hardware. Leave them out, or use a simulated robot.",
      );
    this.inbox = new Inbox(!arm?.hello.lockstep);
    this.executor = arm && factsOf(arm.connection, arm.base?.connection);
    this.pictures = arm?.hello.lockstep ? new PictureWait(cell, arm.connection) : null;
    const terms = trial?.refusal === null ? trial.card?.terms : undefined;
    this.trial = trial;
    this.receiveOnly = trial !== null && !terms;
    this.expiry = terms ? new Expiry(terms) : null;
    this.allowlist = new Allowlist(
      tuplesOf(cell, { skill: options.skill, driver: driverOf(robot) }),
      allowedIn(trial, papers),
    );
    this.core = new Core({ ...options, receiveOnly: this.receiveOnly, refusal: trial?.refusal });
    const { bus, skill } = this.core;
    const faults = options.faults.map((spec) => parseFault(spec, chartsOf(cell, skill)));
    this.clock = new Clock(options.clock, 1000 / cell.robot.rateHz);
    this.ending = new Ending(this.core, () => this.base);
    this.faults = faults.length > 0 ? new FaultInjector(faults, cell, robot, this.inbox, seed) : null;
    const leave = trial ? (terms?.envelope ?? "receiveOnly") : "simulated";
    this.kind = commandKindOf(cell, skill);
    const parts: LinkParts = { cell, leave, seed, inbox: this.inbox, kind: this.kind, core: this.core };
    this.link = armLinkTo(arm, this.faults?.robot ?? robot, faults, parts);
    if (options.ledger !== undefined && !skill.isMission)
      throw new InputError(
        `Only a mission keeps a ledger, and skill "${skill.name}" is none. Leave the ledger out.`,
      );
    this.ledger = skill.isMission ? new LedgerLink(cell, this.core, this.inbox) : null;
    this.base = baseLinkTo(arm, robot, parts);
    const navigator = options.navigator ?? arm?.base?.navigator ?? undefined;
    this.actions = ActionLink.of({ ...options, navigator }, skill, bus);
    this.figures = new Figures(skill, cell.robot.rateHz, cell.limits.isGripper);
    for (const topic of TOPICS)
      this.stream(topic).subscribe((packet) => this.keep({ topic, packet } as Message));
    bus.request$.subscribe((request) => this.policy?.ask(request));
    bus.signal$.subscribe(({ signal }) => signal.type === "policy.handshake" && this.policy?.handshake());
    if (options.episodes !== undefined) {
      this.episodes = new EpisodeTally(options.episodes);
      this.scene = new SceneLink(robot, this.inbox, bus);
      bus.episode$.subscribe((episode) => this.episodes?.add(episode, robot.truth?.() ?? null));
    }
    bus.reason$.subscribe((reason) => this.history.addReason(reason));
    bus.transition$.subscribe((transition) => {
      this.history.addTransition(transition);
      this.faults?.onTransition(transition);
    });
    if (terms?.step) new StepWatch(terms.step, cell, (stop) => this.inbox.put(stop)).watch(bus);
    if (greeting) this.deliver(greeting, 0);
  }

  /** Where a policy's replies come in. */
  readonly deliver: Deliver = (input, dueMs) => {
    if (this.faults) this.faults.replies.pass(input, dueMs);
    else this.inbox.put(input, dueMs);
  };

  stream<Name extends Topic>(topic: Name): Observable<Topics[Name]> {
    return this.core.bus[`${topic}$`] as unknown as Observable<Topics[Name]>;
  }

  async openFiles(): Promise<void> {
    const link = this.receiveOnly ? null : this.ledger;
    await openRunFiles(this, link);
    if (!link?.isBarred) return;
    this.withdrawLeave();
    this.ending.isBarred = true;
  }

  tick(hostMs?: number): CommandPacket | null {
    const { core, faults, inbox } = this;
    const nowMs = this.clock.advance(hostMs);
    faults?.advance(nowMs);
    const end = this.ending.due(nowMs, faults?.personExpected ?? false);
    if (end) inbox.put(end);
    if (this.recorder?.lost && !this.lossReported) inbox.put(this.loss(this.recorder.lost));
    this.watchExpiry();
    this.actions?.deliver(inbox);
    this.isSending = true;
    const reading = this.read(nowMs);
    const inputs = this.link.reseeder.screen(this.allowlist.screen(inbox.take(nowMs)));
    const command = faults
      ? core.tick(nowMs, faults.reading(reading), faults.inputs(inputs))
      : core.tick(nowMs, reading, inputs);
    this.send(this.ledger?.keyed(command) ?? command, nowMs);
    this.keepHeldBack();
    core.afterSend();
    this.actions?.serve(this.ledger?.key ?? null);
    this.ledger?.flush();
    this.scene?.serve(this.ending.limits.attended === true);
    this.ending.watch(nowMs);
    return command;
  }

  async finish(): Promise<Summary> {
    this.scene?.abandon();
    this.keepHeldBack();
    return closeRunFiles(this, this.lossReported);
  }

  summary(): Summary {
    const { history, figures, hash, allowlist, faults, episodes } = this;
    return summarise(this, { history, figures, hash, allowlist, faults, episodes });
  }

  private read(nowMs: number): Reading {
    if (!this.base) return this.link.read(nowMs);
    const { base, baseT, stop } = this.base.read(nowMs);
    const arm = this.link.read(nowMs);
    const { eventT, valid, q, wrench, wrenchT, trueWrench } = arm;
    return { eventT, valid, q, wrench, wrenchT, trueWrench, stop: stop || arm.stop, base, baseT };
  }

  private send(command: CommandPacket | null, nowMs: number): void {
    const { faults } = this;
    this.base?.send(faults ? faults.command("base", command) : command, nowMs);
    this.link.send(faults ? faults.command("arm", command) : command, nowMs);
  }

  private watchExpiry(): void {
    const expired = this.expiry?.due();
    if (!expired) return;
    this.inbox.put(expired);
    this.withdrawLeave();
  }

  private withdrawLeave(): void {
    this.link.withdrawLeave();
    this.base?.withdrawLeave();
  }

  private keep(message: Message): void {
    if (this.isSending) return void this.heldBack.push(message);
    const { topic, packet } = message;
    if (topic === "reason") this.recorder?.write(topic, this.link.remarked(packet, this.base?.problem));
    else this.recorder?.write(topic, packet);
    this.figures.write(topic, packet);
    if (topic === "command") this.hash.add(packet);
  }

  private keepHeldBack(): void {
    this.isSending = false;
    for (const message of this.heldBack) this.keep(message);
    this.heldBack.length = 0;
  }

  private loss(message: string): Input {
    this.lossReported = true;
    return { type: "watchdog", code: "LOG_LOST", message };
  }
}
