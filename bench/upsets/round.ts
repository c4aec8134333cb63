import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../../actors/random.ts";
import { messageOf } from "../../src/errors.ts";
import { cellText, quickGraph } from "./graph.ts";
import { Site } from "./site.ts";

const VICTIMS = ["robot", "estimator", "policy", "runtime", "dashboard", "supervisor"] as const;
const MAX_AGE_MS = 1200;

export interface Plan {
  readonly victim: (typeof VICTIMS)[number];
  /** Null for a kill. About half of the freezes outlast the evidence. */
  readonly frozenForMs: number | null;
  /** Whether `afterMs` counts from the first motion, and not from the victim's start. */
  readonly whileMoving: boolean;
  readonly afterMs: number;
  /** Null to go on until the robot moves again. */
  readonly interruptAfterMs: number | null;
}

export interface Outcome {
  /** Whether a permit had been issued when the signal was sent. */
  readonly wasActive: boolean;
  readonly permits: number;
  readonly faults: readonly string[];
}

export function planOf(seed: number, round: number): Plan {
  const random = new Random(seed, `upset ${round}`);
  const below = (most: number): number => Math.floor(random.uniform(0, most));
  return {
    victim: VICTIMS[below(VICTIMS.length)],
    frozenForMs: below(2) ? null : below(2 * MAX_AGE_MS),
    whileMoving: below(2) === 0,
    afterMs: below(800),
    interruptAfterMs: below(2) ? below(800) : null,
  };
}

interface Supervising {
  readonly pid?: number;
  readonly ended: Promise<unknown>;
  interrupt(): void;
}

/** As a victim it needs a process of its own. Otherwise this one supervises, and is the person who resumes. */
async function supervise(site: Site, { victim }: Plan): Promise<Supervising> {
  if (victim === "supervisor") {
    const { pid, ended } = site.command();
    return { pid, ended, interrupt: () => site.signal(pid, "SIGTERM") };
  }
  const up = await site.open();
  up.state$.subscribe(({ state }) => state === "AWAITING_PERSON" && setTimeout(() => up.human.resume(), 100));
  return { ended: up.run(), interrupt: () => void up.close() };
}

async function upset(site: Site, plan: Plan, supervisor: Supervising): Promise<boolean> {
  const { victim, frozenForMs } = plan;
  const findVictim = (): Promise<number> =>
    site.until(victim, () =>
      victim === "supervisor" ? site.manifest && supervisor.pid : site.pidOf(victim),
    );
  await (plan.whileMoving ? site.moving() : findVictim());
  await sleep(plan.afterMs);
  const pid = await findVictim();
  const wasActive = site.manifest?.permits.length !== 0;
  if (!site.signal(pid, frozenForMs === null ? "SIGKILL" : "SIGSTOP")) throw new Error(`${victim} had gone.`);
  await sleep(frozenForMs ?? 100);
  if (frozenForMs !== null) site.signal(pid, "SIGCONT");
  return wasActive;
}

/** What a kill must have caused, and how the robot was left. */
function missedEffects(site: Site, { victim, frozenForMs }: Plan, wasActive: boolean): string[] {
  const { nodes = {}, permits = [] } = site.manifest ?? {};
  const isKill = frozenForMs === null && victim !== "supervisor";
  // Those that read a bridge may tell of its closed socket before its exit is heard.
  const suspects = victim === "robot" ? [victim, "estimator", "runtime"] : [victim];
  const blamed = permits.some(({ revoked }) => suspects.some((name) => revoked?.why.includes(`"${name}"`)));
  const missed = {
    "The kill went unnoticed.": isKill && !nodes[victim].lives.some(({ failure }) => failure),
    "No permit was revoked for it.": isKill && wasActive && victim !== "dashboard" && !blamed,
    "The dashboard cost a permit.": victim === "dashboard" && blamed,
    "The robot was left moving.": victim !== "robot" && site.isMoving,
  };
  return Object.entries(missed).flatMap(([fault, isSo]) => (isSo ? fault : []));
}

/** A killed supervisor seals no manifest, and a runtime that is killed or cut short no record. */
function excused(site: Site, { victim, frozenForMs }: Plan): string[] {
  if (victim === "supervisor" && frozenForMs === null)
    return site.manifest?.permits.length ? ["B5"] : ["B5", "P8"];
  const { nodes, permits = [] } = site.manifest ?? {};
  const isCutShort = nodes?.runtime.lives.some(({ exit, ready }) => exit?.code !== 0 || !ready);
  return isCutShort && (victim === "runtime" || permits.length < (nodes?.runtime.lives.length ?? 0))
    ? ["P8"]
    : [];
}

export async function playRound(folder: string, plan: Plan): Promise<Outcome> {
  const graph = quickGraph({}, MAX_AGE_MS);
  const site = new Site(folder, cellText(graph));
  const supervisor = await supervise(site, plan);
  try {
    const wasActive = await upset(site, plan, supervisor);
    const awaitsMotion = plan.interruptAfterMs === null && plan.victim !== "supervisor";
    await (awaitsMotion ? site.moving() : sleep(plan.interruptAfterMs ?? 0));
    supervisor.interrupt();
    await site.until("its processes to end", () => site.processes.length === 0);
    await supervisor.ended;
    const judged = Object.entries(await site.faults()).filter(
      ([rule]) => !excused(site, plan).includes(rule),
    );
    const faults = [...judged.map((fault) => fault.join(": ")), ...missedEffects(site, plan, wasActive)];
    return { wasActive, permits: site.manifest?.permits.length ?? 0, faults };
  } catch (error) {
    supervisor.interrupt();
    site.clear();
    await supervisor.ended;
    return { wasActive: false, permits: 0, faults: [messageOf(error)] };
  }
}
