import type { AnyMachineSnapshot } from "xstate";
import type { RecoveryBounds } from "../machines/fallback.ts";
import type { ReasonCode } from "../machines/reasons.ts";
import { type ChartChanges, type ChartSet, chartsFor, wiringOf } from "../machines/root.ts";
import type { ChartName } from "../machines/routing.ts";
import { AuthorityOwner } from "./authority/authority-owner.ts";
import type { Supervision } from "./authority/permit.ts";
import { PermitKeeper } from "./authority/permit-keeper.ts";
import { StanceKeeper } from "./basin/stance-keeper.ts";
import { Bus } from "./bus.ts";
import type { Cell } from "./cell/cell.ts";
import type { Skill } from "./cell/resolve-skill.ts";
import { contactOwnerFor } from "./contact/contact-owner.ts";
import { Crew } from "./crew.ts";
import { skillToRun } from "./episodes/cards.ts";
import { EpisodeKeeper } from "./episodes/episode-keeper.ts";
import { FallbackOwner } from "./fallback/fallback-owner.ts";
import { FeasibilityOwner } from "./feasibility/feasibility-owner.ts";
import { Gate } from "./gate/gate.ts";
import { FoldedTest } from "./geometry/folded.ts";
import { HumanOwner } from "./human/human-owner.ts";
import { AFTER_SEND, BEFORE_SEND, STOPS } from "./input-order.ts";
import type { Input, InputOf } from "./inputs.ts";
import { IntentKeeper } from "./mission/intents.ts";
import { StepLimits } from "./motion/limits.ts";
import { MotionState } from "./motion/state.ts";
import { copyOf } from "./numbers.ts";
import { type Outcome, outcomeOf, stopOutcome } from "./outcome.ts";
import type { OwnerContext } from "./owner.ts";
import type { CommandPacket, Reading, StatePacket } from "./packets.ts";
import { ProposerOwner } from "./proposer/proposer-owner.ts";
import { BackOff } from "./safety/back-off.ts";
import { SafetyOwner } from "./safety/safety-owner.ts";
import { StateFeed } from "./state-feed.ts";
import { type Inspector, Switchboard, statePath } from "./switchboard.ts";
import type { Extension } from "./task/guards.ts";
import { TaskOwner } from "./task/task-owner.ts";

export interface CoreOptions {
  readonly cell: Cell;
  readonly skill?: string;
  readonly seed: number;
  /** How many times to play the skill, each from the start pose. */
  readonly episodes?: number;
  /** States are stamped and published, and nothing else happens. */
  readonly receiveOnly: boolean;
  /** Why, for the record. */
  readonly refusal?: string | null;
  /** With it, no lease is offered and the task does not start without a permit. */
  readonly supervision?: Supervision;
  readonly extension?: Extension;
  readonly inspect?: Inspector;
  /** For a story alone. */
  readonly charts?: ChartChanges;
}

/** Each owner's budget for longer jobs, as a share of the period. */
const WORK_UNITS_PER_S = 150_000;

const isTeleport = ({ type }: Input): boolean => type === "teleport";

export function chartsOf(cell: Cell, skill: Skill): ChartSet {
  const bounds: RecoveryBounds = {
    maxRecoveries: skill.fallbacks.includes("resume") ? cell.recovery.maxRecoveries : 0,
    maxReplans: skill.fallbacks.includes("replan") ? cell.recovery.maxReplans : 0,
    mayRetreat: skill.fallbacks.includes("retreat"),
  };
  return chartsFor(skill, bounds);
}

/** A function of the cell, the seed and the stamped inputs: the same again gives the same commands. */
export class Core {
  readonly bus = new Bus();
  readonly skill: Skill;
  readonly limits: StepLimits;
  readonly sent: MotionState;
  readonly switchboard: Switchboard;
  private readonly feed: StateFeed;
  private readonly gate: Gate;
  /** Null when the cell has a taught rest pose. */
  private readonly folded: FoldedTest | null;
  private readonly crew: Crew;
  private readonly episodes: EpisodeKeeper | null;
  private readonly permit: PermitKeeper | null;
  private readonly budget: number;
  private inputs: readonly Input[] = [];
  private hasState = false;
  private endedAs: Outcome | null = null;

  constructor(private readonly options: CoreOptions) {
    const { cell, seed, extension, inspect } = options;
    const { bus } = this;
    const onCrash = (chart: ChartName, error: unknown): void => this.crew.onCrash(chart, error);
    this.skill = skillToRun(cell, options.skill, options.episodes);
    this.limits = new StepLimits(cell.limits, cell.robot.rateHz);
    this.sent = new MotionState(this.limits.count);
    this.budget = WORK_UNITS_PER_S * this.limits.periodS;
    this.feed = new StateFeed(cell, bus);
    const wiring = wiringOf(chartsOf(cell, this.skill), options.charts);
    this.switchboard = new Switchboard(wiring, bus, onCrash, inspect);
    const context: OwnerContext = {
      ...{ cell, skill: this.skill, limits: this.limits, bus, seed, sent: this.sent, onCrash },
      snapshotOf: (chart) => this.snapshotOf(chart),
      say: (source, signal) => this.switchboard.say(source, signal),
    };
    const stance = cell.base ? [new StanceKeeper(context, cell.base)] : [];
    this.gate = new Gate(context, this.feed.kinematics);
    this.folded = cell.robot.rest ? null : new FoldedTest(cell.model, this.skill.world, this.limits);
    const safety = new SafetyOwner(context);
    this.episodes = options.episodes === undefined ? null : new EpisodeKeeper(context, options.episodes);
    this.permit = options.supervision ? new PermitKeeper(context, options.supervision) : null;
    this.crew = new Crew(this.switchboard, this.gate, safety, [
      ...(this.permit ? [this.permit] : []),
      ...stance,
      new HumanOwner(context),
      new FeasibilityOwner(context),
      contactOwnerFor(context),
      new FallbackOwner(context),
      new BackOff(context),
      new TaskOwner(context, extension),
      ...(this.episodes ? [this.episodes] : []),
      ...(this.skill.isMission ? [new IntentKeeper(context)] : []),
      new AuthorityOwner(context, this.permit),
      new ProposerOwner(context),
    ]);
  }

