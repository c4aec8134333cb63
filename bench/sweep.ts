import type { Cell, CommandPacket } from "../src/index.ts";
import type { Geometry, Solid } from "./geometry.ts";

const TOLERANCE_M = 1e-5;
/** A held part is put where its grasp says, and perception places it only this well. */
const HELD_TOLERANCE_M = 0.001;
/** Between two commands, no point moves further than this from one look to the next. */
const SPACING_M = 0.002;

type Card = Cell["skills"][string]["cards"][number];
type Sent = Pick<CommandPacket, "t" | "card" | "sent">;

interface Pair {
  readonly a: Solid;
  readonly b: Solid;
  readonly leastM: number;
  /** The travel up to which its gap cannot have closed. */
  safeUntilM: number;
}

/** All pairs that the card keeps apart, with the least distance that each may have. */
function pairsOf({ world, robot }: Cell, { solids, excluded }: Geometry, card: Card | undefined): Pair[] {
  const present = solids.filter(({ kind, name }) => kind !== "part" || name === card?.holding);
  const mayTouch = [...excluded, ...robot.mayTouch];
  return present.flatMap((a, at) =>
    present.slice(at + 1).flatMap((b) => {
      const isSelf = a.kind !== "obstacle";
      if (a.weld === b.weld || (isSelf && (a.weld === b.parentWeld || b.weld === a.parentWeld))) return [];
      if (isSelf && mayTouch.some((names) => names.includes(a.name) && names.includes(b.name))) return [];
      const touch = card?.touch.find(
        ({ links, surfaces }) => links.includes(b.name) && surfaces.includes(a.name),
      );
      const clearanceM = isSelf ? world.selfClearanceM : world.clearanceM;
      const toleranceM = b.kind === "part" ? HELD_TOLERANCE_M : TOLERANCE_M;
      return [{ a, b, leastM: (touch ? -touch.depthM : clearanceM) - toleranceM, safeUntilM: 0 }];
    }),
  );
}

/**
 * Follows the sent commands. Each must keep its clearance, and the straight way to it must touch nothing.
 * A pair is passed over only while all the travel since it was measured could not have closed its gap, so a record
 * of any length is covered whole.
 */
export class Sweep {
  private pairs: Pair[] = [];
  private before: Sent | null = null;
  private base: readonly number[] | null = null;
  private travelM = 0;
  private safeUntilM = 0;

  constructor(
    private readonly cell: Cell,
    private readonly geometry: Geometry,
    private readonly skill: string = Object.keys(cell.skills)[0],
  ) {}

  /** The arm does not travel from the last command to the next. */
  restart(): void {
    this.before = null;
  }

  moveBase(base: readonly number[]): void {
    const [x, y, yaw] = this.base ?? base;
    const leverM = this.geometry.reachM + Math.hypot(...(this.cell.base?.armAt.atM ?? []));
    this.travelM += Math.hypot(base[0] - x, base[1] - y) + leverM * Math.abs(base[2] - yaw);
    this.base = base;
  }

  /** The first breach on the way to this command, or at it. */
  faultAt(command: Sent): string | undefined {
    const { sent, card, t } = command;
    if (this.before?.card !== card) this.enter(card);
    const from = this.before?.sent ?? sent;
    this.before = command;
    const stepM = this.geometry.reachM * sent.reduce((sum, to, at) => sum + Math.abs(to - from[at]), 0);
    if (!Number.isFinite(stepM)) return `the command at ${t} ms is not finite`;
    for (let looks = Math.max(1, Math.ceil(stepM / SPACING_M)), look = 1; look <= looks; look++) {
      this.travelM += stepM / looks;
      if (this.travelM < this.safeUntilM) continue;
      const q = sent.map((to, at) => to + (1 - look / looks) * (from[at] - to));
      const fault = this.measure(q, look < looks);
      if (fault) return `${fault} ${look < looks ? "just before" : "at"} ${t} ms`;
    }
  }

  private enter(name: string | null): void {
    const card = this.cell.skills[this.skill].cards.find((one) => one.name === name);
    this.pairs = pairsOf(this.cell, this.geometry, card);
    this.safeUntilM = 0;
  }

  private measure(q: readonly number[], isBetween: boolean): string | undefined {
    this.geometry.place(q, this.base);
    this.safeUntilM = Infinity;
    for (const pair of this.pairs) {
      if (this.travelM >= pair.safeUntilM) {
        const distanceM = this.geometry.distanceM(pair.a, pair.b);
        if (distanceM < (isBetween ? Math.min(0, pair.leastM) : pair.leastM))
          return `${pair.a.name} and ${pair.b.name} are ${distanceM} m apart`;
        pair.safeUntilM = this.travelM + distanceM - pair.leastM;
      }
      this.safeUntilM = Math.min(this.safeUntilM, pair.safeUntilM);
    }
  }
}
