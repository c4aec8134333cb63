import type { RuntimeBase, StatePacket } from "../../src/index.ts";
import { ROUND_S } from "./schedule.ts";

const LOOK_EVERY_MS = 100;
const MOVING_RADPS = 0.05;
const JOG_RADPS = 0.1;

/** A scripted person, who watches the measured joints and does only what the charts leave to a person. */
export class Attendant {
  readonly presses = { resets: 0, resumes: 0, jogs: 0 };
  /** For each round, the share of it in which the policy had the lease and a joint was measured moving. */
  readonly movingShares: Float64Array;
  private last: StatePacket | null = null;

  constructor(
    private readonly runtime: RuntimeBase,
    rounds: number,
    isAway: () => boolean,
  ) {
    this.movingShares = new Float64Array(rounds);
    runtime.states$.subscribe((state) => {
      if (this.last && state.t < this.last.t + LOOK_EVERY_MS) return;
      if (this.last) this.tally(this.last, state);
      this.last = state;
      if (!isAway()) this.act(state);
    });
  }

  private isIn(chart: keyof RuntimeBase["actors"], ...states: string[]): boolean {
    const value = JSON.stringify(this.runtime.actors[chart].getSnapshot().value);
    return states.some((state) => value.includes(`"${state}"`));
  }

  private tally(before: StatePacket, { t, q }: StatePacket): void {
    const spanS = (t - before.t) / 1000;
    const moved = q.some((position, joint) => Math.abs(position - before.q[joint]) > MOVING_RADPS * spanS);
    if (moved && this.isIn("fallback", "RUNNING"))
      this.movingShares[Math.floor(t / 1000 / ROUND_S)] += spanS / ROUND_S;
  }

  private act({ q, stop }: StatePacket): void {
    const { human } = this.runtime;
    if (this.isIn("human", "DRIVING")) {
      human.jog({ joints: q.map((position, joint) => (joint === 0 ? -Math.sign(position) * JOG_RADPS : 0)) });
      this.presses.jogs++;
    } else if (!stop && this.isIn("safety", "AWAITING_RESET")) {
      human.reset();
      this.presses.resets++;
    } else if (this.isIn("fallback", "awaitingPerson", "reset")) {
      human.resume();
      this.presses.resumes++;
    }
  }
}
