import fc from "fast-check";
import { enter, losePolicy } from "../charts/causes.ts";

/** Seeded, so that a failure is the same on every machine. */
export function check(numRuns, ...arbitrariesAndPredicate) {
  fc.assert(fc.property(...arbitrariesAndPredicate), {
    seed: 20_260_101,
    numRuns,
  });
}

export const between = (min, max) =>
  fc.integer({ min: min * 1000, max: max * 1000 }).map((value) => value / 1000);
const perJoint = (arbitrary) => fc.array(arbitrary, { minLength: 7, maxLength: 7 });

/** Smooth or jagged, gentle or far too fast, and free to aim past a limit or into the table. */
export const motions = fc.record({
  count: fc.integer({ min: 1, max: 50 }),
  reach: perJoint(between(-1.5, 1.5)),
  hertz: between(0.1, 2),
  jitter: fc.constantFrom(0, 0, 0.01, 0.2),
});

function actionsOf({ count, reach, hertz, jitter }, { fingerprint, actionRateHz }) {
  return Array.from({ length: count }, (_, action) => {
    const wave = Math.sin((2 * Math.PI * hertz * (action + 1)) / actionRateHz);
    return fingerprint.q.map((at, joint) => at + reach[joint] * (wave + jitter * (-1) ** action));
  });
}

const oneOf = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), ...fields });

const happenings = fc.oneof(
  { weight: 6, arbitrary: oneOf("motion", { motion: motions }) },
  {
    weight: 5,
    arbitrary: oneOf("person", {
      action: fc.constantFrom("hold", "takeover", "handback", "resume", "reset"),
    }),
  },
  {
    weight: 3,
    arbitrary: oneOf("jog", { space: fc.constantFrom("joint", "tool"), velocity: perJoint(between(-5, 5)) }),
  },
  { weight: 2, arbitrary: oneOf("late", { byMs: fc.integer({ min: 1, max: 300 }) }) },
  { weight: 2, arbitrary: oneOf("card", { card: fc.constantFrom("idle", "drain", "purge", "comply") }) },
  { weight: 2, arbitrary: oneOf("recover") },
  oneOf("toggle", {
    control: fc.constantFrom("stopInput", "powered", "reportsArrive", "trembling", "policyConnects"),
  }),
  oneOf("press", { forceN: between(-50, 5) }),
  oneOf("lose"),
);

export const scripts = fc.array(fc.tuple(happenings, fc.nat({ max: 300 })), { minLength: 4, maxLength: 16 });

const EFFECTS = {
  motion: (world, { motion }) => Object.assign(world, { policy: (request) => actionsOf(motion, request) }),
  person: (world, { action }) => world.person(action),
  jog(world, { space, velocity }) {
    world.person("takeover");
    world.run(300);
    const width = space === "tool" ? 6 : world.robot.q.length;
    world.person("jog", { space, velocity: velocity.slice(0, width), forMs: 1000 });
  },
  late: (world, { byMs }) => world.tick(byMs),
  card: (world, { card }) => Object.assign(world, { facts: { [`to_${card}`]: true } }).tick(),
  recover(world) {
    world.calm({ policy: world.policy }).run(3 * world.periodMs);
    for (const action of ["reset", "resume"]) world.person(action);
  },
  toggle: (world, { control }) => Object.assign(world, { [control]: !world[control] }),
  press: (world, { forceN }) => Object.assign(world, { forceN: [0, 0, forceN] }),
  lose: (world) => losePolicy(world),
};

/** The world throws at a command that breaks a limit, or that a chart's state rules out. */
export function perform(world, script) {
  world.tick();
  if (world.is("task", "FREE_SPACE.idle")) enter(world, "drain");
  for (const [happening, thenMs] of script) {
    EFFECTS[happening.kind](world, happening);
    world.facts = {};
    world.run(thenMs);
  }
  return world;
}

/** All of a command that reaches a robot or tells where it came from. */
export const essenceOf = ({ t, holder, epoch, chunkId, sent }) =>
  `${t} ${holder} ${epoch} ${chunkId} ${sent}`;
