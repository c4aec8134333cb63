import { creep, waistActions } from "./world.ts";

/** Takes the switch cell's task to a card. */
export function enter(world, card) {
  world.facts = { [`to_${card}`]: true };
  const entries = world.core.switchboard.actors.task.getSnapshot();
  world.until(
    () => world.core.snapshotOf("task") !== entries && world.core.bus.card === card,
    `card ${card}`,
  );
  world.facts = {};
}

/** Gets a policy's card under way, up to its first request. */
export function awaitRequest(world, card = "drain") {
  if (!world.is("proposer", "FEEDING")) {
    world.connect();
    world.tick();
    if (world.core.bus.card !== card) enter(world, card);
  }
  world.reportsArrive = true;
  world.until(() => world.is("proposer", "FEEDING.asking"), "a request");
  world.reportsArrive = false;
}

export function startFollowing(world, card = "drain") {
  awaitRequest(world, card);
  world.reply(creep(world.requests.at(-1)));
  world.follow();
}

export function replyWith(world, offsetAt, count) {
  awaitRequest(world);
  world.reply(waistActions(world.requests.at(-1), offsetAt, count));
}

export function losePolicy(world, code = "POLICY_LOST") {
  world.inputs.push({ type: "policy.lost", code, message: "The server went away." });
}

/** The proposer throws on its next tick. */
export const crashProposer = (world) => world.inputs.push({ type: "crash", owner: "proposer" });

export function clearStop(world) {
  Object.assign(world, { stopInput: false, powered: true });
  world.until(() => !world.is("safety", "TRIPPED"), "the stop's cause gone");
  world.person("reset");
}

/** A person's way out of any hold or stop. */
export function resume(world) {
  clearStop(world);
  world.person("resume");
}

export const set = (controls) => (world) => Object.assign(world, controls);
export const ask = (action) => (world) => world.person(action);
export const wait = () => undefined;
export const acknowledge = set({ reportsArrive: true });

/** A scenario's `cause` and `canTake`, from a table by label or by event type. */
export function causedBy(causes, possible = () => true) {
  const causeOf = ({ label, event }) => causes[label] ?? causes[event.type];
  return {
    cause: (world, step) => causeOf(step)(world, step),
    canTake: (step) => causeOf(step) !== undefined && possible(step),
  };
}
