import fc from "fast-check";
import { expect, it } from "vitest";
import { losePolicy } from "../charts/causes.ts";
import { readyCell } from "../charts/cells.ts";
import { creep, World, waistActions } from "../charts/world.ts";
import { between, check, essenceOf } from "./happenings.ts";

const cell = await readyCell("follow");
const FLANGE = 5;

/** Answers each request after its own delay, and marks each chunk with its own flange angle. */
function delayedWorld(delaysMs) {
  const world = new World(cell);
  const due = [];
  world.sent = [];
  world.policy = (request) => {
    const mark = 0.002 * request.sequence;
    const actions = waistActions(request, (seconds) => 0.1 * seconds).map((action) =>
      action.with(FLANGE, mark),
    );
    due.push({ atMs: request.t + delaysMs[request.sequence % delaysMs.length], request, actions });
    return null;
  };
  world.beforeTick = ({ nowMs }) => {
    for (const reply of due.filter(({ atMs, done }) => !done && atMs <= nowMs)) {
      reply.done = true;
      world.sent.push(world.reply(reply.actions, reply.request));
    }
  };
  return world;
}

const delays = fc.array(fc.integer({ min: 0, max: 950 }), { minLength: 3, maxLength: 8 });

it("changes no command when chunks are repeated, however often and whenever", () => {
  const repeats = fc.array(
    fc.record({
      ofLast: fc.nat({ max: 2 }),
      times: fc.integer({ min: 1, max: 12 }),
      afterTicks: fc.nat({ max: 3 }),
    }),
    { minLength: 1, maxLength: 4 },
  );
  check(25, delays, repeats, (delaysMs, repeated) => {
    const [plain, echoing] = [delayedWorld(delaysMs), delayedWorld(delaysMs)];
    const answer = echoing.beforeTick;
    let [known, ticksSince, echoes] = [0, 0, 0];
    echoing.beforeTick = (world) => {
      answer(world);
      ticksSince = world.sent.length > known ? 0 : ticksSince + 1;
      known = world.sent.length;
      for (const { ofLast, times, afterTicks } of repeated) {
        const envelope = world.sent.at(-1 - ofLast) ?? world.sent[0];
        for (let time = 0; envelope && afterTicks === ticksSince && time < times; time++, echoes++)
          world.deliver(envelope);
      }
    };
    for (const world of [plain, echoing]) world.run(2500);
    expect(echoing.commands.map(essenceOf)).toEqual(plain.commands.map(essenceOf));
    expect(echoing.codes).toEqual(plain.codes);
    expect(echoing.chunks.filter(({ verdict }) => verdict === "ignored")).toHaveLength(echoes);
  });
});

it("takes each command from the one chunk last admitted, and never goes back to an older one", () => {
  let reordered = 0;
  check(25, delays, (delaysMs) => {
    const world = delayedWorld(delaysMs);
    world.run(4000);
    const admitted = world.chunks.filter(({ verdict }) => verdict !== "rejected");
    const sequences = admitted.map(({ chunkId }) => Number(chunkId.slice(1)));
    expect(sequences).toEqual(sequences.toSorted((a, b) => a - b));
    for (const { chunkId, cycle, proposed } of world.commands.filter(({ chunkId }) => chunkId)) {
      expect(chunkId).toBe(admitted.findLast((chunk) => chunk.cycle < cycle).chunkId);
      // A chunk's path runs from where it saw the arm to its own mark.
      const { fingerprint, actions } = world.sent.find((envelope) => envelope.chunkId === chunkId);
      expect(proposed[FLANGE]).toBeGreaterThanOrEqual(
        Math.min(fingerprint.q[FLANGE], actions[FLANGE]) - 1e-12,
      );
      expect(proposed[FLANGE]).toBeLessThanOrEqual(Math.max(fingerprint.q[FLANGE], actions[FLANGE]) + 1e-12);
    }
    reordered += world.codes.filter((code) => code === "REORDERED").length;
  });
  expect(reordered).toBeGreaterThan(0);
});

