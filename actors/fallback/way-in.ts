import { distanceBetween } from "../numbers.ts";
import type { StatePacket } from "../packets.ts";

const SPACING_M = 0.002;

/** The last stretch of commands made under compliance. They followed the real surface, so they lead out. */
export class WayIn {
  /** The force before anything was touched. */
  freeWrench: readonly number[] | null = null;
  private readonly crumbs: { readonly sent: readonly number[]; readonly tool: ArrayLike<number> }[] = [];

  constructor(private readonly lengthM: number) {}

  extend(sent: readonly number[], state: StatePacket): void {
    const { crumbs } = this;
    const last = crumbs.at(-1);
    if (!last) this.freeWrench = state.wrench;
    else if (distanceBetween(last.tool, state.tool) < SPACING_M) return;
    crumbs.push({ sent, tool: state.tool });
    if (crumbs.length > 1 + this.lengthM / SPACING_M) crumbs.shift();
  }

  /** The way out, newest first. It is used once. */
  takeReversed(): (readonly number[])[] {
    return this.crumbs
      .splice(0)
      .reverse()
      .map(({ sent }) => sent);
  }
}
