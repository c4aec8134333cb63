import { Random } from "../../actors/random.ts";
import type { Cell } from "../../src/index.ts";
import { ARM, FRAME_MS, type Task } from "./task.ts";

export const ACTIONS = 50;
/** Deviations: of one offset for a whole chunk, which makes chunks disagree, and of each action by itself. */
const OFFSET_RAD = 0.01;
const JITTER_RAD = 0.002;

const FAULTS = ["late", "lost", "nan", "range", "jump"] as const;
type Fault = (typeof FAULTS)[number];
const FAULT_EVERY_MS = 1500;
const LATE_MS = [1000, 3000] as const;
const PAST_RANGE_RAD = 0.5;
const JUMP_RAD = 0.8;

export interface Conditions {
  readonly latencyMs: number;
  readonly seed: number;
  readonly faulty: boolean;
}

export interface Answer {
  readonly askedAtMs: number;
  readonly dueMs: number;
  /** Null for a lost chunk. */
  readonly actions: number[][] | null;
  readonly fault: Fault | null;
}

/** Imitates the demonstration from the moment that looks most like the observation. It keeps no clock of the task. */
export class NoisyPolicy {
  readonly answers: Answer[] = [];
  private readonly noise: Random;
  private readonly luck: Random;
  private readonly faults: readonly Fault[];
  private struck = 0;

  constructor(
    private readonly cell: Cell,
    private readonly task: Task,
    private readonly conditions: Conditions,
  ) {
    this.noise = new Random(conditions.seed, `noise ${conditions.latencyMs}`);
    this.luck = new Random(conditions.seed, `faults ${conditions.latencyMs}`);
    const drawn = FAULTS.map((fault) => ({ fault, order: this.luck.uniform() }));
    this.faults = conditions.faulty ? drawn.sort((a, b) => a.order - b.order).map(({ fault }) => fault) : [];
  }

  answer(q: readonly number[], askedAtMs: number): Answer {
    const fault = this.faultAt(askedAtMs);
    const lateMs = fault === "late" ? this.luck.uniform(...LATE_MS) : 0;
    const actions = fault === "lost" ? null : this.corrupted(this.chunkFor(q), fault);
    const answer = { askedAtMs, dueMs: askedAtMs + this.conditions.latencyMs + lateMs, actions, fault };
    this.answers.push(answer);
    return answer;
  }

  private chunkFor(q: readonly number[]): number[][] {
    const fromMs = this.task.timeOf(q);
    const offsets = q.map(() => this.noise.normal(OFFSET_RAD));
    return Array.from({ length: ACTIONS }, (_, step) =>
      this.task
        .commandAt(fromMs + step * FRAME_MS)
        .map((position, joint) => position + offsets[joint] + this.noise.normal(JITTER_RAD)),
    );
  }

  /** By the clock and not by the count of requests, so that a client that asks more often meets no more faults. */
  private faultAt(nowMs: number): Fault | null {
    const sinceMs = nowMs - (this.answers[0]?.askedAtMs ?? nowMs);
    const isDue = this.struck < this.faults.length && sinceMs >= (this.struck + 0.25) * FAULT_EVERY_MS;
    return isDue ? this.faults[this.struck++] : null;
  }

  /** Spoils one joint, from an action in the chunk's first half to its end. */
  private corrupted(actions: number[][], fault: Fault | null): number[][] {
    if (fault === null || fault === "late") return actions;
    const joint = Math.floor(this.luck.uniform(0, ARM.length));
    for (const action of actions.slice(Math.floor(this.luck.uniform(1, ACTIONS / 2)))) {
      if (fault === "jump") action[joint] += JUMP_RAD;
      else action[joint] = fault === "nan" ? Number.NaN : this.cell.limits.upper[joint] + PAST_RANGE_RAD;
    }
    return actions;
  }
}
