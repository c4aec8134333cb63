import { join, resolve } from "node:path";
import { type Cell, initCell, loadCell } from "../../src/index.ts";
import { newFolder } from "../measure.ts";
import { Plant } from "./plant.ts";

export const ROOT = join(import.meta.dirname, "../../..");
export const LATENCIES_MS = [50, 150, 400, 700];
export const ACTION_RATE_HZ = 30;
export const FRAME_MS = 1000 / ACTION_RATE_HZ;
/** The SO-101's joints but its gripper. */
export const ARM = [0, 1, 2, 3, 4];

const TASK_MS = 8000;
export const RAMP_MS = 400;
const DONE_RAD = 0.05;
const SAMPLES_PER_FRAME = 8;

/** The cell that `reins init` writes for the SO-101. */
export async function so101(overrides: Record<string, unknown> = {}): Promise<Cell> {
  const robot = resolve(ROOT, process.env.REINS_SHARED ?? "../shared", "robots/so101/so101_new_calib.urdf");
  return loadCell((await initCell({ robot, out: join(newFolder(), "cell.yaml") })).file, { overrides });
}

export function armDistance(a: readonly number[], b: readonly number[]): number {
  return Math.hypot(...ARM.map((joint) => a[joint] - b[joint]));
}

/** From 0 to 1 at a steady pace, with a ramp at each end. */
function progressAt(timeMs: number): number {
  const ramped = (ms: number): number =>
    ms < RAMP_MS ? Math.max(0, ms) ** 2 / (2 * RAMP_MS) : ms - RAMP_MS / 2;
  const cruiseMs = TASK_MS - RAMP_MS;
  return (ramped(timeMs) - ramped(timeMs - cruiseMs)) / cruiseMs;
}

/** One demonstration: a sweep over the table that loops twice, and never meets its own path. */
export class Task {
  /** What the plant showed while it was demonstrated. */
  private readonly seen: (readonly number[])[] = [];

  constructor(private readonly cell: Cell) {
    const plant = new Plant(cell);
    for (let sample = 0; sample * FRAME_MS < TASK_MS * SAMPLES_PER_FRAME; sample++) {
      const atMs = (sample * FRAME_MS) / SAMPLES_PER_FRAME;
      this.seen.push(plant.read(atMs));
      if (sample % SAMPLES_PER_FRAME === 0) plant.write(this.commandAt(atMs), atMs);
    }
  }

  commandAt(timeMs: number): number[] {
    const progress = progressAt(timeMs);
    const [sine, versine] = [Math.sin(4 * Math.PI * progress), 1 - Math.cos(4 * Math.PI * progress)];
    const offsets = [-1.8 * progress, -0.25 * versine, -0.3 * sine, 0.35 * versine, 2 * progress, 0.4 * sine];
    return this.cell.robot.home.map((home, joint) => home + offsets[joint]);
  }

  /** When in the demonstration the arm was nearest to `q`. */
  timeOf(q: readonly number[]): number {
    const distances = this.seen.map((seen) => armDistance(seen, q));
    return (distances.lastIndexOf(Math.min(...distances)) * FRAME_MS) / SAMPLES_PER_FRAME;
  }

  isDone(q: readonly number[]): boolean {
    const goal = this.commandAt(TASK_MS);
    return ARM.every((joint) => Math.abs(q[joint] - goal[joint]) <= DONE_RAD);
  }
}
