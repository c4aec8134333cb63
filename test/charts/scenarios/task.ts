import { standIn } from "../../../src/policy/stand-in.ts";
import { givesUp, possible } from "../../../src/testing/task/task-paths.ts";
import { ask, causedBy, resume, set, wait } from "../causes.ts";
import { transitionsAnd } from "../play.ts";
import { creep } from "../world.ts";

export const HOLDS = {
  start: wait,
  "task.suspend for a person": ask("hold"),
  "task.suspend": set({ stopInput: true }),
  "task.resume": resume,
  "person.abort": ask("abort"),
};

const withLease = (cause) => (world, step) => {
  Object.assign(world, { reportsArrive: true, policyConnects: true, policy: creep });
  cause(world, step);
};

export const taskOnHostGuards = {
  chart: "task",
  recovered: { facts: { doorShut: true } },
  ...causedBy(
    {
      ...HOLDS,
      start: (world) => world.connect(),
      evidence: withLease((world, { event }) => Object.assign(world, { facts: event.facts })),
      "card.failed": withLease(wait),
    },
    possible,
  ),
  goalsOf: transitionsAnd(({ event }) => event.type === "evidence"),
  mustBeLast: givesUp,
};

const UPRIGHT = [1, 0, 0, 0];
const PEG_ON_TABLE = { part: "peg", pose: { position: [0.36, -0.16, 0.035], quaternion: UPRIGHT } };
const PEG_HOME = { part: "peg", pose: { position: [0.36, 0.16, 0.055], quaternion: UPRIGHT } };
const PEG_HALF_WIDTH_M = 0.01;
const SEAT = { toolHeightM: 0.076, stiffnessNPerM: 6000 };

function scriptedPolicy(cell) {
  const { infer } = standIn(cell);
  return (request) => infer({ ...request, q: request.fingerprint.q }).actions;
}

/** A peg that is seen where it lies, stops the gripper, and meets a springy seat. */
function withPeg(world, { seen = true, grips = true, policy = scriptedPolicy(world.cell) } = {}) {
  Object.assign(world, { reportsArrive: true, policyConnects: true, policy });
  world.gripStopsAt = grips ? PEG_HALF_WIDTH_M : -Infinity;
  world.beforeTick = ({ core }) => {
    const { card } = core.bus;
    const sighting = ["verify", "retreat"].includes(card) ? PEG_HOME : PEG_ON_TABLE;
    const inView = seen && !core.skill.cards.find(({ name }) => name === card)?.holding;
    world.sightings = inView ? [sighting] : [];
    if (card === "insert")
      world.forceN = [0, 0, -SEAT.stiffnessNPerM * Math.max(0, SEAT.toolHeightM - world.toolM[2])];
  };
}

const standStill = () => Array.from({ length: 30 }, () => [0, 0, 0, 0, 0, 0]);

export const insertTask = {
  chart: "task",
  recovered: { gripStopsAt: PEG_HALF_WIDTH_M },
  ...causedBy(
    {
      ...HOLDS,
      start: (world) => world.connect(),
      evidence(world, { event: { facts } }) {
        const touches = facts.touchConfirmed === true;
        withPeg(world, { grips: facts.gripped !== false, ...(touches && { policy: standStill }) });
        if (touches) {
          world.until(() => world.is("contact", "APPROACH"));
          world.forceN = [0, 0, -3];
        }
      },
      // No move is done, and no part seated, while the arm trembles.
      "card.failed": (world, { before }) => {
        const card = Object.values(before.value)[0];
        withPeg(world, { seen: card !== "acquire", ...(card === "approach" && { policy: standStill }) });
        world.trembling = true;
      },
    },
    (step) => possible(step) && step.taken.length > 0,
  ),
  // The world knows more facts than the sample that stands for it.
  sameKind: (move, step) =>
    step.event.type === "evidence" ? move.event.type === "evidence" && move.taken.length > 0 : undefined,
  mustBeLast: (step) => givesUp(step) || step.event.facts?.touchConfirmed === true,
};
