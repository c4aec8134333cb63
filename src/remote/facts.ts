import type { Connection } from "./connection.ts";

/** What an executor in another process said of itself. It goes into the record's header and the summary. */
export interface ExecutorFacts {
  readonly url: string;
  readonly device: string;
  /** New whenever the executor starts, or its driver reconnects. */
  readonly robotEpoch: string;
  readonly simulated: boolean;
  readonly lockstep: boolean;
  /** Whether time passes only with each tick, as it does in lockstep too. */
  readonly virtualClock: boolean;
  /** Which of the real robot's limits its joints do not stand for. */
  readonly unchecked: readonly string[];
  /** The executor of the base that an arm rides on. */
  readonly base?: ExecutorFacts;
}

export function factsOf({ url, hello, isVirtual }: Connection, base?: Connection): ExecutorFacts {
  const { device, robotEpoch, simulated, lockstep, unchecked } = hello;
  return {
    url,
    device,
    robotEpoch,
    simulated,
    lockstep,
    virtualClock: isVirtual,
    unchecked,
    ...(base && { base: factsOf(base) }),
  };
}
