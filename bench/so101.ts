import { join, resolve } from "node:path";
import { Random } from "../actors/random.ts";
import { type Cell, initCell, loadCell, type Robot } from "../src/index.ts";
import { newFolder } from "./measure.ts";

// The robot and the chunks on which Reins races its peers.

export const ROOT = join(import.meta.dirname, "../..");
export const LATENCY_MS = 100;
const ACTIONS = 50;
const NOISE_RAD = 0.002;

/** The cell that `reins init` writes for the published SO-101, with its meshes. */
export async function so101Cell(): Promise<Cell> {
  const robot = resolve(ROOT, process.env.REINS_SHARED ?? "../shared", "robots/so101/so101_new_calib.urdf");
  return loadCell((await initCell({ robot, out: join(newFolder(), "cell.yaml") })).file);
}

/** Gives the chunk that starts at a time. Every joint sways about its home, with noise. */
export function swayingChunks({ robot, limits }: Cell): (fromMs: number) => number[][] {
  const random = new Random(1, "noise");
  return (fromMs) =>
    Array.from({ length: ACTIONS }, (_, step) =>
      robot.home.map((home, joint) => {
        const reach = Math.min(0.3, 0.9 * (limits.upper[joint] - home), 0.9 * (home - limits.lower[joint]));
        const timeS = fromMs / 1000 + (step + 1) / 30;
        return home + reach * Math.sin((1 + joint / 7) * timeS) + NOISE_RAD * random.normal();
      }),
    );
}

export function idealRobot(cell: Cell): Robot {
  let q: readonly number[] = cell.robot.home;
  return {
    simulated: true,
    read: (atMs) => ({ q, atMs }),
    write(position) {
      q = position;
    },
  };
}
