import { expect, it } from "vitest";
import { createRuntime, loadCell, simulate } from "../../dist/src/index.js";

// The ready gripper, worked over its whole range, so that the peg stops it at 30% open.
const [OPEN, CLOSED, AT_PEG, MAX_EFFORT_N] = [0.0287, 0.002, 0.01, 80];
const LAGGY = { robot: { rateHz: 30, lagMs: 150 }, simulation: { servo: { lagMs: 100 } } };
const GRIP = 6;

/** Plays `cards` from a pose around the peg, or high above it. */
async function play({
  cards,
  servo = {},
  gripper = {},
  heightM = 0,
  durationS,
  infer = null,
  person = null,
}) {
  const reach = {
    name: "reach",
    holder: "task",
    moves: [
      { to: "peg", offsetM: [0, 0, 0.1] },
      { to: "peg", offsetM: [0, 0, heightM], straight: true, speed: 0.25 },
    ],
  };
  const { home } = (await loadCell("insert")).robot;
  const overrides = {
    robot: {
      ...servo.robot,
      home: home.with(GRIP, OPEN),
      joints: { grip: { gripper: { open: OPEN, closed: CLOSED, squeeze: 0.003, gentle: true, ...gripper } } },
    },
    simulation: { ...servo.simulation, partErrorM: 0 },
    skills: {
      insert: null,
      hold: {
        version: "1.0.0",
        part: "peg",
        cards: [{ name: "see", holder: "nobody", until: ["partSeen"] }, reach, ...cards],
      },
    },
  };
  const cell = await loadCell("insert", { overrides });
  const robot = await simulate(cell);
  let startMs = Infinity;
  const policy = {
    simulated: true,
    infer: ({ q, t }) => Array(30).fill(q.with(GRIP, infer((t - startMs) / 1000))),
  };
  const runtime = await createRuntime({ cell, robot, policy });
  const [rows, reasons] = [[], []];
  let jaw = OPEN;
  runtime.states$.subscribe(({ q }) => (jaw = q[GRIP]));
  runtime.commands$.subscribe(({ t, sent, card }) => {
    if (card === cards[0].name) startMs = Math.min(startMs, t);
    if (t < startMs) return;
    const s = (t - startMs) / 1000;
    const { data, model } = robot.physics;
    const effortN = Math.abs(data.qfrc_actuator[model.jnt_dofadr[GRIP]]);
    rows.push({ s, sent: sent[GRIP], jaw, effortN, pegM: data.qpos[model.nq - 5] });
    person?.(runtime, s);
  });
  runtime.reasons$.subscribe((reason) => reasons.push({ ...reason, s: (reason.t - startMs) / 1000 }));
  await runtime.run({ durationS, attended: true });
  const stalls = reasons.filter(({ code }) => code === "GRIPPER_STALLED");
  return { rows, stalls, stops: reasons.filter(({ response }) => response).map(({ code }) => code) };
}

const most = (rows, key) => rows.reduce((top, row) => Math.max(top, row[key]), -Infinity);

function expectHeld({ rows, stalls }, untilS, transientShare = 0.5) {
  const blockedS = rows.find(({ jaw }) => jaw < AT_PEG + 1e-4).s;
  expect(stalls.map(({ subject }) => subject)).toEqual(["grip"]);
  expect(stalls[0].s - blockedS).toBeLessThan(0.5);
  expect(most(rows, "effortN")).toBeLessThanOrEqual(transientShare * MAX_EFFORT_N);
  const holding = rows.filter(({ s }) => s > stalls[0].s + 0.6 && s < untilS);
  expect(holding.at(-1).s).toBeGreaterThan(untilS - 0.1);
  expect(most(holding, "effortN")).toBeLessThanOrEqual(0.5 * MAX_EFFORT_N);
  expect(holding.every(({ sent, effortN }) => sent >= holding[0].sent && effortN > 25)).toBe(true);
  expect(rows.at(-1).jaw).toBeGreaterThan(0.95 * OPEN);
}

const follow = [{ name: "follow", actions: { maxStep: 0.5 } }];
const closedUntil = (endS) => (s) => (s < endS ? CLOSED : OPEN);

it("holds an object for 60 s at under half its effort while the policy demands closed, then opens", {
  timeout: 120_000,
}, async () => {
  const run = await play({ cards: follow, infer: closedUntil(61), durationS: 67 });
  expectHeld(run, 61);
  expect(run.stops).toEqual([]);
});

it("does the same on a servo that lags by 100 ms at 30 Hz", async () => {
  const run = await play({ cards: follow, servo: LAGGY, infer: closedUntil(4), durationS: 10 });
  expectHeld(run, 4);
  expect(run.stops).toEqual([]);
});

it("eases a gripper that closes at full speed back to its squeeze", async () => {
  const run = await play({ cards: follow, gripper: { gentle: false }, infer: closedUntil(2), durationS: 7 });
  expect(most(run.rows, "effortN")).toBeGreaterThan(0.5 * MAX_EFFORT_N);
  expectHeld(run, 2, 1);
});

it.for([true, false])("lets a task grip, lift and let go, with gentle %s", async (gentle) => {
  const up = (byM) => ({ to: "tool", offsetM: [0, 0, byM], straight: true, speed: 0.01 });
  const cards = [
    { name: "close", holder: "task", moves: [{ gripper: "closed" }], until: ["movesDone", "gripped"] },
    { name: "lift", holder: "task", while: ["gripped"], moves: [up(0.01), up(-0.01)] },
    { name: "open", holder: "task", moves: [{ gripper: "open" }], until: ["movesDone", "gripperOpen"] },
  ];
  const run = await play({ cards, gripper: { gentle }, durationS: 20 });
  expectHeld(run, 1.5, gentle ? 0.5 : 1);
  expect(most(run.rows, "pegM") - run.rows[0].pegM).toBeGreaterThan(0.009);
  expect(run.stops).toEqual([]);
});

it("stops a person's jog from closing further, and lets them open", async () => {
  let nextS = 0;
  const person = (runtime, s) => {
    if (s < nextS) return;
    if (nextS === 0) runtime.human.takeOver();
    else runtime.human.jog({ joints: [0, 0, 0, 0, 0, 0, s < 2 ? -0.1 : 0.1], forMs: 300 });
    nextS += 0.2;
  };
  expectHeld(await play({ cards: follow, infer: () => OPEN, person, durationS: 7 }), 2);
});

it.for([
  ["stiff", {}, true],
  ["laggy", LAGGY, true],
  ["laggy", LAGGY, false],
])("finds no stall as a %s gripper closes on nothing", async ([, servo, gentle]) => {
  const { rows, stalls } = await play({
    cards: follow,
    servo,
    gripper: { gentle },
    heightM: 0.1,
    infer: () => CLOSED,
    durationS: 6,
  });
  expect(stalls).toEqual([]);
  expect(rows.at(-1).jaw).toBeCloseTo(CLOSED, 3);
});
