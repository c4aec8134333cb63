/** What `verify` checks, and what a story can expect to be kept. */
export const PROMISES = {
  P1: "One holder, and every change of holder passes through NONE.",
  P2: "No lease is live unless every executor has acknowledged that very lease.",
  P5: "A stop acts at once and latches. Clearing it starts no motion.",
  P6: "Dead epochs stay dead.",
  P7: "No card is passed, and no success claimed, without its evidence.",
  contact: "Contact is entered only through its guard.",
  stow: "In a mission the base drives only with the stow verified.",
  basin: "At a station the arm works only inside the capture basin, after at most one realignment.",
  object: "With the object's state unknown there is no driving, no gripping and no retry.",
  intent: "No step of a mission is offered its lease before its intent is durable.",
  "safe-state": "From every state a hold or a fault takes the arm from the task, for as long as it must.",
  recovery: "From every state the task can get going again.",
} as const;
export type PromiseName = keyof typeof PROMISES;
export const PROMISE_NAMES = Object.keys(PROMISES) as PromiseName[];

export interface Breach {
  readonly promise: PromiseName;
  readonly message: string;
}
