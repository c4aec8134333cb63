import { setImmediate as nextTurn } from "node:timers/promises";
import { Pacer } from "./pace.ts";
import type { Session } from "./session.ts";

/** On the virtual clock, how many ticks pass before the event loop gets a turn. */
const TICKS_PER_TURN = 256;

/** Ticks until the session is done. */
export async function drive(session: Session, tick: () => void): Promise<void> {
  const { ending, recorder, policy, clock } = session;
  if (clock.kind === "paced") {
    const pacer = new Pacer(clock.periodMs);
    while (!ending.done) {
      await pacer.next();
      session.lateness.record(pacer.latenessMs);
      tick();
    }
    return;
  }
  for (let count = 1; !ending.done; count++) {
    tick();
    while (policy?.busy) await policy.busy;
    if (session.shadow?.busy) await session.shadow.busy;
    if (session.scene?.busy) await session.scene.busy;
    if (count % TICKS_PER_TURN === 0) await (recorder?.behind ? recorder.catchUp() : nextTurn());
  }
}