const spoiled = (spoil) => (request) => [creep(request).map(spoil)];
const BAD_CHUNKS = {
  NON_FINITE: spoiled((action, index) => (index === 7 ? action.with(2, Number.NaN) : action)),
  WRONG_SHAPE: spoiled((action) => action.slice(1)),
  DISCONTINUOUS: spoiled((action, index) => (index > 7 ? action.with(0, 1) : action)),
  STATE_DIVERGED: spoiled((action) => action.with(0, -0.6)),
  POSITION_LIMIT: spoiled((action, index) => action.with(0, 0.2 * index)),
  "COLLISION|WORKSPACE_LIMIT": spoiled((action, index) => action.with(1, action[1] + 0.06 * index)),
  CONFLICTING_DUPLICATE: (request) => [creep(request), { chunkId: "C1" }],
  REORDERED: (request) => [creep(request), { sequence: 0 }],
  OLD_QUEUE_EPOCH: (request) => [creep(request), { queueEpoch: 0 }],
  PHASE_MISMATCH: (request) => [creep(request), { phase: "other" }],
  STALE_OBSERVATION: (request) => [creep(request), { clockUncertaintyMs: 1001 }],
};

function playingOneChunk(speed) {
  const world = new World(cell).calm({ policy: null });
  world.until(() => world.requests.length > 0);
  world.reply(waistActions(world.requests[0], (seconds) => speed * seconds, 45));
  return world.follow();
}

it.each(Object.entries(BAD_CHUNKS))("plays on unchanged after a chunk rejected for %s", (code, make) => {
  check(4, between(0.05, 0.5), fc.nat({ max: 700 }), (speed, afterMs) => {
    const [plain, disturbed] = [playingOneChunk(speed), playingOneChunk(speed)];
    disturbed.run(afterMs);
    const [actions, changes] = make(disturbed.requests[0]);
    disturbed.reply(actions, disturbed.requests[0], { chunkId: "bad", sequence: 99, ...changes });
    for (const world of [plain, disturbed]) world.run(1400 - world.nowMs);
    expect(disturbed.chunks[1]).toMatchObject({
      verdict: "rejected",
      reasons: expect.arrayContaining([expect.stringMatching(code)]),
    });
    expect(disturbed.commands.map(essenceOf)).toEqual(plain.commands.map(essenceOf));
  });
});

const REVOKES = {
  hold: (world) => world.person("hold"),
  takeover: (world) => world.person("takeover"),
  stop: (world) => Object.assign(world, { stopInput: true }),
  freeze: (world) => world.tick(cell.robot.leaseTtlMs),
  "a lost policy": losePolicy,
};

it.each(Object.entries(REVOKES))(
  "sends nothing of an epoch that %s ended, whatever its sequence",
  (_, revoke) => {
    const stragglers = fc.array(fc.tuple(fc.nat({ max: 200 }), fc.maxSafeNat()), {
      minLength: 1,
      maxLength: 5,
    });
    check(8, fc.nat({ max: 900 }), fc.nat({ max: 5 }), stragglers, (afterMs, resumeAfter, late) => {
      const world = playingOneChunk(0.3);
      world.run(afterMs);
      const old = world.requests.at(-1);
      revoke(world);
      world.until(() => world.command.holder === "NONE");
      const first = world.commands.length - 1;
      const resume = () => {
        world.calm({ policy: null }).run(30);
        for (const action of ["reset", "resume"]) world.person(action);
      };
      for (const [index, [waitMs, sequence]] of late.entries()) {
        if (index === resumeAfter) resume();
        world.run(waitMs);
        world.reply(creep(old), old, { chunkId: `late-${index}`, sequence });
      }
      resume();
      world.until(() => world.command.holder === "proposer" && world.requests.at(-1).epoch > old.epoch);
      world.run(50);
      expect(world.commands.slice(first).filter(({ chunkId }) => chunkId !== null)).toEqual([]);
      expect(world.chunks.slice(1).map(({ reasons }) => reasons.includes("OLD_QUEUE_EPOCH"))).toEqual(
        late.map(() => true),
      );
      // Nor does a high sequence from the dead epoch shut out the live one.
      world.reply(creep(world.requests.at(-1)));
      expect(world.follow().command.epoch).toBeGreaterThan(old.epoch);
    });
  },
);
