import type { Finding } from "../../machines/reasons.ts";
import type { Facts, Lease, Truth } from "../../machines/signals.ts";
import { exitsOf, factsOf, restartNeedsOf, type TaskEvent, type TaskSnapshot } from "../../machines/task.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { poseOf, shapeOf } from "../cell/resolve-world.ts";
import { isEpisodeCard } from "../episodes/cards.ts";
import type { HeldPart, Pose } from "../geometry/model.ts";
import { composePoses, invertPose } from "../geometry/pose.ts";
import type { InputOf } from "../inputs.ts";
import { ActionFollower, hasAction } from "../mission/action-follower.ts";
import { MissionEvidence } from "../mission/mission-evidence.ts";
import { unmetIn } from "../mission/unmet.ts";
import { intendedOf, OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { NEXT_TICK, RoutePlayer } from "../route-player.ts";
import { textOf } from "../thrown.ts";
import { Job, type Work } from "../work.ts";
import { Evidence } from "./evidence.ts";
import { GripEvidence } from "./grip.ts";
import type { Extension } from "./guards.ts";
import { MovePlanner } from "./move-planner.ts";

const VALIDATE_TIMEOUT_MS = 2000;
/** How long a card with no timeout waits for its evidence once its moves are done. */
const EVIDENCE_TIMEOUT_MS = 1000;

/** Feeds the task chart with evidence, and supplies the planned motion of the cards that it holds. */
export class TaskOwner extends OwnerActor {
  private readonly evidence: Evidence;
  private readonly grip: GripEvidence | null;
  private readonly planner: MovePlanner;
  private readonly player: RoutePlayer;
  private readonly job = new Job();
  private readonly failedGuards = new Set<string>();
  private readonly mission: MissionEvidence | null;
  private action: ActionFollower | null = null;
  private card: Card | null = null;
  private attempt = 1;
  private held: HeldPart | null = null;
  private offers: readonly Pose[] | null = null;
  private still = false;
  /** The facts that matter now, and what the chart was last told of each. */
  private watched: readonly string[] = [];
  private told: (Truth | undefined)[] = [];
  private timeoutAtMs = Infinity;
  private deadlineAtMs = Infinity;
  private started = false;

  constructor(context: OwnerContext, extension: Extension | undefined) {
    super("task", context);
    const { bus, cell, skill } = context;
    this.evidence = new Evidence(context, extension?.guards ?? {}, (guard, error) =>
      this.noteGuard(guard, error),
    );
    this.grip = GripEvidence.of(cell);
    this.planner = new MovePlanner(context, this.evidence);
    this.player = new RoutePlayer(bus, "task");
    this.mission = MissionEvidence.of(context, this.evidence, (finding) => this.note(finding));
    this.onInput("mission.resumed", (resumed) => this.mission?.recall(resumed));
    this.onInput("inspection", ({ inspection }) => this.mission?.add(inspection));
    this.onInput("action", (input) => this.hearAction(input));
    this.onInput("sighting", ({ sighting }) => this.evidence.sightings.add(sighting));
    this.onSignal("card.entered", ({ card, attempt }) => this.enter(skill.card(card.name), attempt));
    this.onSignal("card.left", () => this.watch(null, Infinity));
    this.onSignal("task.suspend", () => this.watch(null, Infinity));
    this.onSignal("task.resume", () => this.watch(null, VALIDATE_TIMEOUT_MS));
    this.onSignal("person.resume", () => this.startDeadline());
    this.onSignal("episode.started", () => this.startDeadline());
    this.onSignal("lease.revoked", () => this.dropMotion());
    this.onSignal("lease.granted", ({ lease }) => {
      if (!this.card || lease.holder !== this.card.holder) return;
      this.evidence.attested.set("modeAcknowledged", lease.mode === this.card.mode);
      if (lease.holder === "task") this.beginMotion(this.card, lease);
    });
    this.listen(bus.evidence$, ({ fact, truth }) => this.evidence.attested.set(fact, truth));
    this.listen(bus.offer$, ({ poses }) => {
      this.offers = poses;
    });
    this.listen(bus.ruling$, (ruling) => {
      this.player.ruling = ruling;
    });
    this.listen(bus.step$, (step) => {
      this.player.step = step;
    });
  }

  override sense(state: StatePacket): void {
    this.still = state.still;
    if (this.grip) {
      this.grip.update(state.q, this.context.sent.position, state.t);
      this.attest("gripped", this.grip.gripped);
      this.attest("gripperOpen", this.grip.open);
    }
    if (!this.started && !this.isKeptWaiting) this.start();
    this.mission?.update(state, this.cardAhead());
    if (this.watched.length > 0) this.weighEvidence(state);
    if (this.action?.failure) this.failCard(this.action.failure);
    if (state.t > this.timeoutAtMs) this.timeOut();
    else if (state.t > this.deadlineAtMs && this.card && !isEpisodeCard(this.card.name)) this.missDeadline();
  }

  override supply(): void {
    this.action?.supply();
  }

  override work(budget: number): void {
    this.mission?.work(budget);
    this.job.advance(budget);
  }

  private get isKeptWaiting(): boolean {
    const { attested } = this.evidence;
    return attested.get("statementPending") === true || attested.get("permitPending") === true;
  }

  private tell(event: TaskEvent): void {
    this.send(event);
  }

  private start(): void {
    this.started = true;
    this.startDeadline();
    if (!(this.snapshot as TaskSnapshot).matches("IDLE")) return;
    this.watch(null, VALIDATE_TIMEOUT_MS);
    this.tell({ type: "start" });
  }

  private startDeadline(): void {
    this.deadlineAtMs = this.bus.nowMs + 1000 * (this.context.skill.deadlineS ?? Infinity);
  }

  /** With no card and no timeout the task is at a hold or at its end, and watches nothing. */
  private watch(card: Card | null, timeoutMs: number): void {
    this.dropMotion();
    this.card = card;
    this.offers = null;
    this.timeoutAtMs = this.bus.nowMs + timeoutMs;
    this.watched = card || timeoutMs < Infinity ? factsOf(this.context.skill, card) : [];
    this.told = [];
    this.evidence.enter(card);
    this.mission?.enter(card);
    this.evidence.attested
      .set("movesDone", false)
      .set("actionDone", false)
      .set("modeAcknowledged", "unknown");
  }

  /** The card in force or, while the task validates, the one that it would enter. */
  private cardAhead(): Card | null {
    if (this.card || this.watched.length === 0) return this.card;
    const { skill } = this.context;
    return skill.card((this.snapshot as TaskSnapshot).context.resumeAt ?? skill.cards[0].name);
  }

  private beginMotion(card: Card, { epoch }: Lease): void {
    const { mission } = this.context.cell;
    this.action =
      mission && hasAction(card) ? new ActionFollower(this.context, mission.navigation, card, epoch) : null;
    this.job.start(this.action ? this.runAction(this.action) : this.runMoves(card));
  }

  private dropMotion(): void {
    this.job.cancel();
    this.action = null;
  }

  private hearAction({ epoch, news }: InputOf<"action">): void {
    if (epoch === this.action?.epoch) this.action.hear(news);
    else if (news.kind === "failed")
      this.note({ code: "ACTION_FAILED", message: `The action of an earlier lease ${news.text}.` });
  }

  private enter(card: Card, attempt: number): void {
    this.watch(card, 1000 * (card.timeoutS ?? Infinity));
    this.attempt = attempt;
    if (card.holding !== this.held?.name) this.held = card.holding ? this.heldPart(card.holding) : null;
    this.planner.clearance.configure(card.touch, this.held);
    this.bus.scene$.next(
      this.bus.packet("task", { touches: card.touch, held: this.held, toolSpeedMps: card.toolSpeedMps }),
    );
  }

  /** Where the part was seen in the gripper or, unseen, where its grasp puts it. */
  private heldPart(name: string): HeldPart {
    const part = this.context.cell.world.parts[name];
    const seen = this.evidence.sightings.pose(name, this.bus.nowMs);
    const tool = this.evidence.toolPose(this.context.sent.position);
    const pose = seen ? composePoses(invertPose(tool), seen) : invertPose(poseOf(part.grasp));
    return { name, shape: shapeOf(part), pose };
  }

  private weighEvidence(state: StatePacket): void {
    const { watched, told } = this;
    let changed = false;
    for (let index = 0; index < watched.length; index++) {
      const truth = this.evidence.truthOf(watched[index], state);
      changed ||= truth !== told[index];
      told[index] = truth;
    }
    if (changed)
      this.tell({
        type: "evidence",
        facts: this.facts,
        ...(this.mission && { details: this.mission.details }),
      });
  }

  private get facts(): Facts {
    return Object.fromEntries(this.watched.map((fact, index) => [fact, this.told[index] ?? "unknown"]));
  }

  /** A mission retries only on evidence, and names its own missing evidence as the cause. */
  private fail(why: string, ways: readonly (readonly string[])[] = []): void {
    const { mission, facts, card } = this;
    const unmet = mission && unmetIn(ways, facts);
    const subject = this.cardAhead()?.name;
    if (unmet) {
      const message = `${subject}: ${mission.details[unmet.fact]}.`;
      this.tell({ type: "recover", finding: { code: unmet.code, subject, message } });
    } else if (card) this.tell({ type: "card.failed", why, ...(mission && { facts }) });
    else this.raise({ code: "PRECONDITION_FAILED", message: `The skill cannot start or resume: ${why}.` });
  }

  private timeOut(): void {
    const known = this.watched.map((fact, index) => `${fact} is ${this.told[index]}`).join(", ");
    this.timeoutAtMs = Infinity;
    const { skill } = this.context;
    const { card, action } = this;
    const ways = card
      ? exitsOf(skill, card).map(({ when }) => when)
      : [restartNeedsOf(skill, this.cardAhead()?.name ?? "")];
    this.fail(card ? (action?.lateness ?? `it timed out${known && ` (${known})`}`) : known, ways);
  }

  private missDeadline(): void {
    const { name, deadlineS } = this.context.skill;
    const message = `${name} was not done within its ${deadlineS} s.`;
    this.raise({ code: "SKILL_DEADLINE", subject: name, bound: deadlineS, message });
  }

  private *runMoves(card: Card): Work<void> {
    while (card.offer && !this.offers) yield NEXT_TICK;
    const offer = this.offers?.[this.attempt - 1];
    if (card.offer && !offer) return this.fail("the policy offers no pose for this try");
    for (const move of card.moves) {
      while (!intendedOf(this.context).atRest) yield NEXT_TICK;
      const route = yield* this.planner.plan(move, offer);
      const failure = "code" in route ? route : yield* this.player.play(route, card.toolSpeedMps);
      if (failure) return this.failCard(failure);
    }
    if (card.moves.length > 0 && card.timeoutS === undefined)
      this.timeoutAtMs = this.bus.nowMs + EVIDENCE_TIMEOUT_MS;
    while (!this.still) yield NEXT_TICK;
    this.evidence.attested.set("movesDone", true);
  }

  private *runAction(action: ActionFollower): Work<void> {
    const refusal = yield* action.play(this.player);
    if (refusal) return this.failCard(refusal);
    while (this.card?.action && !this.still) yield NEXT_TICK;
    this.evidence.attested.set("actionDone", true);
  }

  private failCard(finding: Finding): void {
    this.note(finding);
    this.fail(finding.message.replace(/\.$/, ""));
  }

  private noteGuard(guard: string, error: unknown): void {
    if (this.failedGuards.has(guard)) return;
    this.failedGuards.add(guard);
    this.note({ code: "GUARD_ERROR", subject: guard, message: `${guard} threw: ${textOf(error)}` });
  }
}
