import type { Feel } from "../contact/feel.ts";
import type { Vec3 } from "../geometry/model.ts";
import { distanceBetween } from "../numbers.ts";
import type { StatePacket } from "../packets.ts";

const SPACING_M = 0.002;
/** A move with less than this share of its length along the tool's axis goes across it. */
const STEEP_SHARE = 0.8;
/** The wrench is looked at only this often, and a sliding tool may skip over the surface for this long. */
const FEEL_EVERY_MS = 10;
const SKIP_MS = 400;

export type Corner = readonly number[];

interface Move {
  readonly joints: Corner;
  readonly toolM: Corner;
}

const difference = (a: Corner, b: Corner): number[] => a.map((value, i) => value - b[i]);
const sum = (a: Corner, b: Corner): number[] => a.map((value, i) => value + b[i]);

/**
 * The last moves made under compliance. They followed the real surface, so undoing them leads out.
 * Sliding across a surface is left out, since undoing that would only scrape along it.
 */
export class WayIn {
  private readonly moves: Move[] = [];
  private last: { readonly sent: Corner; readonly tool: Vec3 } | null = null;
  private feltAtMs = -Infinity;
  private touchedAtMs = -Infinity;

  constructor(
    private readonly lengthM: number,
    private readonly touchN: number,
    private readonly feel: Feel,
  ) {}

  extend(sent: Corner, state: StatePacket): void {
    const { last } = this;
    if (state.t - this.feltAtMs >= FEEL_EVERY_MS) this.feelForTouch(state);
    if (last && distanceBetween(last.tool, state.tool) < SPACING_M) return;
    this.last = { sent, tool: state.tool };
    if (!last) return;
    const move = { joints: difference(sent, last.sent), toolM: difference(state.tool, last.tool) };
    if (!this.slides(move, state)) this.add(move);
  }

  forget(): void {
    this.moves.length = 0;
    this.last = null;
  }

  /** The corners of the way out, from `here` on. Grippers stay as they are. It is used once. */
  takeOut(here: Corner, isGripper: readonly boolean[]): Corner[] {
    const undone = this.moves.map(({ joints }) => joints).reverse();
    // What was left of a move when it ended is undone only if there is nothing else.
    if (undone.length === 0 && this.last) undone.push(difference(here, this.last.sent));
    const corners = [here];
    for (const joints of undone)
      corners.push(
        corners[corners.length - 1].map((at, joint) => (isGripper[joint] ? at : at - joints[joint])),
      );
    this.forget();
    return corners;
  }

  private feelForTouch(state: StatePacket): void {
    this.feltAtMs = state.t;
    if ((this.feel.read(state)?.forceN ?? 0) > this.touchN) this.touchedAtMs = state.t;
  }

  private slides({ toolM }: Move, state: StatePacket): boolean {
    const wrench = this.feel.read(state);
    if (!wrench || state.t - this.touchedAtMs > SKIP_MS) return false;
    const alongM = toolM.reduce((total, part, i) => total + part * wrench.toolRotation[3 * i + 2], 0);
    return Math.abs(alongM) < STEEP_SHARE * SPACING_M;
  }

  /** A move back cancels the one before, or the way out would go in again. */
  private add(move: Move): void {
    const { moves } = this;
    const before = moves.at(-1);
    if (before && distanceBetween(sum(before.toolM, move.toolM), [0, 0, 0]) < SPACING_M) moves.pop();
    else moves.push(move);
    if (moves.length > this.lengthM / SPACING_M) moves.shift();
  }
}
