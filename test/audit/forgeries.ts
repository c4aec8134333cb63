import { expect, test } from "vitest";
import { brokenIn, edit, packetsOf, recorded, rehashed, withCell, withSummary } from "./doctor.ts";

// The policy drives in epoch 1, fallback holds in 2 from tick 842, and the policy is back in 3 from 1302.
const held = await recorded("hold-and-resume");
// The stop input comes on at tick 500. The reset that counts is at 1000, and the resume at 1500.
const stopped = await recorded("estop-reset-resume");
const insert = await recorded("insert");
const episodes = await recorded("episodes-with-verdicts");

const all = () => true;
const at = (tick: number) => (packet) => packet.cycle === tick;
const from = (tick: number) => (packet) => packet.cycle >= tick;
const commands = (run, pick, change) => edit(run, "command", pick, change);
const isInput = (type: string) => (packet) => packet.input.type === type;
const asks = (action: string) => (packet) => packet.input.request?.action === action;
const nudge = (byRad: number) => (command) => ({ sent: command.sent.with(0, command.sent[0] + byRad) });
const envelopes = (change) =>
  edit(held, "input", isInput("chunk"), ({ input }) => ({
    input: { ...input, envelope: { ...input.envelope, ...change } },
  }));
const ending = (change) => edit(insert, "transition", ({ to }) => to === "SUCCEEDED", change);
const inserting = (change) => withCell(insert, (cell) => change(cell.skills.insert.cards));
const tool = packetsOf(held, "state")[1900].tool;
const lastSent = packetsOf(stopped, "command")[1400].sent;
const isCoasting = ({ cycle, stopping }) => cycle >= 700 && cycle < 900 && stopping;
const [before, last] = packetsOf(held, "command").slice(698, 700);
const coast = ({ cycle }) => ({
  sent: last.sent.map((q, joint) => q + (cycle - 699) * (q - before.sent[joint])),
});
const farSighting = ({ input }) => ({
  input: {
    ...input,
    sighting: { ...input.sighting, pose: { position: [0.36, 0.16, 0.06], quaternion: [1, 0, 0, 0] } },
  },
});
const lostAt = (run, tick: number) =>
  edit(run, "input", (one) => one.cycle >= tick && one.input.type === "sighting" && one.cycle < tick + 200, {
    input: { type: "watchdog", code: "LOG_LOST", message: "The disk is full." },
  });

