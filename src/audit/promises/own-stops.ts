import type { InputOf } from "../../../actors/inputs.ts";
import type { CommandPacket, InputPacket } from "../../../actors/packets.ts";
import type { Case, Check } from "../check.ts";
import { FastestStop, type Point } from "./fastest-stop.ts";
import type { Motion } from "./motion.ts";

/** Far more commands than can go unplayed before the runtime hears of it. */
const REMEMBERED = 1024;
const ALIKE = 1e-9;

type Stopped = InputOf<"executor.stopped">;

function areAlike(some: ArrayLike<number>, others: readonly number[]): boolean {
  return others.every((other, joint) => Math.abs(other - some[joint]) <= ALIKE);
}

/** P4 where the executor has stopped by itself: it must be on the stop from the command that it names. */
export class OwnStops implements Check {
  private readonly stop: FastestStop;
  private readonly none: readonly number[];
  private readonly commands: (Record<keyof Point, number[]> & { cycle: number })[] = [];
  /** The command last named, which may be named for longer than the others are remembered. */
  private anchor: (Point & { readonly cycle: number }) | null = null;
  private mayBeRefused = false;
  private stopIsDue = false;

  constructor(
    private readonly given: Case,
    private readonly motion: Motion,
  ) {
    this.stop = new FastestStop(given.cell);
    this.none = given.cell.limits.joints.map(() => 0);
  }

  input({ input }: InputPacket): void {
    // A silent executor cannot say that a write was refused.
    if (input.type === "executor")
      this.mayBeRefused = !input.report || input.report.fault?.code === "CONTROLLER_REJECTED";
    if (input.type !== "executor.stopped") return;
    const { position, velocity, acceleration } = input;
    if ([position, velocity, acceleration].every((values) => this.motion.isPosition(values))) {
      this.motion.reseed(input, this.judge(input));
      this.stopIsDue = true;
    } else this.given.ledger.broke("P4", "The executor's own stop is not finite in every joint.");
  }

  command({ cycle, stopping, resource }: CommandPacket): void {
    const { usable, before, position, velocity, acceleration } = this.motion;
    // Under the base's lease the arm only ever gets its stop.
    if (this.stopIsDue && !stopping && resource !== "base")
      this.given.ledger.broke("P2", "The command after the executor's own stop does not go on with it.");
    this.stopIsDue = false;
    if (!usable) return;
    this.anchor ??= { cycle: -1, position: before, velocity: this.none, acceleration: this.none };
    // Slots are written over, since new ones would live just long enough to fill the old heap.
    this.commands[cycle % REMEMBERED] ??= { cycle, position: [], velocity: [], acceleration: [] };
    const slot = this.commands[cycle % REMEMBERED];
    slot.cycle = cycle;
    for (let joint = 0; joint < position.length; joint++) {
      slot.position[joint] = position[joint];
      slot.velocity[joint] = velocity[joint];
      slot.acceleration[joint] = acceleration[joint];
    }
  }

  /** Gives the way that the executor took. */
  private judge(stopped: Stopped): (readonly number[])[] {
    const { afterCycle, steps } = stopped;
    const { ledger } = this.given;
    const from = this.named(stopped);
    if (!from) {
      ledger.broke(
        "P4",
        `The executor stopped after command ${afterCycle}, which is not the last that it can have played.`,
      );
      return [];
    }
    const way = this.stop.from(from, steps);
    if (!this.isAt(stopped, way[way.length - 1]))
      ledger.broke("P4", `The executor is not at step ${steps} of the stop from command ${afterCycle}.`);
    return way.map(({ position }) => position);
  }

  /** Before the first command, the executor may hold any position at rest. */
  private named({ afterCycle: cycle, position }: Stopped): Point | null {
    const { anchor, none } = this;
    if (!anchor) return cycle === -1 ? { position, velocity: none, acceleration: none } : null;
    const command = cycle === anchor.cycle ? anchor : this.commands[cycle % REMEMBERED];
    if (command?.cycle !== cycle || cycle < anchor.cycle) return null;
    this.anchor = structuredClone(command);
    return this.anchor;
  }

  private isAt({ position, velocity, acceleration }: Stopped, point: Point): boolean {
    if (!areAlike(point.position, position)) return false;
    if (this.mayBeRefused && [...velocity, ...acceleration].every((rate) => rate === 0)) return true;
    return areAlike(point.velocity, velocity) && areAlike(point.acceleration, acceleration);
  }
}
