import { setTimeout as sleep } from "node:timers/promises";
import {
  type Base,
  loadCell,
  type ServedRobot,
  type ServeOptions,
  type Simulator,
  serveRobot,
  simulate,
} from "reins";
import { offer, wallMs } from "./child.ts";

// The process that outlives the coordinators. It counts effects from the physics, and reads no ledger.

export interface Witness {
  /** How often the object was taken up or let go, and the base came to each station. */
  readonly effects: Readonly<Record<string, number>>;
  readonly part: "in the region" | "in the gripper" | "elsewhere";
  /** When arm or base was last told to move. In lockstep the times are the simulator's. */
  readonly movedAtMs: number | null;
  readonly nowMs: number;
  /** The keys that each executor has taken. */
  readonly keys: Readonly<Record<"arm" | "base", readonly string[]>>;
}

/** A base has come to a station inside the first distance, and has left it beyond the second. */
const [NEAR_M, AWAY_M] = [0.2, 0.3];
/** Longer than a lease lives, or a stop that waits for it would be missed. */
const QUIET_MS = 300;
/** A grasp that flickers for less than this is one grasp. */
const FLICKER_MS = 100;

const cell = await loadCell("deliver");

class World {
  readonly effects: Record<string, number> = {};
  readonly keys = { arm: [] as string[], base: [] as string[] };
  movedAtMs: number | null = null;
  nowMs = 0;
  writtenAtWallMs = 0;
  private last: readonly number[] | null = null;
  private isHeld = false;
  private agreedAtMs = 0;
  private readonly stationsNear = new Set<string>();

  constructor(
    readonly simulator: Simulator,
    private readonly lockstep: boolean,
  ) {
    const base = simulator.base as Base;
    const read = base.read.bind(base);
    base.read = (nowMs) => {
      const reading = read(nowMs);
      if (reading) this.countArrivals(reading.pose);
      return reading;
    };
  }

  get part(): Witness["part"] {
    return (this.simulator.truth() as Pick<Witness, "part">).part;
  }

  readonly onWrite: ServeOptions["onWrite"] = (values, nowMs, executor) => {
    this.writtenAtWallMs = wallMs();
    this.nowMs = this.lockstep ? nowMs : wallMs();
    const atRest = executor === "arm" ? (this.last ?? values) : [0, 0, 0];
    if (values.some((value, index) => value !== atRest[index])) this.movedAtMs = this.nowMs;
    if (executor === "base") return;
    this.last = [...values];
    if (this.isHeld === (this.part === "in the gripper")) this.agreedAtMs = nowMs;
    if (nowMs - this.agreedAtMs < FLICKER_MS) return;
    this.isHeld = !this.isHeld;
    this.agreedAtMs = nowMs;
    this.count(this.isHeld ? "taken up" : "let go");
  };

  private count(effect: string): void {
    this.effects[effect] = (this.effects[effect] ?? 0) + 1;
  }

  private countArrivals([x, y]: readonly number[]): void {
    for (const [name, { pose }] of Object.entries(cell.mission?.stations ?? {})) {
      const distanceM = Math.hypot(x - pose[0], y - pose[1]);
      if (distanceM > AWAY_M) this.stationsNear.delete(name);
      if (distanceM > NEAR_M || this.stationsNear.has(name)) continue;
      this.stationsNear.add(name);
      this.count(`came to ${name}`);
    }
  }
}

let world: World;
let served: ServedRobot | undefined;

async function serve({ seed, lockstep }: { seed: number; lockstep: boolean }): Promise<{ url: string }> {
  await served?.close();
  world = new World(await simulate(cell, { seed }), lockstep);
  const { simulator, onWrite, keys } = world;
  served = await serveRobot(simulator, {
    cell,
    port: 0,
    lockstep,
    onWrite,
    onKey: (key, executor) => keys[executor].push(key),
  });
  return { url: served.url };
}

/** Once the executors have fallen quiet, or after 5 s. */
async function witness(_: null): Promise<Witness> {
  const askedAtMs = wallMs();
  while (wallMs() < Math.min(Math.max(askedAtMs, world.writtenAtWallMs) + QUIET_MS, askedAtMs + 5000))
    await sleep(20);
  const { effects, part, movedAtMs, nowMs, keys } = world;
  return { effects, part, movedAtMs, nowMs, keys };
}

const calls = { serve, witness };
export type Executors = typeof calls;
offer(calls);
