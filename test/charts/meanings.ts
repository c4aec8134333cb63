import { stateOf } from "../../src/testing/moves.ts";

const unleased = ({ holder, lease, stopping }) => holder === "NONE" && lease === null && stopping;
const heldBy = (command, ...holders) => unleased(command) || holders.includes(command.holder);
/** Nobody supplies motion, so the arm can only brake and stand. */
const holding = ({ proposed, chunkId }) => proposed === null && chunkId === null;
const isStopped = (world) => world.is("fallback", "E_STOP") || world.is("fallback", "CONTROLLER_STOP");
const cardOf = (world) => world.core.skill.cards.find(({ name }) => name === world.core.bus.card);

/** What each chart's state means for the command that is sent in it. */
const MEANINGS = {
  authority(state, command, world) {
    const { lease } = world.core.snapshotOf("authority").context;
    if (world.ended ? state !== "NONE.closed" : isStopped(world) !== (state === "NONE.latched")) return false;
    if (state !== "HELD")
      return unleased(command) && command.offer === (state === "NONE.offering" ? lease : null);
    const { id, holder, epoch, mode } = lease;
    return (
      command.lease === id && command.holder === holder && command.epoch === epoch && command.mode === mode
    );
  },
  safety: (state, command, world) =>
    (state === "TRIPPED" || !world.stopInput) &&
    (state === "CLEAR" || (unleased(command) && isStopped(world))),
  human: (state, command) =>
    state === "DRIVING" ? command.holder === "human" : command.holder !== "human" || holding(command),
  feasibility: (state, command) => state !== "BLOCKED" || command.stopping,
  contact(state, command) {
    if (state === "RETREAT") return command.stopping;
    return unleased(command) || command.mode === (state === "IDLE" ? "position" : "admittance");
  },
  proposer(state, command, world) {
    if (state.startsWith("FEEDING")) return command.holder === cardOf(world).holder;
    return state === "DRAINING" ? command.holder === "proposer" : command.chunkId === null;
  },
  fallback(state, command) {
    if (state === "RUNNING") return heldBy(command, "task", "proposer", "contact");
    if (state === "VALIDATE") return heldBy(command, "fallback", "human") && holding(command);
    if (state === "DEGRADED.draining") return command.holder === "proposer";
    if (state === "HUMAN_RECOVERY.driving") return heldBy(command, "human");
    if (state === "CONTACT_FALLBACK.retreating") return command.holder === "fallback";
    if (state.endsWith(".recovering")) return command.holder === "fallback" && holding(command);
    if (/^(E|CONTROLLER)_STOP|\.stopping$/.test(state)) return unleased(command);
    return heldBy(command, "fallback") && holding(command);
  },
  task(state, command, world) {
    const card = cardOf(world);
    if (state === `${card?.state}.${card?.name}`) {
      const inMode = unleased(command) || command.mode === card.mode;
      return command.card === card.name && heldBy(command, card.holder) && inMode;
    }
    return heldBy(command, "fallback", "human") || world.is("proposer", "DRAINING");
  },
};

function handoffProblem(last, command, world) {
  if (command.lease === null || command.lease === last?.lease) return null;
  if (last?.holder !== "NONE") return "the holder changed without NONE";
  if (command.epoch <= last.epoch) return "an epoch was used again";
  const { report } = world.executor;
  if (report.epoch !== command.epoch || report.mode !== command.mode)
    return "the executor had not acknowledged";
  const earlier = world.commands.findLast(({ lease }) => lease !== null);
  const needsRest = ["human", "fallback"].includes(command.holder) || earlier?.holder === "human";
  const moving = world.commands.at(-2)?.sent.some((position, joint) => position !== last.sent[joint]);
  return needsRest && moving && last.mode === "position" ? "the arm was not at rest" : null;
}

export function checkMeanings(world, command) {
  const fail = (problem) => {
    throw new Error(`${problem}: ${JSON.stringify(command)}. ${world.describe()}`);
  };
  for (const chart in MEANINGS) {
    const state = stateOf(world.core.snapshotOf(chart));
    if (!MEANINGS[chart](state, command, world))
      fail(`${chart} is in ${state}, which rules out this command`);
  }
  const problem = handoffProblem(world.command, command, world);
  if (problem) fail(`At a handoff, ${problem}`);
}
