import type { Finding } from "../../machines/reasons.ts";
import type { Truth } from "../../machines/signals.ts";
import { factsOf, type TaskEvent, type TaskSnapshot } from "../../machines/task.ts";
import type { Card } from "../cell/resolve-skill.ts";
import { poseOf, shapeOf } from "../cell/resolve-world.ts";
import { isEpisodeCard } from "../episodes/cards.ts";
import type { HeldPart, Pose } from "../geometry/model.ts";
import { composePoses, invertPose } from "../geometry/pose.ts";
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
    this.onInput("sighting", ({ sighting }) => this.evidence.sightings.add(sighting));
    this.onSignal("card.entered", ({ card, attempt }) => this.enter(skill.card(card.name), attempt));
    this.onSignal("card.left", () => this.watch(null, Infinity));
    this.onSignal("task.suspend", () => this.watch(null, Infinity));
    this.onSignal("task.resume", () => this.watch(null, VALIDATE_TIMEOUT_MS));
    this.onSignal("person.resume", () => this.startDeadline());
    this.onSignal("episode.started", () => this.startDeadline());
    this.onSignal("lease.revoked", () => this.job.cancel());
    this.onSignal("lease.granted", ({ lease }) => {
      if (!this.card || lease.holder !== this.card.holder) return;
      this.evidence.attested.set("modeAcknowledged", lease.mode === this.card.mode);
      if (lease.holder === "task") this.job.start(this.runMoves(this.card));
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
    if (!this.started) this.start();
    if (this.watched.length > 0) this.weighEvidence(state);
    if (state.t > this.timeoutAtMs) this.timeOut();
    else if (state.t > this.deadlineAtMs && this.card && !isEpisodeCard(this.card.name)) this.missDeadline();
  }

  override work(budget: number): void {
    this.job.advance(budget);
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
    this.job.cancel();
    this.card = card;
    this.offers = null;
    this.timeoutAtMs = this.bus.nowMs + timeoutMs;
    this.watched = card || timeoutMs < Infinity ? factsOf(this.context.skill, card) : [];
    this.told = [];
    this.evidence.enter(card);
    this.evidence.attested.set("movesDone", false).set("modeAcknowledged", "unknown");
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
    if (!changed) return;
    const facts = Object.fromEntries(watched.map((fact, index) => [fact, told[index] ?? "unknown"]));
    this.tell({ type: "evidence", facts });
  }

  private timeOut(): void {
    const known = this.watched.map((fact, index) => `${fact} is ${this.told[index]}`).join(", ");
    this.timeoutAtMs = Infinity;
    if (this.card) this.tell({ type: "card.failed", why: `it timed out${known && ` (${known})`}` });
    else this.raise({ code: "PRECONDITION_FAILED", message: `The skill cannot start or resume: ${known}.` });
  }

  private missDeadline(): void {
    const { name, deadlineS } = this.context.skill;
    const message = `${name} was not done within its ${deadlineS} s.`;
    this.raise({ code: "SKILL_DEADLINE", subject: name, bound: deadlineS, message });
  }

  private *runMoves(card: Card): Work<void> {
    while (card.offer && !this.offers) yield NEXT_TICK;
    const offer = this.offers?.[this.attempt - 1];
    if (card.offer && !offer)
      return this.tell({ type: "card.failed", why: "the policy offers no pose for this try" });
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

  private failCard(finding: Finding): void {
    this.note(finding);
    this.tell({ type: "card.failed", why: finding.message.replace(/\.$/, "") });
  }

  private noteGuard(guard: string, error: unknown): void {
    if (this.failedGuards.has(guard)) return;
    this.failedGuards.add(guard);
    this.note({ code: "GUARD_ERROR", subject: guard, message: `${guard} threw: ${textOf(error)}` });
  }
}