  get outcome(): Outcome {
    if (this.crew.hasLost("fallback")) return "failed";
    const fallback = this.stateOf("fallback");
    const outcome = stopOutcome(fallback) ?? this.endedAs ?? outcomeOf(this.stateOf("task"), fallback);
    return outcome === "succeeded" && this.episodes?.allSucceeded === false ? "running" : outcome;
  }

  /** Whether nothing more will happen unless a person acts. */
  get awaitsPerson(): boolean {
    return this.crew.hasLost("fallback") || this.snapshotOf("fallback").hasTag("awaitingPerson");
  }

  get awaitsFirstPermit(): boolean {
    return this.permit?.awaitsFirst === true;
  }

  get taskEnded(): boolean {
    const { value } = this.snapshotOf("task");
    return value === "SUCCEEDED" || value === "ABORT";
  }

  snapshotOf(chart: ChartName): AnyMachineSnapshot {
    return this.switchboard.actors[chart].getSnapshot();
  }

  /** The first half of a tick. Null until the robot has given a valid state, and when receive-only. */
  tick(nowMs: number, reading: Reading, inputs: readonly Input[]): CommandPacket | null {
    const { bus } = this;
    bus.nowMs = nowMs;
    bus.cycle++;
    this.inputs = inputs;
    const state = this.feed.stamp(reading);
    bus.state$.next(state);
    const isFirst = state.valid && !this.hasState;
    const startsAfresh =
      (isFirst && !this.gate.isReseeded) || this.options.receiveOnly || inputs.some(isTeleport);
    if (state.valid && startsAfresh) this.sent.restAt(state.q);
    this.hasState ||= state.valid;
    if (state.stop) this.gate.latch();
    if (this.options.receiveOnly && bus.cycle === 0) this.noteRefusal();
    this.take(STOPS);
    if (isFirst) this.takeRestIfFolded(copyOf(this.sent.position));
    this.crew.guard(state);
    this.take(BEFORE_SEND);
    if (this.options.receiveOnly) return null;
    const usable = this.feed.usable(state);
    return usable && this.command(usable);
  }

  /** The second half, once the command is on its way: admission, path checks and planning. */
  afterSend(): void {
    this.take(AFTER_SEND);
    if (!this.hasState || this.options.receiveOnly || this.endedAs) return;
    this.crew.work(this.budget);
  }

  close(): void {
    this.switchboard.stop();
    this.bus.complete();
  }

  private command(state: StatePacket): CommandPacket {
    this.crew.keepCrashesInForce();
    if (!this.endedAs) this.crew.makeStep(state);
    const command = this.gate.send(state);
    this.bus.command$.next(command);
    return command;
  }

  private takeRestIfFolded(start: readonly number[]): void {
    if (this.folded?.isFolded(start)) this.limits.takeRest(start);
  }

  private noteRefusal(): void {
    const message =
      `${this.options.refusal ?? ""} The robot's state is recorded, and nothing is sent.`.trim();
    this.switchboard.say("safety", { type: "notice", finding: { code: "RECEIVE_ONLY", message } });
  }

  private take(types: readonly Input["type"][]): void {
    if (this.inputs.length === 0) return;
    for (const type of types) {
      for (const input of this.inputs) {
        if (input.type !== type) continue;
        const packet = this.bus.packet("host", { input });
        this.bus.input$.next(packet);
        this.bus.delivery$.next(packet);
        this.obey(input);
      }
    }
  }

  private obey(input: Input): void {
    if (input.type === "end") this.end(input);
    else if (input.type === "executor.stopped") this.gate.reseed(input);
    else if (input.type === "crash") this.crew.doom(input.owner);
    else if (input.type === "script") this.switchboard.scripted = input.charts;
    else if (input.type === "script.event") this.switchboard.send(input);
    else if (input.type === "script.fault")
      this.switchboard.say("host", { type: "fault", reason: input.code });
  }

  private end({ why }: InputOf<"end">): void {
    if (this.endedAs) return;
    const { outcome } = this;
    const cutShort = why === "interrupt" || why === "idle";
    this.endedAs = cutShort && !this.taskEnded && outcome === "running" ? "held" : outcome;
    const note = (code: ReasonCode, message: string): void =>
      this.switchboard.say("host", { type: "notice", finding: { code, message } });
    if (!this.hasState && outcome === "held") note("ROBOT_NOT_READY", "The robot never gave a valid state.");
    if (why === "interrupt" && !this.permit?.wasInterrupted) note("INTERRUPTED", "The run was interrupted.");
    if (why === "idle")
      note("NO_PROGRESS", `${this.bus.card}: nothing has moved, and its evidence has not come.`);
    this.switchboard.say("host", { type: "run.end" });
    this.gate.latch();
  }

  private stateOf(chart: ChartName): string {
    return statePath(this.snapshotOf(chart).value).split(".")[0];
  }
}
