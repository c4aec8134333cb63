import { brakeStep } from "../../actors/motion/brake.ts";
import type { Path } from "../../actors/motion/path.ts";
import { MotionQueue, type Splice } from "../../actors/motion/queue.ts";
import type { Route } from "../../actors/motion/route.ts";
import { finish } from "../../actors/work.ts";
import { StrictArm } from "./rig.ts";

export function chunkOf(
  origin: ArrayLike<number>,
  count: number,
  action: (index: number) => readonly number[],
  stepMs = 1000 / 30,
): Route {
  const points = Float64Array.from(Array.from({ length: count }, (_, index) => action(index)).flat());
  return { points, count, stepMs, origin: Array.from(origin), kind: "policy" };
}

/** A queue on a strict arm that goes exactly where it is sent. */
export class Player extends StrictArm {
  readonly queue = new MotionQueue(this.limits);
  readonly sent: number[][] = [];
  nowMs = 0;

  get position(): number[] {
    return Array.from(this.state.position);
  }

  trace(joint: number): number[] {
    return this.sent.map((pose) => pose[joint]);
  }

  prepare(route: Route): Path {
    const path = finish(this.queue.fit(route));
    finish(this.queue.retime(path));
    return path;
  }

  install(path: Path, mark = this.queue.mark(), deadlineMs = Number.POSITIVE_INFINITY): Splice {
    const splice = this.queue.align(path, mark, this.state);
    this.queue.install(path, splice, deadlineMs);
    return splice;
  }

  admit(route: Route, mark?: number, deadlineMs?: number): Splice {
    return this.install(this.prepare(route), mark, deadlineMs);
  }

  /** Observes now, plays on while the policy thinks, then admits its answer. */
  ask(latencyMs: number, policy: (observed: number[]) => Route): Splice {
    const mark = this.queue.mark();
    const route = policy(this.position);
    this.play(latencyMs);
    return this.admit(route, mark);
  }

  /** With `refused`, the gate sends its stop instead. */
  tick(refused = false): void {
    this.queue.step(this.state, this.nowMs, this.out);
    if (refused) brakeStep(this.state, this.limits, this.out);
    this.send();
    this.sent.push(this.position);
    this.nowMs += 1000 / this.rateHz;
  }

  play(durationMs: number, refused = false): void {
    for (let tick = Math.round((durationMs * this.rateHz) / 1000); tick > 0; tick--) this.tick(refused);
  }

  /** Returns how long that took. */
  playOut(mostMs = 30_000): number {
    const startMs = this.nowMs;
    while (this.queue.playing) {
      if (this.nowMs - startMs > mostMs) throw new Error("The queue never ran dry.");
      this.tick();
    }
    return Math.round(this.nowMs - startMs);
  }
}

/** The longest way that a trace comes back down from its highest point so far. */
export function retreat(trace: readonly number[]): number {
  let [highest, longest] = [trace[0], 0];
  for (const value of trace) {
    highest = Math.max(highest, value);
    longest = Math.max(longest, highest - value);
  }
  return longest;
}
