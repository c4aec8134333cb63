import { setImmediate as nextTurn } from "node:timers/promises";
import { Pacer, WallTime } from "./pace.ts";
import type { Session } from "./session.ts";

/** On the virtual clock, how many ticks pass before the event loop gets a turn. */
const TICKS_PER_TURN = 256;

/** Between ticks on the virtual clock: waits for all that takes no time there. */
export async function settle({
  policy,
  shadow,
  scene,
  ledger,
  recorder,
  pictures,
  link,
  clock,
  ending,
}: Session): Promise<void> {
  await ending.waitFor(policy);
  await ending.waitFor(shadow);
  await scene?.settled(ending);
  if (clock.kind === "virtual") await ledger?.busy;
  if (recorder?.behind) await recorder.catchUp();
  if (clock.kind === "paced" || !link.due) return;
  await link.due(clock, ending);
  await pictures?.next();
}

function wallTimeFor({ clock, ending }: Session): WallTime | null {
  return clock.kind === "virtual" && ending.limits.watchable ? new WallTime(clock.periodMs) : null;
}

/** An executor in another process sets the pace. */
async function follow(session: Session, tick: () => void): Promise<void> {
  const { ending, clock, link } = session;
  const wallTime = wallTimeFor(session);
  while (!ending.done) {
    if (wallTime) await wallTime.next();
    if (clock.kind === "virtual") await settle(session);
    else session.lateness.record((await link.due?.(clock, ending)) ?? 0);
    tick();
  }
}

/** Ticks until the session is done. */
export async function drive(session: Session, tick: () => void): Promise<void> {
  const { ending, recorder, policy, clock, link } = session;
  if (link.due) return follow(session, tick);
  if (clock.kind === "paced") {
    const pacer = new Pacer(clock.periodMs);
    while (!ending.done) {
      await pacer.next();
      session.lateness.record(pacer.latenessMs);
      tick();
    }
    return;
  }
  const wallTime = wallTimeFor(session);
  for (let count = 1; !ending.done; count++) {
    if (wallTime) await wallTime.next();
    tick();
    if (policy?.busy) await ending.waitFor(policy);
    if (session.shadow?.busy) await ending.waitFor(session.shadow);
    if (session.scene?.busy) await session.scene.settled(ending);
    if (session.ledger?.busy) await session.ledger.busy;
    if (count % TICKS_PER_TURN === 0) await (recorder?.behind ? recorder.catchUp() : nextTurn());
  }
}
