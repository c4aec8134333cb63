import { writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Observable } from "rxjs";
import { commandKindOf } from "../../actors/cell/command-kind.ts";
import type { CommandKind } from "../../actors/cell/robot.ts";
import { Core, type CoreOptions, chartsOf } from "../../actors/core.ts";
import type { Input } from "../../actors/inputs.ts";
import { type CommandPacket, type Reading, TOPICS, type Topic, type Topics } from "../../actors/packets.ts";
import type { Robot } from "../../actors/ports.ts";
import { InputError, messageOf } from "../errors.ts";
import { FaultInjector } from "../faults/injector.ts";
import { IN_PROCESS_FAULTS, parseFault } from "../faults/spec.ts";
import type { Ledger } from "../ledger/ledger.ts";
import { LedgerLink } from "../ledger/link.ts";
import { ledgerFor } from "../ledger/place.ts";
import type { MissionActions } from "../mission/action.ts";
import { ActionLink } from "../mission/action-link.ts";
import type { Deliver, PolicyPort } from "../policy/link.ts";
import { CommandHash } from "../record/command-hash.ts";
import { FaultHistory } from "../record/explain/fault-history.ts";
import { Figures } from "../record/figures.ts";
import { type FileRecorder, openRecorder } from "../record/recorder.ts";
import { type ExecutorFacts, factsOf } from "../remote/facts.ts";
import { PictureWait } from "../remote/picture-wait.ts";
import { RemoteBaseLink } from "../remote/remote-base-link.ts";
import { RemoteLink } from "../remote/remote-link.ts";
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
import { LocalBaseLink } from "./local-base-link.ts";
import { Lateness } from "./pace.ts";
import { RobotLink } from "./robot-link.ts";
import { SceneLink } from "./scene-link.ts";
import { summarise, withLoss } from "./summarise.ts";
import { SUMMARY_FILE, type Summary } from "./summary.ts";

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
  private readonly receiveOnly: boolean;
  private readonly expiry: Expiry | null;
  private readonly allowlist: Allowlist;
  private readonly figures: Figures;
  private readonly hash = new CommandHash();
  private readonly history = new FaultHistory();
  /** Topics and packets in turn. They are recorded once the tick's command is on its way. */
  private readonly heldBack: (Topic | Topics[Topic])[] = [];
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
    const local = arm && faults.find(({ kind }) => IN_PROCESS_FAULTS.includes(kind));
    if (local) throw new InputError(`fault "${local.kind}" acts on a driver in this process. Leave it out.`);
    if (arm && arm.cell.hash !== cell.hash)
      throw new InputError("`robot` was connected for another cell. Pass `robotAt` the cell that runs.");
    this.link = arm
      ? new RemoteLink(arm, this.inbox, leave, { kind: this.kind, seed, sent: this.core.sent })
      : new RobotLink(this.faults?.robot ?? robot, cell, this.inbox, leave, this.kind);
    if (options.ledger !== undefined && !skill.isMission)
      throw new InputError(
        `Only a mission keeps a ledger, and skill "${skill.name}" is none. Leave the ledger out.`,
      );
    this.ledger = skill.isMission ? new LedgerLink(cell, this.core, this.inbox) : null;
    this.base = arm?.base
      ? new RemoteBaseLink(arm.base, this.inbox, leave, seed, bus)
      : cell.base
        ? new LocalBaseLink(robot.base, cell, cell.base, this.inbox, !this.receiveOnly, bus)
        : null;
    const navigator = options.navigator ?? arm?.base?.navigator ?? undefined;
    this.actions = ActionLink.of({ ...options, navigator }, skill, bus);
    this.figures = new Figures(skill, cell.robot.rateHz, cell.limits.isGripper);
    for (const topic of TOPICS) this.stream(topic).subscribe((packet) => this.keep(topic, packet));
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

  /** Opens the ledger and the record. Whichever is refused, the ledger is left as it was. */
  async openFiles(): Promise<void> {
    const link = this.receiveOnly ? null : this.ledger;
    const ledger = link && (await ledgerFor(this.options, this.trial !== null || this.executor !== null));
    if (!link || !ledger) return this.openRecord();
    try {
      await this.openRecord();
      await link.begin(ledger);
    } catch (error) {
      await Promise.allSettled([ledger.close(), this.recorder?.seal(this.summary())]);
      throw error;
    }
    if (!link.isBarred) return;
    this.withdrawLeave();
    this.ending.isBarred = true;
  }

  private async openRecord(): Promise<void> {
    const { record, cell, seed, episodes, clock, faults, policyLabel: policy, supervision } = this.options;
    if (record === undefined) return;
    const { receiveOnly, trial, executor } = this;
    const header = { cell, skill: this.core.skill.name, seed, episodes, clock, receiveOnly, faults, policy };
    this.recorder = await openRecorder(record, {
      ...header,
      ...(trial && { trial }),
      ...(executor && { executor }),
      ...(supervision && { supervision }),
    });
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

  /** Seals the record. A record that turns out not to be whole takes a success with it. */
  async finish(): Promise<Summary> {
    const { recorder } = this;
    this.keepHeldBack();
    const summary = await this.closeLedger(this.summary());
    if (!recorder) return summary;
    await recorder.seal({ ...summary, record: null });
    const sealed = recorder.lost && !this.lossReported ? withLoss(summary, recorder.lost) : summary;
    const text = `${JSON.stringify(sealed, null, 2)}\n`;
    return writeFile(join(dirname(recorder.file), SUMMARY_FILE), text, { flag: "wx" }).then(
      () => sealed,
      (error) => withLoss(summary, `The summary could not be saved: ${messageOf(error)}.`),
    );
  }

  /** A success that the ledger does not hold would be an unfinished mission to the next run. */
  private async closeLedger(summary: Summary): Promise<Summary> {
    const failure = await this.ledger?.close(summary);
    const closed = { ...summary, ledger: this.ledger?.report ?? null };
    return failure ? withLoss(closed, failure, "LEDGER_FAILED") : closed;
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

  private keep<Name extends Topic>(topic: Name, packet: Topics[Name]): void {
    if (this.isSending) return void this.heldBack.push(topic, packet);
    if (topic === "reason")
      this.recorder?.write("reason", this.link.remarked(packet as Topics["reason"], this.base?.problem));
    else this.recorder?.write(topic, packet);
    this.figures.write(topic, packet);
    if (topic === "command") this.hash.add(packet as CommandPacket);
  }

  private keepHeldBack(): void {
    const { heldBack } = this;
    this.isSending = false;
    for (let at = 0; at < heldBack.length; at += 2)
      this.keep(heldBack[at] as Topic, heldBack[at + 1] as Topics[Topic]);
    heldBack.length = 0;
  }

  private loss(message: string): Input {
    this.lossReported = true;
    return { type: "watchdog", code: "LOG_LOST", message };
  }

  private summary(): Summary {
    const { history, figures, hash, allowlist, faults, episodes } = this;
    return summarise(this, { history, figures, hash, allowlist, faults, episodes });
  }
}
