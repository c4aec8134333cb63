import { join } from "node:path";
import { type MissionReport, recover, type Whereabouts } from "reins";
import { newFolder } from "../measure.ts";
import { Child } from "./child.ts";
import type { Coordinator, Job, LastWords } from "./coordinator.ts";
import type { Executors, Witness } from "./executors.ts";
import type { Point } from "./points.ts";

export interface Tally {
  readonly killedAt: Point[];
  /** From each kill to the last command that moved anything. */
  readonly stopsMs: number[];
  /** How each mission ended, and why. */
  readonly endings: string[];
  readonly violations: string[];
  restartsInRecovery: number;
  readonly onProgress?: (line: string) => void;
}

/** How often the person resumes a mission that has ended in a hold by itself. */
const MAX_HOLDS = 2;

/** The person looks at the real object. */
function whereabouts({ part, effects }: Witness): Whereabouts {
  if (part !== "elsewhere") return part === "in the gripper" ? "held" : "placed";
  return effects["let go"] ? "elsewhere" : "source";
}

/** One mission after another, on one pair of executors. Each coordinator restarts the last one's work, and is the next to die. */
export class Lane {
  private readonly executors = new Child<Executors>("executors.js");
  private coordinator = new Child<Coordinator>("coordinator.js");
  private context = "";
  /** On the executors' clock, which in lockstep stands still between runs. */
  private runBeganAtMs = 0;

  constructor(
    private readonly tally: Tally,
    private readonly stopBoundMs: number,
    private readonly lockstep: boolean,
  ) {}

  /** Gives the points that the mission never reached. */
  async play(seed: number, given: readonly Point[]): Promise<Point[]> {
    const { url } = await this.executors.call("serve", { seed, lockstep: this.lockstep });
    this.runBeganAtMs = 0;
    const points = [...given];
    const job: Job = { url, ledger: join(newFolder(), "ledger.db"), seed, points };
    const causes: string[] = [];
    this.context = `seed ${seed}`;
    for (let goesOn = true; goesOn; ) {
      const ended = await this.coordinator.callOrDie("run", job);
      const seen = ended ? await this.witness() : await this.bury(seed, points);
      if (ended?.cause) causes.push(ended.cause.code);
      const { mission } = await recover(job.ledger);
      this.judge(mission, seen);
      if (mission?.status === "recover_required") await this.restart(job, seen);
      const ending = await this.decide(job, mission, seen, causes.length > MAX_HOLDS);
      if (ending)
        this.tally.endings.push(causes.length > 0 ? `${ending} after ${causes.join(", ")}` : ending);
      goesOn = ending === null;
      this.tally.onProgress?.(`${this.context}: ${ended?.cause?.message ?? ending ?? "goes on"}`);
    }
    return points;
  }

  async close(): Promise<void> {
    await Promise.all([this.coordinator.end(), this.executors.end()]);
  }

  private async witness(): Promise<Witness> {
    const seen = await this.executors.call("witness", null);
    this.runBeganAtMs = seen.nowMs;
    return seen;
  }

  private expect(holds: boolean, otherwise: string): void {
    if (!holds) this.tally.violations.push(`${this.context}: ${otherwise}`);
  }

  private async bury(seed: number, points: Point[]): Promise<Witness> {
    const { index, wallMs, runMs }: LastWords = JSON.parse(this.coordinator.lastWords);
    const atMs = this.lockstep ? this.runBeganAtMs + runMs : wallMs;
    const [point] = points.splice(index, 1);
    this.context = `seed ${seed}, killed ${point.side} "${point.write}"`;
    this.coordinator = new Child("coordinator.js");
    const seen = await this.witness();
    const stopMs = Math.max(0, (seen.movedAtMs ?? 0) - atMs);
    this.tally.killedAt.push(point);
    this.tally.stopsMs.push(stopMs);
    this.expect(stopMs <= this.stopBoundMs, `the robot moved for ${Math.round(stopMs)} ms more`);
    return seen;
  }

  private judge(mission: MissionReport | null, { effects, part, movedAtMs, keys }: Witness): void {
    for (const [effect, count] of Object.entries(effects))
      this.expect(count === 1, `"${effect}" ${count} times`);
    const steps = mission?.steps ?? [];
    for (const taken of Object.values(keys)) {
      this.expect(new Set(taken).size === taken.length, "a key was taken twice");
      this.expect(
        taken.every((key) => steps.some((step) => step.key === key)),
        "a key was taken with no intent",
      );
      this.expect(
        steps.every(({ key, accepted }) => !accepted || taken.includes(key)),
        "a step went out with no key",
      );
    }
    this.expect(steps.length > 0 || movedAtMs === null, "the robot moved with no intent in the ledger");
    this.expect(
      mission?.status !== "succeeded" || part === "in the region",
      `a success with the object ${part}`,
    );
  }

  private async restart(job: Job, before: Witness): Promise<void> {
    const { outcome } = await this.coordinator.call("run", { ...job, points: [] });
    const { movedAtMs } = await this.witness();
    this.expect(outcome === "recover_required", `the restart ended as ${outcome}`);
    this.expect(movedAtMs === before.movedAtMs, "the restart moved the robot");
    this.tally.restartsInRecovery++;
  }

  /** The person's part. Null if the mission goes on. */
  private async decide(
    job: Job,
    mission: MissionReport | null,
    seen: Witness,
    givesUp: boolean,
  ): Promise<string | null> {
    if (!mission || mission.status === "cleared") return null;
    if (mission.status === "unstarted" && !givesUp) return null;
    if (mission.status !== "recover_required") return mission.status;
    const object = whereabouts(seen);
    const resumes = !givesUp && object in mission.resumesAt;
    await recover(job.ledger, { object, decision: resumes ? "resume" : "abandon" });
    return resumes ? null : `abandoned at ${mission.steps.at(-1)?.card} with the object "${object}"`;
  }
}
