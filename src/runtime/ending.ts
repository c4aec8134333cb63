import { isZero } from "../../actors/base/velocity.ts";
import type { Core } from "../../actors/core.ts";
import { isEpisodeCard } from "../../actors/episodes/cards.ts";
import type { InputOf } from "../../actors/inputs.ts";
import type { StatePacket } from "../../actors/packets.ts";
import type { BaseLink } from "./base-link.ts";
import { FirstContact } from "./first-contact.ts";

/** An unattended run that waits for a person ends after holding still this long. */
const LINGER_MS = 250;
/** With no person and no duration, a card that moves nothing for this long is taken to wait for ever. */
const IDLE_MS = 60_000;
/** After its commands have stopped, how long the record waits for the measured robot. */
const SETTLE_MS = 2000;
const INTERRUPT_CHECK_MS = 50;

export interface RunOptions {
  /** Counted from the first tick. */
  readonly durationS?: number;
  /** Whether a person is there to answer a hold. Otherwise a hold that needs one ends the run. */
  readonly attended?: boolean;
  /** Holds a virtual clock back to wall time, for a person to follow. No command changes. */
  readonly watchable?: boolean;
  /** Aborting stops the robot, then seals the record. */
  readonly signal?: AbortSignal;
}

/** Decides when a run ends, and then when the robot has come to rest. */
export class Ending {
  /** A host that drives the ticks is taken to be there. */
  limits: RunOptions = { attended: true };
  interrupted = false;
  /** By an unfinished mission in the ledger, which only `recover` can clear. So nobody is waited for. */
  isBarred = false;
  ending = false;
  done = false;
  private movedAtMs = 0;
  private calledAtMs = 0;
  private card: string | null = null;
  private lossTold = false;
  private state: StatePacket | null = null;
  private runawayTold = false;
  private waitsNoMore = false;
  private readonly firstContact: FirstContact;

  constructor(
    private readonly core: Core,
    private readonly base: () => BaseLink | null,
  ) {
    core.bus.state$.subscribe((state) => {
      this.state = state;
    });
    this.firstContact = new FirstContact(core);
  }

  get isInterrupted(): boolean {
    return this.interrupted || this.limits.signal?.aborted === true;
  }

  /** On the virtual clock: waits for a call that may hang. An interrupt ends this wait, and all later ones. */
  async waitFor(party: { readonly busy: Promise<void> | null } | null): Promise<void> {
    while (party?.busy && !this.waitsNoMore) {
      let timer: NodeJS.Timeout | undefined;
      const interrupt = new Promise<true>((resolve) => {
        timer = setInterval(() => this.isInterrupted && resolve(true), INTERRUPT_CHECK_MS);
      });
      const first = await Promise.race([party.busy, interrupt]).finally(() => clearInterval(timer));
      if (first === true) this.waitsNoMore = true;
    }
  }

  /** Before a tick: the input that ends the run, once. A tick earlier may come the loss of a mute policy. */
  due(nowMs: number, personExpected: boolean): InputOf<"end" | "policy.lost" | "watchdog"> | null {
    if (this.ending) return this.runaway(nowMs);
    const why = this.reason(nowMs, personExpected);
    const loss = why === "duration" && !this.lossTold ? this.firstContact.lossAtEnd(nowMs) : null;
    this.lossTold ||= loss !== null;
    if (loss) return loss;
    this.ending = why !== null;
    return why && { type: "end", why };
  }

  /** After a tick. */
  watch(nowMs: number): void {
    const { card, baseSent } = this.core.bus;
    const atRest = this.core.sent.atRest && isZero(baseSent) && this.base()?.outputsZero !== false;
    // Episodes that go by are progress, even if their policy never moves the arm.
    if (!atRest || (card !== this.card && isEpisodeCard(card ?? ""))) this.movedAtMs = nowMs;
    this.card = card;
    if (this.ending && atRest) this.done = this.isMeasuredStill || nowMs - this.movedAtMs > SETTLE_MS;
  }

  private get isMeasuredStill(): boolean {
    const { state } = this;
    return (!state?.valid || state.still) && !this.baseMayRoll;
  }

  private get baseMayRoll(): boolean {
    return this.state?.baseStill === false && this.base()?.commanded === true;
  }

  /** A run whose base is not seen to stop cannot wait for ever, and it fails. */
  private runaway(nowMs: number): InputOf<"watchdog"> | null {
    if (this.runawayTold || !this.baseMayRoll || nowMs - this.movedAtMs <= SETTLE_MS) return null;
    this.runawayTold = true;
    const message = `The base was not measured at rest within ${SETTLE_MS} ms of its zero. Stop it by other means.`;
    return { type: "watchdog", code: "DRIVER_FAILED", message };
  }

  private reason(nowMs: number, personExpected: boolean): InputOf<"end">["why"] | null {
    const { core, limits } = this;
    if (this.isInterrupted) return "interrupt";
    if (core.taskEnded || (this.isBarred && core.outcome === "recover_required")) return "finished";
    if (nowMs >= 1000 * (limits.durationS ?? Infinity)) return "duration";
    if (core.awaitsFirstPermit && !core.awaitsPerson) this.movedAtMs = nowMs;
    const idles = !limits.attended && limits.durationS === undefined && nowMs - this.movedAtMs > IDLE_MS;
    if (idles && core.outcome === "running" && !core.snapshotOf("proposer").matches("FEEDING")) return "idle";
    if (!limits.attended && !personExpected && this.firstContact.isHopeless(nowMs)) return "finished";
    if (limits.attended || personExpected || !core.awaitsPerson) this.calledAtMs = nowMs;
    // An arm that is handed to a person or to fallback gets to show that in the record.
    return nowMs - Math.max(this.calledAtMs, this.movedAtMs) > LINGER_MS ? "finished" : null;
  }
}
