import type { fallbackChart } from "../../machines/fallback.ts";
import { REASONS } from "../../machines/reasons.ts";
import { routeThrough } from "../motion/route.ts";
import { brief, copyOf, distanceBetween } from "../numbers.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { CommandPacket, StatePacket } from "../packets.ts";
import { NEXT_TICK, RoutePlayer } from "../route-player.ts";
import { Job, type Work } from "../work.ts";
import { WayIn } from "./way-in.ts";

const RETREAT_SPEED_SHARE = 0.2;
/** A retreat may meet this much more force than it began with, before it counts as blocked. */
const FORCE_GROWTH = 1.25;

/** Tells the fallback chart when the arm may go on, and supplies the retreat. A hold needs no motion. */
export class FallbackOwner extends OwnerActor<typeof fallbackChart> {
  private readonly wayIn: WayIn;
  private readonly player: RoutePlayer;
  private readonly job = new Job();
  private state: StatePacket | null = null;
  private holdsLease = false;
  private activeAtMs = 0;
  private retreatLimitN = Infinity;

  constructor(context: OwnerContext) {
    super("fallback", context);
    this.wayIn = new WayIn(context.cell.contact?.retreatM ?? 0);
    this.player = new RoutePlayer(this.bus, "fallback");
    this.listen(this.bus.command$, (command) => this.watchCommand(command));
    this.listen(this.bus.ruling$, (ruling) => {
      this.player.ruling = ruling;
    });
    this.listen(this.bus.step$, (step) => {
      this.player.step = step;
    });
    this.onSignal("person.resume", () => {
      this.activeAtMs = this.bus.nowMs;
    });
    this.onSignal("lease.granted", ({ lease }) => {
      this.holdsLease = lease.holder === "fallback";
      if (lease.mode === "position" && !this.holdsLease) this.wayIn.takeReversed();
    });
    this.onSignal("lease.revoked", () => {
      this.holdsLease = false;
      this.job.cancel();
    });
    this.onSignal("fault", ({ reason, finding }) => {
      const blocks = reason === "ARM_DISPLACED" || REASONS[reason].owner === "feasibility";
      if (this.job.busy && blocks) this.endRetreat(finding?.message ?? reason);
    });
  }

  override sense(state: StatePacket): void {
    this.state = state;
    if (!this.holdsLease) return;
    if (this.snapshot.hasTag("recovering")) this.offerRecovery(state);
    else if (this.job.busy) this.watchForce();
    else if (this.snapshot.hasTag("retreating")) this.job.start(this.retreat());
  }

  override work(budget: number): void {
    this.job.advance(budget);
  }

  /** A policy that holds the arm still on purpose is active too. */
  private watchCommand(command: CommandPacket): void {
    const compliant = command.mode !== "position" && !command.stopping;
    if (compliant && this.state) this.wayIn.extend(command.sent, this.state);
    if (command.chunkId !== null || command.holder === "task" || !this.context.sent.atRest) {
      this.activeAtMs = command.t;
    }
  }

  private offerRecovery(state: StatePacket): void {
    const { snapshot } = this;
    if (state.t - this.activeAtMs > 1000 * this.context.cell.recovery.resumeWindowS) {
      this.send({ type: "window.passed" });
    } else if (state.still && (snapshot.context.policyUp || !snapshot.matches("DEGRADED"))) {
      this.send({ type: "rest.confirmed" });
    }
  }

  /** Zero without a usable wrench: then only the retreat's speed and length bound it. */
  private forceN(): number {
    const { freeWrench } = this.wayIn;
    return freeWrench && this.state?.wrench ? distanceBetween(this.state.wrench, freeWrench) : 0;
  }

  private watchForce(): void {
    const forceN = this.forceN();
    if (forceN <= this.retreatLimitN) return;
    this.endRetreat(`The retreat met ${brief(forceN)} N, the limit is ${brief(this.retreatLimitN)} N.`);
  }

  private *retreat(): Work<void> {
    const { cell, sent } = this.context;
    this.retreatLimitN = Infinity;
    while (!sent.atRest) yield NEXT_TICK;
    const here = copyOf(sent.position);
    const keepGrip = (corner: readonly number[]): number[] =>
      corner.map((position, joint) => (cell.limits.isGripper[joint] ? here[joint] : position));
    const corners = this.wayIn.takeReversed().map(keepGrip);
    if (!cell.contact || corners.length === 0) return this.endRetreat(null);
    this.retreatLimitN = Math.max(cell.contact.maxForceN, FORCE_GROWTH * this.forceN());
    const route = routeThrough([here, ...corners], cell.limits, RETREAT_SPEED_SHARE);
    const refusal = yield* this.player.play(route, cell.contact.retreatSpeedMps);
    this.endRetreat(refusal?.message ?? null);
  }

  private endRetreat(blockedBy: string | null): void {
    this.job.cancel();
    this.bus.withdrawal$.next(this.bus.stamp("fallback"));
    if (blockedBy) this.note({ code: "RETREAT_BLOCKED", message: blockedBy });
    this.send({ type: "retreat.ended" });
  }
}
