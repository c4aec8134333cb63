import { expect, it } from "vitest";
import { createActor } from "xstate";

const pathOf = (value) =>
  typeof value === "string"
    ? value
    : Object.entries(value).map(([key, below]) => `${key}.${pathOf(below)}`)[0];
const eventOf = (event) => (typeof event === "string" ? { type: event } : event);

export const finding = { code: "FORCE_LIMIT", message: "Too hard." };
export const faultOf = (found) => ({ type: "fault", reason: found.code, finding: found });
export const granted = (lease) => ({ type: "lease.granted", lease });

/** Plays events on a new actor. `said` is what the last of them made it emit. */
export function play(chart, events, input) {
  const actor = createActor(chart, { input });
  let said = [];
  actor.on("*", (signal) => said.push(signal));
  actor.subscribe({ error: () => {} });
  actor.start();
  for (const event of events) {
    said = [];
    actor.send(eventOf(event));
  }
  const { value, context, tags, error } = actor.getSnapshot();
  if (error) throw error;
  return { state: pathOf(value), said, context, tags: [...tags] };
}

export function expectAfter(chart, events, [state, ...signals], input) {
  const { state: reached, said } = play(chart, events, input);
  expect([reached, ...said]).toEqual([state, ...signals.map(eventOf)]);
}

/**
 * Tries every event in every state. A row is the way to the state, then by event the next state and the signals.
 * `always` answers where a row does not. Any other event must change nothing and say nothing.
 */
export function answers(chart, { events, rows, always = {}, input }) {
  const named = (name) => events[name] ?? name;
  const names = new Set([events, always, ...Object.values(rows).map(([, on]) => on)].flatMap(Object.keys));
  for (const [title, [way, on]] of Object.entries(rows)) {
    const [state] = title.split(" ");
    it(`answers each event in ${title}`, () => {
      expect(play(chart, way.map(named), input).state).toBe(state);
      for (const name of names) {
        const [next, ...signals] = [on[name] ?? always[name] ?? STAYS].flat();
        const { state: reached, said } = play(chart, [...way, name].map(named), input);
        expect([reached, ...said], name).toEqual([next === STAYS ? state : next, ...signals.map(eventOf)]);
      }
    });
  }
}

export const STAYS = "stays";
