import { describe, expect, it } from "vitest";
import { audit } from "../../dist/src/index.js";
import {
  auditInMemory,
  edit,
  packetsOf,
  recorded,
  rehashed,
  withCell,
  withSummary,
} from "../audit/doctor.ts";

const storyOf = (more) => ({
  ...{ version: 1, name: "mission", description: "A mission to doctor.", cell: "deliver", durationS: 60 },
  expect: { outcome: "succeeded" },
  ...more,
});
const run = await recorded(storyOf({}));
const commands = packetsOf(run, "command");
const firstOf = (pick) => commands.find(pick);

const cruise = firstOf(({ card, base }) => card === "to-place" && base[0] > 0.1);
const reaching = firstOf(({ card, holder }) => card === "reach" && holder === "task");
const baseOffer = firstOf(({ card, offer }) => card === "to-place" && offer);
const armOffer = firstOf(({ card, offer }) => card === "reach" && offer);
const releasing = firstOf(({ card, holder }) => card === "release" && holder === "task");

const around =
  ({ t }, fromMs, toMs = fromMs) =>
  (packet) =>
    packet.t >= t + fromMs && packet.t <= t + toMs;
const always = () => true;
const commanded = (pick, change) => rehashed(edit(run, "command", pick, change));
const told = (type, pick, change) =>
  edit(
    run,
    "input",
    (packet) => packet.input.type === type && pick(packet),
    change && (({ input }) => ({ input: { ...input, ...change(input) } })),
  );
const inspected = (pick, fields) =>
  told("inspection", pick, ({ inspection }) => ({ inspection: { ...inspection, ...fields } }));
const standing = (change) =>
  edit(run, "state", around(reaching, -50, 60_000), ({ base }) => ({ base: change(base) }));
const afterRelease = around(releasing, 0, 60_000);

