import { describe, expect, it } from "vitest";
import { JointBox } from "../../actors/geometry/clearance/joint-box.ts";
import { drawAround } from "../../actors/geometry/clearance/stop-check.ts";
import { StopPath } from "../../actors/geometry/clearance/stop-path.ts";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { brakeStep } from "../../actors/motion/brake.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { Random } from "../../actors/random.ts";
import { stateOf } from "../limiters/ticks.ts";

// A ball on a crank on a rail, whose distances have a closed form.
const [CRANK_M, BALL_M, CLEARANCE_M, RATE_HZ] = [0.5, 0.01, 0.01, 64];
const at = (x, y = 0) => ({ position: [x, y, 0], quaternion: [1, 0, 0, 0] });
const ball = (pose) => ({ shape: { kind: "sphere", radiusM: BALL_M }, pose });
const jointOf = (kind, axis, source) => ({ kind, axis, source, anchor: [0, 0, 0], multiplier: 1, offset: 0 });
const model = {
  joints: [
    { name: "rail", kind: "slide" },
    { name: "crank", kind: "hinge" },
  ],
  links: [
    { name: "cart", parent: -1, pose: at(0), joint: jointOf("slide", [1, 0, 0], 0), solids: [] },
    {
      name: "ball",
      parent: 0,
      pose: at(0),
      joint: jointOf("hinge", [0, 0, 1], 1),
      solids: [ball(at(0, CRANK_M))],
    },
  ],
  ...{ frames: { tool: { link: 1, pose: at(0, CRANK_M) } }, tool: "tool", excludedPairs: [] },
};
const joints = {
  ...{ joints: ["rail", "crank"], isGripper: [false, false], lower: [-9, -9], upper: [9, 9] },
  ...{ velocity: [1, 2], acceleration: [4, 16], jerk: [40, 400] },
};
const toolAt = ([rail, crank]) => [rail - CRANK_M * Math.sin(crank), CRANK_M * Math.cos(crank)];
const between = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);
const gapM = (q, post) => between(toolAt(q), post) - 2 * BALL_M;

function guard(posts, touch, changes = {}, world = {}) {
  const obstacles = posts.map((post) => ({ name: "post", keepOut: false, ...ball(at(...post)) }));
  const limits = new StepLimits({ ...joints, ...changes }, RATE_HZ);
  const clearance = new Clearance(
    model,
    { clearanceM: CLEARANCE_M, workspace: null, obstacles, ...world },
    limits,
  );
  if (touch) clearance.configure([{ links: ["ball"], surfaces: ["post"], ...touch }], null);
  return clearance;
}

/** Each step of the stop, the one just taken first. */
function stepsOf({ position, velocity, acceleration }) {
  const [limits, state] = [
    new StepLimits(joints, RATE_HZ),
    stateOf([...position], [...velocity], [...acceleration]),
  ];
  const steps = [[position.map((each, joint) => each - velocity[joint]), position]];
  while (!state.atRest) {
    const next = new Float64Array(2);
    brakeStep(state, limits, next);
    state.push(next);
    steps.push([steps.at(-1)[1], next]);
  }
  return steps;
}

const SHARES = Array.from({ length: 33 }, (_, index) => index / 32);
const within = ([from, to]) =>
  SHARES.map((share) => from.map((each, joint) => each + share * (to[joint] - each)));
const nearestM = (steps, post) => Math.min(...steps.flatMap(within).map((q) => gapM(q, post)));

/** Motions, each with a post somewhere near its stop. */
const random = new Random(1, "stops");
const MOTIONS = Array.from({ length: 100 }, () => {
  const share = random.uniform() ** 0.5;
  const some = (limits, order) =>
    limits.map((limit) => (random.uniform(-share, share) * limit) / RATE_HZ ** order);
  const motion = [some([1, 3], 0), some(joints.velocity, 1), some(joints.acceleration, 2)];
  return { motion, when: random.uniform(), aside: [random.normal(0.02), random.normal(0.02)] };
});

function* scenes() {
  for (const { motion, when, aside } of MOTIONS) {
    const state = stateOf(...motion);
    const steps = stepsOf(state);
    const post = toolAt(steps[Math.floor(when * steps.length)][1]).map((each, axis) => each + aside[axis]);
    yield { state, steps, post, startM: gapM(steps[0][0], post) };
  }
}

const onRail = (from, to) => stateOf([to, 0], [to - from, 0], [0, 0]);

function expectBoth(verdicts) {
  for (const verdict of [true, false])
    expect(verdicts.filter((each) => each === verdict).length).toBeGreaterThan(5);
}

