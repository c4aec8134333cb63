import type { ContactSettings } from "../cell/contact.ts";
import { routeThrough } from "../motion/route.ts";
import { copyOf } from "../numbers.ts";
import type { OwnerContext } from "../owner.ts";
import type { StatePacket } from "../packets.ts";
import { NEXT_TICK, type RoutePlayer } from "../route-player.ts";
import type { Work } from "../work.ts";
import type { Strain } from "./strain.ts";
import type { Corner, WayIn } from "./way-in.ts";

const JOINT_SPEED_SHARE = 0.2;
/** Of `retreatSpeedMps`: while breaking away or with no wrench, and while easing off what blocked it. */
const SLOW_SHARE = 1 / 3;
const EASING_SHARE = 0.1;
/** The way's first corners, over which a part shows whether it is stuck. */
const BREAKAWAY_CORNERS = 3;
/** A strain has risen when it is this many times the least so far, and more than slack beyond that. */
const GROWTH = 1.25;
const SLACK = 0.1;

const apart = (a: Corner, b: Corner): number => Math.hypot(...a.map((at, joint) => at - b[joint]));

/** One retreat along the way in. If something holds the tool, it goes back until it no longer pulls. */
export class Retreat {
  /** Why it cannot go on. */
  blockedBy: string | null = null;
  private way: Corner[] = [];
  private measured: Corner = [];
  private leastStrain = Infinity;
  private speedMps: number;

  constructor(
    private readonly context: OwnerContext,
    private readonly settings: ContactSettings,
    private readonly player: RoutePlayer,
    private readonly strain: Strain,
  ) {
    this.speedMps = SLOW_SHARE * settings.retreatSpeedMps;
  }

  sense(state: StatePacket): void {
    const { strain } = this;
    this.measured = state.q;
    const hadWrench = strain.wrench !== null;
    strain.update(state, this.speedMps);
    const isSameMeasure = hadWrench === (strain.wrench !== null);
    this.leastStrain = isSameMeasure ? Math.min(this.leastStrain, strain.share) : strain.share;
  }

  /** Resolves to what blocked it, if anything did. */
  *run(wayIn: WayIn): Work<string | null> {
    const { strain, context } = this;
    yield* this.rest();
    this.way = wayIn.takeOut(copyOf(context.sent.position), context.cell.limits.isGripper);
    yield* this.backOut(this.way.slice(1, BREAKAWAY_CORNERS), SLOW_SHARE);
    if (strain.wrench) yield* this.backOut(this.ahead(), 1, () => !strain.wrench);
    if (!strain.wrench) yield* this.backOut(this.ahead(), SLOW_SHARE);
    const { blockedBy } = this;
    if (blockedBy) yield* this.easeOff();
    return blockedBy;
  }

  private get strainHasRisen(): boolean {
    return this.strain.share > GROWTH * this.leastStrain + SLACK;
  }

  private *backOut(corners: Corner[], speedShare: number, until = (): boolean => false): Work<void> {
    yield* this.follow(corners, speedShare, () => {
      if (this.strain.share > 1 && this.strainHasRisen) this.blockedBy ??= this.strain.description;
      return until();
    });
  }

  /** Back along the way, and then to where the arm really is, for what it was pulling with before it began. */
  private *easeOff(): Work<void> {
    const { sent, limits } = this.context;
    yield* this.easeAlong(this.way.slice(0, this.nextCorner()).reverse());
    yield* this.easeAlong([
      this.measured.map((at, joint) => (limits.isGripper[joint] ? sent.position[joint] : at)),
    ]);
  }

  private *easeAlong(corners: Corner[]): Work<void> {
    this.blockedBy = null;
    this.leastStrain = Infinity;
    yield* this.follow(corners, EASING_SHARE, () => this.strain.share < SLACK || this.strainHasRisen);
  }

  /** Ends at rest, at the last corner or as soon as it is blocked or `isOver`. */
  private *follow(corners: Corner[], speedShare: number, isOver: () => boolean): Work<void> {
    const { cell, sent, bus } = this.context;
    if (corners.length === 0 || isOver() || this.blockedBy) return;
    this.speedMps = speedShare * this.settings.retreatSpeedMps;
    const route = routeThrough([copyOf(sent.position), ...corners], cell.limits, JOINT_SPEED_SHARE);
    const playing = this.player.play(route, this.speedMps);
    for (let step = playing.next(); ; step = playing.next()) {
      if (step.done) this.blockedBy ??= step.value?.message ?? null;
      if (step.done || isOver() || this.blockedBy) break;
      yield step.value;
    }
    bus.withdrawal$.next(bus.stamp("fallback"));
    yield* this.rest();
  }

  private *rest(): Work<void> {
    while (!this.context.sent.atRest) yield NEXT_TICK;
  }

  private ahead(): Corner[] {
    return this.way.slice(this.nextCorner());
  }

  /** The end of the stretch that the command is on. */
  private nextCorner(): number {
    const { way } = this;
    const here = copyOf(this.context.sent.position);
    const detours = way.slice(1).map((to, i) => apart(way[i], here) + apart(here, to) - apart(way[i], to));
    return detours.length === 0 ? 1 : 1 + detours.indexOf(Math.min(...detours));
  }
}
