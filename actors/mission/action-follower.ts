import type { Finding } from "../../machines/reasons.ts";
import type { MissionSettings } from "../cell/mission.ts";
import type { Card } from "../cell/resolve-skill.ts";
import type { ActionNews } from "../inputs.ts";
import { routeThrough } from "../motion/route.ts";
import { copyOf } from "../numbers.ts";
import { intendedOf, type OwnerContext } from "../owner.ts";
import type { BaseVelocity } from "../ports.ts";
import { NEXT_TICK, type RoutePlayer } from "../route-player.ts";
import type { Work } from "../work.ts";

type Path = Extract<ActionNews, { kind: "path" }>;

export const hasAction = ({ drive, action }: Card): boolean => drive !== undefined || action !== undefined;

/** Follows what a long action proposes for one lease. Whatever is said under another moves nothing. */
export class ActionFollower {
  failure: Finding | null = null;
  private succeeded = false;
  private feedback: string | null = null;
  private velocity: BaseVelocity | null = null;
  private expiresAt = 0;
  private readonly paths: Path[] = [];

  constructor(
    private readonly context: OwnerContext,
    private readonly navigation: MissionSettings["navigation"],
    private readonly card: Card,
    readonly epoch: number,
  ) {}

  /** Why its card has timed out, unless the action itself is done. */
  get lateness(): string | null {
    const said = this.feedback === null ? "gave no feedback" : `last said ${JSON.stringify(this.feedback)}`;
    return this.succeeded ? null : `${this.who} was not done within ${this.card.timeoutS} s, and ${said}`;
  }

  private get who(): string {
    return this.card.drive ? "the navigator" : `action ${this.card.action}`;
  }

  hear(news: ActionNews): void {
    if (news.kind === "feedback") this.feedback = news.text;
    else if (news.kind === "path") this.paths.push(news);
    else if (news.kind === "velocity") this.follow(news.velocity);
    else {
      this.velocity = null;
      if (news.kind === "succeeded") this.succeeded = true;
      else
        this.failure = {
          code: "ACTION_FAILED",
          subject: this.card.name,
          message: `${this.who} ${news.text}.`,
        };
    }
  }

  /** With no live proposal nothing is offered, and the base brakes. */
  supply(): void {
    const { velocity, expiresAt, context } = this;
    if (velocity && context.bus.nowMs <= expiresAt)
      context.bus.drive$.next(context.bus.packet("task", { velocity, expiresAt }));
  }

  /** Until the action has succeeded and its paths are played. Resolves to why one was refused, or null. */
  *play(player: RoutePlayer): Work<Finding | null> {
    while (!this.succeeded || this.paths.length > 0) {
      const intended = intendedOf(this.context);
      const path = intended.atRest ? this.paths.shift() : undefined;
      if (!path) {
        yield NEXT_TICK;
        continue;
      }
      const corners = [copyOf(intended.position), ...path.waypoints];
      const refusal = yield* player.play(
        routeThrough(corners, this.context.cell.limits, path.speed),
        this.card.toolSpeedMps,
      );
      if (refusal) return refusal;
    }
    return null;
  }

  /** Slowed as a whole, so that the base keeps to the navigator's curve. */
  private follow([vx, vy, yawRate]: BaseVelocity): void {
    const share = Math.min(1, this.navigation.speedMps / Math.hypot(vx, vy));
    this.velocity = [share * vx, share * vy, share * yawRate];
    this.expiresAt = this.context.bus.nowMs + this.navigation.proposalMs;
  }
}