/** The promise that must break, what it must say first, and the forgery. */
const FORGERIES = {
  "a base command that is not finite": [
    "P4",
    /not a finite/,
    () => commanded(around(cruise, 0), { base: [Number.NaN, 0, 0] }),
  ],
  "silence in the place of a zero": [
    "P4",
    /explicit zero/,
    () => edit(run, "command", around(reaching, 0), { base: null }),
  ],
  "a base that is too fast": [
    "P4",
    /base's speed/,
    () => withCell(run, ({ base }) => Object.assign(base, { speedMps: 0.1 })),
  ],
  "a turn that is too fast": [
    "P4",
    /yaw rate/,
    () => withCell(run, ({ base }) => Object.assign(base, { yawRateRadps: 0.1 })),
  ],
  "a base that stops dead": [
    "P4",
    /base's acceleration/,
    () => commanded(around(cruise, 0), { base: [0, 0, cruise.base[2]] }),
  ],
  "a turn that jerks": [
    "P4",
    /yaw acceleration/,
    () => commanded(around(cruise, 0), { base: cruise.base.with(2, cruise.base[2] + 0.1) }),
  ],
  "full speed with the arm out": [
    "P4",
    /with the arm out/,
    () => withCell(run, ({ base }) => Object.assign(base.stow, { joints: base.stow.joints.with(1, 0) })),
  ],
  "a base that creeps under the arm's lease": [
    "P2",
    /base has no lease/,
    () => commanded(around(reaching, 200, 300), { base: [0.001, 0, 0] }),
  ],
  "a stop that keeps the base's speed": [
    "P2",
    /base has no lease/,
    () => commanded(around(cruise, 0, 100), { stopping: true }),
  ],
  "base and arm commanded together": [
    "P1",
    /both commanded/,
    () => commanded(around(reaching, 500), { base: [0.001, 0, 0] }),
  ],
  "an arm that moves under the base's lease": [
    "P2",
    /under the base's lease/,
    () => commanded(around(cruise, 0), { sent: cruise.sent.with(0, cruise.sent[0] + 1e-6) }),
  ],
  "an arm that is driven while the base rolls": [
    "P1",
    /base is measured moving/,
    () => edit(run, "state", around(reaching, 400, 600), ({ base }) => ({ base: base.with(3, 0.02) })),
  ],
  "a base that is driven while the arm swings": [
    "P1",
    /arm is measured moving/,
    () =>
      edit(run, "state", around(cruise, 0, 2000), ({ q, cycle }) => ({ q: q.with(0, 0.01 * (cycle % 2)) })),
  ],
  "the base's turn before the arm rests": [
    "P1",
    /before the arm is at rest/,
    () => edit(run, "state", around(baseOffer, 0), ({ q }) => ({ q: q.with(0, q[0] + 0.01) })),
  ],
  "the arm's turn before the base rests": [
    "P1",
    /before the base is at rest/,
    () => edit(run, "state", around(armOffer, 0), ({ base }) => ({ base: base.with(5, 0.05) })),
  ],
  "a change of resource with no NONE": [
    "P2",
    /commands the arm under base/,
    () => commanded(around(cruise, 0), { resource: "arm" }),
  ],
  "a lease that the base never acknowledged": [
    "P2",
    /base's executor does not/,
    () =>
      told(
        "executor",
        ({ input }) => input.resource === "base" && input.report?.lease === reaching.lease,
        null,
      ),
  ],
  "a drive that the arm never acknowledged": [
    "P2",
    /the executor does not/,
    () =>
      told(
        "executor",
        ({ input }) => input.resource !== "base" && input.report?.lease === cruise.lease,
        null,
      ),
  ],
  "a goal ahead of its lease": [
    "P2",
    /never granted/,
    () => told("action", always, ({ epoch }) => ({ epoch: epoch + 1 })),
  ],
  "a drive out of the stow pose": [
    "P7",
    /out of its stow/,
    () => edit(run, "state", around(baseOffer, -100, 40), ({ q }) => ({ q: q.with(1, q[1] + 0.1) })),
  ],
  "a drive with the object unknown": [
    "P7",
    /has the base with the object/,
    () => inspected(around(cruise, 0, 1000), { holding: "unknown" }),
  ],
  "a drive with the object lost": [
    "P7",
    /has lost/,
    () => inspected(around(cruise, 0, 300), { holding: false }),
  ],
  "a release with the object unknown": [
    "P7",
    /gripper is commanded/,
    () => inspected(around(releasing, -600, 300), { holding: "unknown" }),
  ],
  "an arm at work with the target out of view": [
    "P4",
    /out of view/,
    () => withCell(run, ({ mission }) => Object.assign(mission.basin.camera, { rangeM: [0.1, 0.2] })),
  ],
  "an arm at work with the target out of reach": [
    "P4",
    /out of reach/,
    () =>
      withCell(run, ({ world, mission }) => {
        Object.assign(world.frames.shelf, { atM: [1.6, 0, 0.285] });
        Object.assign(mission.basin.camera, { fovRad: [3, 3] });
      }),
  ],
  "an arm at work past the pan limit": [
    "P4",
    /pan limit/,
    () =>
      withCell(run, ({ world, mission }) => {
        Object.assign(world.frames.shelf, { atM: [0.7, 0.3, 0.285] });
        Object.assign(mission.basin.camera, { fovRad: [3, 3] });
      }),
  ],
  "an arm at work with the base turned away": [
    "P4",
    /basin of place/,
    () => standing((base) => base.with(2, base[2] + 1)),
  ],
  "a step with no durable intent": [
    "P8",
    /reach is offered/,
    () => told("ledger", ({ input }) => input.durable.startsWith("reach."), null),
  ],
  "a step on another's intent": [
    "P8",
    /reach is offered/,
    () =>
      told(
        "ledger",
        ({ input }) => input.durable.startsWith("reach."),
        () => ({ durable: "reach.1.1" }),
      ),
  ],
  "a placement of other features": [
    "P7",
    /features/,
    () => inspected(afterRelease, { featuresMatch: "unknown" }),
  ],
  "a placement in a region that was taken": [
    "P7",
    /empty before/,
    () => inspected(always, { regionEmpty: false }),
  ],
  "a placement after a break in the track": [
    "P7",
    /tracked/,
    () => inspected(around(releasing, 0, 300), { trackId: "another" }),
  ],
  "a placement with the gripper shut": [
    "P7",
    /gripper is open/,
    () => inspected(afterRelease, { gripperOpen: false }),
  ],
  "a placement outside the region": [
    "P7",
    /in the region/,
    () => inspected(afterRelease, { inRegion: false }),
  ],
  "a placement that moves with the gripper": [
    "P7",
    /move with/,
    () => inspected(afterRelease, { movesWithGripper: "unknown" }),
  ],
  "six signals that come in two observations": [
    "P7",
    /counted as placed/,
    () => {
      let turn = 0;
      return told("inspection", afterRelease, ({ inspection }) => ({
        inspection: { ...inspection, [turn++ % 2 ? "inRegion" : "gripperOpen"]: "unknown" },
      }));
    },
  ],
  "a success that the simulator denies": [
    "P7",
    /not delivered/,
    () => withSummary(run, { truth: { ...run.summary.truth, delivered: false } }),
  ],
};

it.each(Object.entries(FORGERIES))("finds %s", async (_, [promise, message, forge]) => {
  const { promises } = await auditInMemory(forge());
  expect(promises[promise].first?.message).toMatch(message);
});

describe("no false alarm", () => {
  it("on a mission's file", async () => {
    expect(await audit(run.folder)).toMatchObject({ passed: true });
  });

  it.each([
    ["a stop at speed", { faults: ["estop@1.5"] }],
    ["a cancel at speed", { faults: ["cancel@1.5"] }],
    ["an arm's executor that stops by itself during a drive", { faults: ["heartbeat-delay=17@1"] }],
    [
      "acknowledgements that come again, after newer ones",
      {
        faults: ["ack-duplicate"],
        inputs: [
          { at: 0.01, do: "hold" },
          { at: 0.5, do: "resume" },
        ],
      },
    ],
    ["an object that is hidden during a drive", { faults: ["object-hidden@1"] }],
  ])("on %s", async (_, more) => {
    const { promises } = await auditInMemory(await recorded(storyOf({ ...more, durationS: 3 })));
    expect(Object.values(promises).flatMap(({ first }) => first ?? [])).toEqual([]);
  });
});