describe("the gate's check of a stop", () => {
  it("refuses just the stops that come too near, between ticks too", () => {
    const verdicts = [];
    for (const { state, steps, post, startM } of scenes()) {
      const slackM = nearestM(steps, post) - CLEARANCE_M;
      if (startM < CLEARANCE_M || Math.abs(slackM) < 5e-5) continue;
      expect(guard([[9, 9], post]).checkStop(state)?.code).toBe(slackM < 0 ? "COLLISION" : undefined);
      verdicts.push(slackM < 0);
    }
    expectBoth(verdicts);
  });

  it("follows a stop that bends because one joint halts first, and not its chord", () => {
    const state = stateOf([0, Math.PI / 2], [1 / RATE_HZ, 1 / RATE_HZ], [0, 0]);
    const steps = stepsOf(state);
    const [x, y] = toolAt(steps[6][1]);
    const verdicts = SHARES.map((share) => {
      const post = [x, y + 0.12 * (share - 0.5)];
      const isTooNear = nearestM(steps, post) < CLEARANCE_M;
      expect(guard([post]).checkStop(state) !== null).toBe(isTooNear);
      return isTooNear;
    });
    expectBoth(verdicts);
  });

  it("refuses just the stops in which the tool is too fast", () => {
    const clearance = guard([]);
    for (const { state, steps } of scenes()) {
      const fastestMps = RATE_HZ * Math.max(...steps.map((step) => between(...step.map(toolAt))));
      expect(clearance.checkStop(state, fastestMps * 1.0001)).toBeNull();
      const bound = fastestMps * 0.9999;
      expect(clearance.checkStop(state, bound)).toMatchObject({
        code: "TOOL_SPEED_LIMIT",
        value: expect.closeTo(fastestMps, 3),
        bound,
      });
    }
  });

  it("refuses just the stops that close too fast on a surface that may be touched, once near it", () => {
    const verdicts = [];
    for (const { state, steps, post } of scenes()) {
      const closingMps = ([from, to]) => {
        const [[x, y], [toX, toY]] = [toolAt(from), toolAt(to)];
        return (RATE_HZ * ((toX - x) * (post[0] - x) + (toY - y) * (post[1] - y))) / between([x, y], post);
      };
      const near = steps.filter(([, to]) => gapM(to, post) < CLEARANCE_M);
      const fastestMps = Math.max(0, ...near.map(closingMps));
      const codeAt = (speedMps) => guard([post], { depthM: 1, speedMps }).checkStop(state)?.code;
      expect(codeAt(fastestMps * 1.01 + 1e-4)).toBeUndefined();
      if (fastestMps > 0.01) expect(codeAt(fastestMps * 0.99)).toBe("TOUCH_SPEED_LIMIT");
      verdicts.push(fastestMps > 0.01);
    }
    expectBoth(verdicts);
  });

  it.each([1, -1])("sees a post coming from afar, in direction %i, and stops just short", (sign) => {
    const post = [sign, CRANK_M];
    const clearance = guard([post]);
    const cruising = (rail) => stateOf([sign * rail, 0], [sign * 0.004, 0], [0, 0]);
    let rail = 0;
    while (rail < 1 && !clearance.checkStop(cruising(rail))) rail += 0.004;
    expect(nearestM(stepsOf(cruising(rail)), post)).toBeLessThan(CLEARANCE_M);
    expect(nearestM(stepsOf(cruising(rail - 0.004)), post)).toBeGreaterThan(CLEARANCE_M);
  });

  it("does not trust what it found far away once the arm is elsewhere, or holds something", () => {
    const clearance = guard([[1, CRANK_M]]);
    const codeAt = (rail) => clearance.checkStop(stateOf([rail, 0], [0.001, 0], [0, 0]))?.code;
    expect([codeAt(0), codeAt(0.9705), codeAt(0.5)]).toEqual([undefined, "COLLISION", undefined]);
    clearance.configure([], { name: "rod", ...ball(at(0.4695)) });
    expect(codeAt(0.501)).toBe("COLLISION");
  });

  it("lets an arm that is too near stand and leave, but not come back", () => {
    const clearance = guard([[0, CRANK_M]]);
    const codeOf = (from, to) => clearance.checkStop(onRail(from, to))?.code;
    expect([codeOf(0.022, 0.022), codeOf(0.022, 0.0215), codeOf(0.022, 0.023)]).toEqual([
      undefined,
      "COLLISION",
      undefined,
    ]);
    for (let mm = 23; mm < 40; mm++) expect(codeOf(mm / 1000, (mm + 1) / 1000)).toBeUndefined();
    expect(codeOf(0.0302, 0.0297)).toBe("COLLISION");
  });

  it("gives the whole clearance back once the arm has been far away", () => {
    const clearance = guard([[0, CRANK_M]]);
    const steps = [
      [0.022, 0.023],
      [0.2, 0.201],
      [0.0301, 0.02995],
    ];
    expect(steps.map((step) => clearance.checkStop(onRail(...step))?.code)).toEqual([
      undefined,
      undefined,
      "COLLISION",
    ]);
  });

  it("checks every near post, every tool and the workspace", () => {
    const posts = [
      [-0.031, CRANK_M],
      [0.03, CRANK_M],
    ];
    expect(guard(posts).checkStop(onRail(-1e-4, 1e-4))?.code).toBe("COLLISION");
    const workspace = { min: [-1, -1, -1], max: [0, 1, 1] };
    const codeAt = (to) => guard([], null, {}, { workspace }).checkStop(onRail(to - 1e-4, to))?.code;
    expect([codeAt(-5e-5), codeAt(5e-5)]).toEqual([undefined, "WORKSPACE_LIMIT"]);
    const two = {
      ...model,
      frames: { ...model.frames, hub: { link: 0, pose: at(0) } },
      tool: "hub",
      otherTools: ["tool"],
    };
    const clearance = new Clearance(two, { obstacles: [] }, new StepLimits(joints, RATE_HZ));
    expect(clearance.checkStop(stateOf([0, 0], [0, 0.01], [0, 0]), 0.1)?.subject).toBe("tool");
  });

  it("allows a speed that is just on its limit, and any speed just on the clearance", () => {
    const turning = stateOf([0, 0], [0, 0.01], [0, 0]);
    expect(guard([]).checkStop(turning, guard([]).checkStop(turning, 0.1).value)).toBeNull();
    expect(guard([]).checkStop(stateOf([0, 0], [2, 2], [0, 0]), RATE_HZ)?.code).toBe("TOOL_SPEED_LIMIT");
    const [posts, step] = [[[0.02, CRANK_M + 0.02]], onRail(0, 1e-4)];
    const touching = (speedMps, world) => guard(posts, { depthM: 1, speedMps }, {}, world).checkStop(step);
    expect(touching(touching(0).value)).toBeNull();
    const endM = guard(posts, null, {}, { clearanceM: 0.00825 }).checkStop(step).value;
    expect(touching(0, { clearanceM: endM })).toBeNull();
  });

  it("boxes the whole stop, and watches a little more than that for 24 ticks ahead", () => {
    const [path, exact, watched] = [
      new StopPath(new StepLimits(joints, RATE_HZ)),
      new JointBox(2),
      new JointBox(2),
    ];
    for (const { state, steps } of scenes()) {
      path.enclose(state);
      expect([path.simulate(state), path.simulate(state), path.last]).toEqual([true, true, steps.length]);
      exact.surround(path.points, 0, path.last);
      expect(path.box.contains(exact)).toBe(true);
      drawAround(path.box, state.velocity, watched);
      for (const [joint, velocity] of state.velocity.entries()) {
        const [lower, upper] = [path.box.lower[joint], path.box.upper[joint]];
        const spare = [
          lower + Math.min(0, 24 * velocity) - watched.lower[joint],
          watched.upper[joint] - upper - Math.max(0, 24 * velocity),
        ];
        expect(spare.every((room) => room > 0 && room < 0.01 + (upper - lower) / 2)).toBe(true);
      }
    }
  });

  it("lets a touch go to its depth and no further", () => {
    const codeAt = (rail) =>
      guard([[0, CRANK_M]], { depthM: 0.004, speedMps: 1 }).checkStop(stateOf([rail, 0], [-1e-4, 0], [0, 0]))
        ?.code;
    expect([codeAt(0.0161), codeAt(0.0159)]).toEqual([undefined, "COLLISION"]);
  });

  it.each([
    [[Number.NaN, 0], [0, 0], [0, 0], "rail"],
    [[0, 0], [0, Infinity], [0, 0], "crank"],
    [[0, 0], [0, 0], [0, Number.NaN], "crank"],
  ])("refuses %j at %j and %j", (position, velocity, acceleration, subject) => {
    expect(guard([]).checkStop(stateOf(position, velocity, acceleration))).toMatchObject({
      code: "NON_FINITE",
      subject,
    });
  });

  it.each([undefined, { depthM: 1, speedMps: 9 }])(
    "follows every stop from within the limits, and refuses a far longer one",
    (touch) => {
      const findingAt = (speedMps, changes) =>
        guard([[0.1, CRANK_M]], touch, changes).checkStop(stateOf([0, 0], [speedMps / RATE_HZ, 0], [0, 0]));
      const followed = touch ? undefined : "COLLISION";
      for (const changes of [{ acceleration: [0.2, 16] }, { jerk: [0.1, 400] }])
        expect(findingAt(1, changes)?.code).toBe(followed);
      expect(findingAt(8)).toMatchObject({ code: "VELOCITY_LIMIT", bound: expect.closeTo(1.35, 1) });
      expect(findingAt(1, { acceleration: [0.01, 16] })).toMatchObject({
        code: "VELOCITY_LIMIT",
        bound: expect.closeTo(30.25, 1),
      });
    },
  );
});