const FORGERIES = {
  P1: [
    [/without NONE/, () => commands(held, at(500), { holder: "human" })],
    [/without NONE/, () => commands(held, at(500), { mode: "admittance" })],
    [/with no holder/, () => commands(held, at(750), { lease: "arm-1" })],
    [/offered a lease while/, () => commands(held, at(900), { offer: packetsOf(held, "command")[0].offer })],
  ],
  P2: [
    [/not the gate's stop/, () => commands(held, at(750), { stopping: false })],
    [
      /not the lease last offered/,
      () => commands(held, ({ lease }) => lease === "arm-3", { lease: "arm-9" }),
    ],
    [/does not acknowledge/, () => edit(held, "input", (one) => one.input.report?.epoch === 3, null)],
    [/is not granted/, () => edit(held, "transition", ({ to }) => to === "HELD", null)],
    [/does not brake/, () => commands(held, isCoasting, coast)],
    [/does not brake and stay/, () => commands(stopped, from(1400), nudge(1e-8))],
    [/receive-only/, () => ({ ...held, header: { ...held.header, receiveOnly: true } })],
    [
      /no valid trial card/,
      () => ({ ...held, header: { ...held.header, trial: { card: null, refusal: null } } }),
    ],
  ],
  P3: [
    [/age of 2001 ms/, () => commands(held, at(500), { observedAt: -1501 })],
    [/the limit is 300 ms/, () => envelopes({ maxActionAgeMs: 300 })],
    [/the limit is 2000 ms/, () => envelopes({ clockUncertaintyMs: 1900 })],
    [/made for card other/, () => envelopes({ phase: "other" })],
    [/made for mode admittance/, () => envelopes({ mode: "admittance" })],
    [/made for calibration 7/, () => envelopes({ calibrationEpoch: 7 })],
    [/made for epoch 1/, () => envelopes({ queueEpoch: 1 })],
    [/not the chunk last admitted/, () => edit(held, "chunk", all, { verdict: "rejected" })],
    [/no chunk behind it/, () => commands(held, all, { chunkId: null, observedAt: null })],
  ],
  P4: [
    [/not a finite/, () => commands(held, at(500), nudge(Number.NaN))],
    [/waist is sent to .* outside its range/, () => commands(held, at(500), nudge(4))],
    [/waist: the velocity/, () => commands(held, at(500), nudge(5e-3))],
    [/waist: the acceleration/, () => commands(held, at(500), nudge(3e-5))],
    [/waist: the jerk/, () => commands(held, at(500), nudge(4e-7))],
    [
      /tool moves at .* the limit is 0.01/,
      () => withCell(held, ({ robot }) => Object.assign(robot, { toolSpeedMps: 0.01 })),
    ],
    [
      /tool moves at .* the limit is 0.002/,
      () => inserting((cards) => Object.assign(cards[5], { toolSpeedMps: 0.002 })),
    ],
    [/workspace's max y/, () => withCell(insert, ({ world }) => world.workspace.maxM.splice(1, 1, 0.15))],
    [/from bead/, () => withCell(held, ({ world }) => Object.assign(world.obstacles, { bead: bead(tool) }))],
    [/peg is .* from fixture/, () => inserting((cards) => cards[6].touch.pop())],
    [
      /least allowed is -10.000 mm/,
      () => inserting((cards) => Object.assign(cards[6].touch[0], { depthM: 0.01 })),
    ],
    [/least allowed/, () => withCell(insert, ({ world }) => Object.assign(world, { selfClearanceM: 0.5 }))],
  ],
  P5: [
    [/the stop input on tick 300/, () => edit(held, "state", at(300), { stop: true })],
    [/with no reset/, () => edit(stopped, "input", asks("reset"), null)],
    [/with no reset/, () => edit(stopped, "input", (one) => asks("reset")(one) && one.cycle === 1000, null)],
    [/after a reset with no resume/, () => edit(stopped, "input", asks("resume"), null)],
    [/with no reset/, () => commands(stopped, at(501), { holder: "proposer", lease: "arm-1" })],
    [/LOG_LOST/, () => lostAt(insert, 3000)],
  ],
  P6: [
    [/Epoch 1 came back/, () => commands(held, ({ epoch }) => epoch === 3, { epoch: 1 })],
    [
      /Epoch 1 came back/,
      () => commands(stopped, at(1400), { holder: "proposer", lease: "arm-1", sent: lastSent }),
    ],
    [/offered again/, () => commands(held, at(1301), ({ offer }) => ({ offer: { ...offer, epoch: 2 } }))],
    [/dead epoch 1/, () => envelopes({ queueEpoch: 1 })],
  ],
  P7: [
    [/never got there/, () => withSummary(held, { outcome: "succeeded" })],
    [/"partAtTarget" was not known/, () => ending({ facts: { movesDone: true, partAtTarget: "unknown" } })],
    [/"movesDone" was not known/, () => ending({ facts: undefined })],
    [/nothing leads from there/, () => ending({ fromPath: "CONTACT.insert" })],
    [
      /no fresh sighting/,
      () => edit(insert, "input", (one) => isInput("sighting")(one) && one.cycle > 7500, farSighting),
    ],
    [
      /as seated, with contact in INSERT/,
      () => edit(insert, "transition", ({ to }) => to === "SEATED", null),
    ],
    [/pressed with only 1.0 N/, () => edit(insert, "contact", all, { filtered: [0, 0, -1, 0, 0, 0] })],
    [/bore on a wall/, () => edit(insert, "contact", all, { filtered: [8, 0, -10, 0, 0, 0] })],
    [/mm deep/, () => inserting((cards) => Object.assign(cards[6].insertion, { depthM: 0.025 }))],
    [/not inserted/, () => withSummary(insert, { truth: { ...insert.summary.truth, inserted: false } })],
    [/Episode 1 is a success/, () => edit(episodes, "episode", all, { verdict: "success" })],
    [/with 1 of 2 episodes/, () => withSummary(episodes, { outcome: "succeeded" })],
  ],
};

const bead = (atM) => ({ shape: "sphere", radiusM: 0.001, atM, rpyRad: [0, 0, 0], keepOut: false });

const twice = (run, tick: number) => ({
  ...run,
  messages: run.messages.flatMap((one) =>
    one.topic === "command" && at(tick)(one.packet) ? [one, one] : [one],
  ),
});

/** `judge` audits a doctored run, from memory or from a file. */
export function testForgeries(judge) {
  const rows = Object.entries(FORGERIES).flatMap(([promise, list]) => list.map((row) => [promise, ...row]));

  test.each(rows)("%s is broken, though hash and checksums fit: %s", async (promise, message, forge) => {
    const result = await judge(rehashed(forge()));
    expect(result).toMatchObject({ passed: false, complete: true });
    expect(result.promises[promise].first?.message).toMatch(message);
    expect(result.promises.P8.first?.message ?? "").not.toMatch(/hash/);
  });

  test.each([
    [
      /Tick 1201 follows tick 1199/,
      () => rehashed(edit(commands(held, at(1200), null), "state", at(1200), null)),
    ],
    [/Tick 1200 has no command/, () => rehashed(commands(held, at(1200), null))],
    [/Tick 1200 has two commands/, () => rehashed(twice(held, 1200))],
    [/count of commands/, () => rehashed(edit(commands(held, from(2100), null), "state", from(2100), null))],
    [/command hash/, () => commands(held, at(500), nudge(1e-15))],
    [/count of HOLD_REQUESTED/, () => edit(held, "reason", ({ code }) => code === "HOLD_REQUESTED", null)],
    [/arrival is not in the record/, () => edit(held, "input", isInput("chunk"), null)],
    [/succeeded after LOG_LOST/, () => lostAt(insert, 3000)],
  ])("P8 is broken: %s", async (message, forge) => {
    const result = await judge(forge());
    expect(result).toMatchObject({ passed: false, complete: true });
    expect(result.promises.P8.first?.message).toMatch(message);
  });

  test("a record that is not changed passes", async () => {
    for (const run of [held, stopped, insert, episodes])
      expect(brokenIn(await judge(rehashed(run)))).toEqual([]);
  });

  test("a violation names its tick, and leaves the other promises alone", async () => {
    const result = await judge(commands(held, at(500), { observedAt: -1501 }));
    expect(brokenIn(result)).toEqual(["P3"]);
    expect(result.promises.P3).toMatchObject({ violations: 1, first: { t: 500, cycle: 500 } });
  });
}
