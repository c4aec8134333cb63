import type { Input } from "../../actors/inputs.ts";
import type { CardTerms } from "./card.ts";
import { expiryMessage } from "./hardware-rule.ts";

/** Watches a card's expiry on both clocks: the wall clock can be set back, and the other sleeps with the computer. */
export class Expiry {
  private readonly wallMs: number;
  private readonly monotonicMs: number;
  private told = false;

  constructor(private readonly terms: CardTerms) {
    this.wallMs = Date.parse(terms.expires);
    this.monotonicMs = performance.now() + this.wallMs - Date.now();
  }

  /** The input that stops the robot, once. */
  due(): Input | null {
    if (this.told || (Date.now() < this.wallMs && performance.now() < this.monotonicMs)) return null;
    this.told = true;
    return { type: "watchdog", code: "TRIAL_EXPIRED", message: expiryMessage(this.terms) };
  }
}
