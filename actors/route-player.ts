import type { Finding } from "../machines/reasons.ts";
import type { Bus } from "./bus.ts";
import type { Route } from "./motion/route.ts";
import type { RulingPacket, Source, StepPacket } from "./packets.ts";
import type { Work } from "./work.ts";

/** Gives up the rest of this tick's budget. */
export const NEXT_TICK = Infinity;

/** For an owner that plans its own motion: hands a route to feasibility and waits until it is played. */
export class RoutePlayer {
  ruling: RulingPacket | null = null;
  step: StepPacket | null = null;

  constructor(
    private readonly bus: Bus,
    private readonly source: Source,
  ) {}

  /** Resolves to why the route was refused, or null. */
  *play(route: Route, toolSpeedMps: number): Work<Finding | null> {
    const proposal = this.bus.packet(this.source, {
      chunkId: null,
      observedAt: null,
      expiresAt: Infinity,
      progressMs: 0,
      route,
      blend: false,
      mayTrim: false,
      toolSpeedMps,
    });
    this.bus.proposal$.next(proposal);
    while (this.ruling?.proposal !== proposal.seq) yield NEXT_TICK;
    const { verdict, findings, cycle } = this.ruling;
    if (verdict === "rejected") return findings[0];
    while (!this.step || this.step.cycle <= cycle || this.step.playing) yield NEXT_TICK;
    return null;
  }
}
