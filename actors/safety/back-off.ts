import { routeThrough } from "../motion/route.ts";
import { copyOf } from "../numbers.ts";
import { OwnerActor, type OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { RoutePlayer } from "../route-player.ts";
import { Job, type Work } from "../work.ts";
import { Trail } from "./trail.ts";

const SPEED_SHARE = 0.5;
/** In rad or m along the commands: more than an arm is sent past what blocks it, at any speed. */
const TRAIL_LENGTH = 1;
/** Links and other joints give way before a joint shows it, so the first touch was this much earlier. */
const GIVE = 0.02;
/** A corner that makes the way longer by less than this is left out. */
const STRAIGHT = 0.002;

/** After a collision, takes the command back the way it came under fallback's lease, so the arm stops pressing. */
export class BackOff extends OwnerActor {
  private readonly trail: Trail;
  private readonly player: RoutePlayer;
  private readonly job = new Job();
  private measured: readonly number[] = [];
  private blocked: { readonly at: readonly number[]; readonly room: number } | null = null;
  private holdsLease = false;

  constructor(context: OwnerContext) {
    super("fallback", context);
    const { bus, limits, skill } = context;
    this.trail = new Trail(limits.armJoints, TRAIL_LENGTH);
    this.player = new RoutePlayer(bus, "fallback");
    this.listen(bus.state$, ({ valid, q }: StatePacket) => {
      if (valid) this.measured = q;
    });
    this.listen(bus.command$, ({ sent, mode }) =>
      mode === "position" ? this.trail.extend(sent) : this.trail.forget(),
    );
    this.listen(bus.ruling$, (ruling) => {
      this.player.ruling = ruling;
    });
    this.listen(bus.step$, (step) => {
      this.player.step = step;
    });
    this.onSignal("fault", ({ reason, finding }) => {
      if (reason !== "ARM_DISPLACED") return;
      if (this.job.busy) this.giveUp();
      else if (!this.holdsLease && skill.fallbacks.includes("retreat"))
        this.blocked = { at: this.measured, room: finding?.bound ?? 0 };
    });
    this.onSignal("lease.granted", ({ lease }) => {
      this.holdsLease = lease.holder === "fallback";
      if (this.holdsLease && this.blocked) this.job.start(this.backOff(this.blocked.at, this.blocked.room));
      this.blocked = null;
    });
    this.onSignal("lease.revoked", () => {
      this.holdsLease = false;
      this.job.cancel();
    });
    this.onSignal("stop.latch", () => {
      this.blocked = null;
    });
  }

  override work(budget: number): void {
    this.job.advance(budget);
  }

  private *backOff(blockedAt: readonly number[], room: number): Work<void> {
    const { cell, sent, limits } = this.context;
    const { trail, measured } = this;
    // A contact anomaly has a retreat of its own.
    if (this.snapshot.matches("CONTACT_FALLBACK")) return;
    const here = copyOf(sent.position);
    // An arm that got through, or was dragged away, presses on nothing.
    const fromCommand = trail.distance(measured, here);
    if (fromCommand < room / 2 || !this.liesBehind(here, blockedAt)) return;
    const way = trail.wayBack(here, blockedAt, room + GIVE);
    if (way.length === 0) return;
    const corners = this.straightened(way).map((corner) =>
      corner.map((position, joint) => (limits.isGripper[joint] ? here[joint] : position)),
    );
    const route = routeThrough(corners, cell.limits, SPEED_SHARE);
    const refusal = yield* this.player.play(route, cell.robot.toolSpeedMps);
    if (refusal) this.note({ code: "RETREAT_BLOCKED", message: refusal.message });
    trail.forget();
  }

  /** Whether the arm is still on the side of its command where it was held up. */
  private liesBehind(here: readonly number[], blockedAt: readonly number[]): boolean {
    const along = (joint: number): number =>
      (this.measured[joint] - here[joint]) * (blockedAt[joint] - here[joint]);
    return this.context.limits.armJoints.reduce((sum, joint) => sum + along(joint), 0) > 0;
  }

  /** A route slows at every corner, so it gets only those that matter. */
  private straightened(way: readonly (readonly number[])[]): (readonly number[])[] {
    const { trail } = this;
    const [first, last] = [way[0], way[way.length - 1]];
    const detours = way.map(
      (at) => trail.distance(first, at) + trail.distance(at, last) - trail.distance(first, last),
    );
    const worst = detours.indexOf(Math.max(...detours));
    if (detours[worst] < STRAIGHT) return [first, last];
    return [...this.straightened(way.slice(0, worst + 1)), ...this.straightened(way.slice(worst)).slice(1)];
  }

  private giveUp(): void {
    this.job.cancel();
    this.bus.withdrawal$.next(this.bus.stamp("fallback"));
    this.note({ code: "RETREAT_BLOCKED", message: "The arm was held up again while it backed off." });
  }
}
