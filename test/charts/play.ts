import { expect } from "vitest";
import { coverageOf } from "../../src/testing/coverage.ts";
import { explore } from "../../src/testing/explore.ts";
import { labelOf } from "../../src/testing/model.ts";
import { stateOf } from "../../src/testing/moves.ts";
import { pathsThrough } from "../../src/testing/paths.ts";
import { MobileWorld } from "./mobile-world.ts";
import { creep, IDENTITY, World } from "./world.ts";

/** Between steps nobody answers, so that a chart hears only what its path causes. */
const QUIET = { reportsArrive: false, policyConnects: false, policy: null };

const topOf = (snapshot) => stateOf(snapshot).split(".")[0];

/** Besides the transitions, the chosen events in each state. They are tried even if a chart has lost its answer. */
export function transitionsAnd(isChosen) {
  return (step) =>
    isChosen(step) ? [...step.taken, `${stateOf(step.before)} hears ${step.label}`] : step.taken;
}

function isLike(move, step, { model, sameKind }) {
  const alike = sameKind?.(move, step) ?? labelOf(model, move.event, move.before) === step.label;
  return alike && topOf(move.before) === topOf(step.before);
}

/** Causes each step, unless the one before set it off, and checks that the real actor did as the model. */
function walk(world, path, scenario) {
  let next = 0;
  for (const step of path.steps) {
    const arrived = () => {
      while (next < world.moves.length && !isLike(world.moves[next], step, scenario)) next++;
      return next < world.moves.length;
    };
    if (!arrived()) {
      if (scenario.injects?.(step)) world.inject(scenario.chart, step.event);
      else scenario.cause(world, step);
      world.until(arrived, `${step.label} in ${stateOf(step.before)}`);
    }
    const { taken, after } = world.moves[next++];
    expect({ taken, state: stateOf(after) }).toEqual({ taken: step.taken, state: stateOf(step.after) });
    Object.assign(world, QUIET, { facts: {}, trembling: false });
  }
}

/** A faultless chunk for the newest epoch is let in if the proposer is feeding, and only then. */
function probeAdmission(world) {
  const { core, nowMs } = world;
  const card = core.skill.cards.find(({ name }) => name === core.bus.card) ?? core.skill.cards[0];
  if (card.offer || card.actions.space !== "joint" || card.mode !== "position") return;
  if (world.codes.includes("PROPOSER_FAILED")) return;
  const fingerprint = { q: world.robot.q, touching: false, gripped: false, progressMs: 0 };
  const request = {
    ...{ t: nowMs, eventT: nowMs, cycle: core.bus.cycle, epoch: core.bus.epoch, sequence: 1e6, fingerprint },
    ...{ card: card.name, mode: card.mode, calibrationEpoch: 0, actionRateHz: card.actions.rateHz },
    skillVersion: core.skill.version,
  };
  const wasOpen = world.is("proposer", "FEEDING");
  world.reply({ actions: creep(request), chunkId: "probe", ...IDENTITY }, request);
  world.tick();
  const isOpen = wasOpen && world.is("proposer", "FEEDING") && core.bus.epoch === request.epoch;
  const ruling = () => world.chunks.find(({ chunkId }) => chunkId === "probe");
  world.until(ruling, "a ruling on the probe");
  if (isOpen) expect(ruling().findings).toEqual([]);
  else if (!wasOpen) expect(ruling().reasons).toContain("OLD_QUEUE_EPOCH");
}

/** No state is a trap: once the world is well again, a person gets the task going. */
function probeRecovery(world, scenario) {
  const { core } = world;
  if (core.taskEnded || world.ended || world.codes.includes("PROPOSER_FAILED")) return;
  world.calm(scenario.recovered);
  const working = () => {
    const card = core.skill.cards.find(({ name, state }) => world.is("task", `${state}.${name}`));
    return card && world.command?.holder === (card.holder ?? "NONE");
  };
  world.until(() => {
    if (core.bus.cycle % 10 === 0) for (const action of ["reset", "resume"]) world.person(action);
    return core.taskEnded || (working() && world.is("fallback", "RUNNING"));
  }, "the task go on");
}

/** Plays a path on a new core. Returns the real actor's moves up to the path's end. */
function play(path, scenario) {
  const { cell, chart: watched, episodes } = scenario;
  const world = new (cell.base ? MobileWorld : World)(cell, { watched, episodes, connected: false }).calm(
    QUIET,
  );
  if (scenario.isScripted) world.inputs.push({ type: "script", charts: [watched] });
  walk(world, path, scenario);
  const moves = [...world.moves];
  scenario.finally?.(world, path.steps.at(-1));
  if (!scenario.isScripted) {
    probeAdmission(world);
    probeRecovery(world, scenario);
  }
  world.core.close();
  return moves;
}

/** The paths of a chart, and what the real actor has covered on those played so far. */
export function planFor(scenario) {
  const exploration = explore(scenario.model);
  const moves = [];
  return {
    paths: pathsThrough(exploration, scenario),
    play: (path) => moves.push(...play(path, scenario)),
    moves,
    coverage: (more = []) =>
      coverageOf(scenario.model.logic, [...moves, ...more], exploration.verdict !== "incomplete"),
  };
}
