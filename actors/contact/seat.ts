import type { Finding } from "../../machines/reasons.ts";
import type { Insertion } from "../cell/contact.ts";
import { Rest } from "./rest.ts";
import type { Wrench } from "./wrench.ts";

/** A seat pushes back along the axis. A part that is caught between two walls is pushed aside more than this. */
const SIDEWAYS_SHARE = 0.5;

export const millimetres = (lengthM: number): string => (1000 * lengthM).toFixed(1);

/** Version 1 of the seating rule. What it accepts may change only with `insertion.seatingRule`. */
export class Seat {
  depthM = 0;
  private readonly rest: Rest;

  constructor(
    private readonly insertion: Insertion,
    private readonly wrench: Wrench,
  ) {
    this.rest = new Rest(insertion.stillBelowMps, insertion.seatedAfterMs);
  }

  get atDepth(): boolean {
    return Math.abs(this.depthM - this.insertion.depthM) <= this.insertion.toleranceM;
  }

  get pressed(): boolean {
    return this.wrench.pushN >= this.insertion.seatedAboveN;
  }

  update(depthM: number, nowMs: number): void {
    this.depthM = depthM;
    this.rest.update(depthM, nowMs);
  }

  isSeated(gripped: boolean): boolean {
    return this.atDepth && this.rest.lasted && this.bearsEvenly && gripped;
  }

  jam(gripped: boolean): Finding {
    const { depthM, toleranceM, seatingRule } = this.insertion;
    const { pushN, sidewaysN, torqueNm } = this.wrench;
    const load = `${pushN.toFixed(1)} N (${sidewaysN.toFixed(1)} N sideways, ${torqueNm.toFixed(2)} N·m)`;
    const stopped = `stopped at a depth of ${millimetres(this.depthM)} mm against ${load}`;
    const seat = `seating rule ${seatingRule} has the seat at ${millimetres(depthM)} ± ${millimetres(toleranceM)} mm`;
    const message = `part: ${stopped}${gripped ? "" : " and is not gripped"}, ${seat}.`;
    return { code: "CONTACT_JAM", subject: "part", value: this.depthM, bound: depthM, message };
  }

  private get bearsEvenly(): boolean {
    const { pushN, sidewaysN, torqueNm } = this.wrench;
    const { seatedBelowNm = Infinity } = this.insertion;
    return this.pressed && sidewaysN <= SIDEWAYS_SHARE * pushN && torqueNm <= seatedBelowNm;
  }
}
