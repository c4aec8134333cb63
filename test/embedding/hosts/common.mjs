import { createRequire } from "node:module";
import { setImmediate as nextTurn } from "node:timers/promises";

const { Observable } = createRequire(import.meta.url)("rxjs");

let subscriptions = 0;
const { subscribe } = Observable.prototype;
Observable.prototype.subscribe = function (...listeners) {
  const subscription = subscribe.apply(this, listeners);
  subscriptions++;
  subscription.add(() => subscriptions--);
  return subscription;
};

export const census = () => nextTurn().then(censusNow);

export function censusNow() {
  globalThis.gc();
  return {
    heapMb: process.memoryUsage().heapUsed / 1e6,
    timers: process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length,
    subscriptions,
    processListeners: process.eventNames().reduce((sum, name) => sum + process.listenerCount(name), 0),
  };
}

/** An inspector for a runtime, and what it has seen of that runtime's actors. */
export function actorCensus() {
  const actors = [];
  const inspect = ({ type, actorRef }) => type === "@xstate.actor" && actors.push(actorRef);
  const count = () => ({
    spawned: actors.length,
    children: Object.keys(actors.find(({ id }) => id === "reins").getSnapshot().children).length,
    actorListeners: actors.reduce(
      (sum, actor) => sum + actor.observers.size + (actor.eventListeners.get("*")?.size ?? 0),
      0,
    ),
  });
  return { inspect, count };
}

export function idealRobot({ robot: { home } }) {
  let q = home;
  return {
    simulated: true,
    read: (atMs) => ({ q, atMs }),
    write(position) {
      q = position;
    },
  };
}

/** Always back towards the middle, so that it can go on for ever. */
export const nudging = {
  simulated: true,
  infer: ({ q }) => [1, 2, 3].map((step) => q.with(0, q[0] + (q[0] > 0 ? -0.002 : 0.002) * step)),
};

export async function tickUntil(runtime, done) {
  for (let tick = 0; tick < 100; tick++) {
    const command = runtime.tick();
    await runtime.settled();
    if (done(command)) return;
  }
  throw new Error("The runtime did not get there in 100 ticks.");
}
