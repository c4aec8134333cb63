import { describe, expect, it } from "vitest";
import { GATE_TOLERANCE_M } from "../../actors/geometry/clearance/floors.ts";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import type { HeldPart, Touch, Vec3 } from "../../actors/geometry/model.ts";
import { IDENTITY_POSE } from "../../actors/geometry/pose.ts";
import { brakeStep } from "../../actors/motion/brake.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import type { Finding } from "../../machines/reasons.ts";
import {
  arm,
  box,
  densely,
  flat,
  limits,
  line,
  Oracle,
  postureAt,
  READY,
  stepLimits,
  TABLE,
  worldOf,
} from "./arm.ts";

const PRESS: Touch = { links: ["left", "right"], surfaces: ["table"], depthM: 0.004, speedMps: 0.03 };
const PEG: HeldPart = {
  name: "peg",
  shape: { kind: "cylinder", radiusM: 0.01, halfLengthM: 0.04 },
  pose: IDENTITY_POSE,
};

function stopFrom(state: MotionState): Float64Array[] {
  const braking = new MotionState(7);
  braking.copyFrom(state);
  const points = [
    state.position.map((value, joint) => value - state.velocity[joint]),
    state.position.slice(),
  ];
  while (!braking.atRest) {
    const next = new Float64Array(7);
    brakeStep(braking, stepLimits, next);
    braking.push(next);
    points.push(next);
  }
  return points;
}

/** Offers each point as a step at a steady speed, until one is refused. */
function play(
  clearance: Clearance,
  points: readonly Float64Array[],
): { finding: Finding | null; at: Float64Array } {
  const state = new MotionState(7);
  for (let index = 1; index < points.length; index++) {
    state.restAt(points[index - 1]);
    state.push(points[index]);
    state.acceleration.fill(0);
    const finding = clearance.checkStop(state);
    if (finding) return { finding, at: points[index - 1] };
  }
  return { finding: null, at: points[points.length - 1] };
}

function move(clearance: Clearance, from: Vec3, to: Vec3, speedMps = 0.02): ReturnType<typeof play> {
  const ticks = Math.hypot(...from.map((value, axis) => to[axis] - value)) / (speedMps / 1000);
  return play(clearance, line(from, to, Math.round(ticks) + 1));
}

function toolAt(q: Float64Array): Float64Array {
  const kinematics = new Kinematics(arm);
  kinematics.update(q);
  return kinematics.toolPosition;
}

const overTable = (): Clearance => new Clearance(arm, worldOf(TABLE), stepLimits);

describe("the stop check", () => {
  it("refuses exactly the stops that MuJoCo finds too near, as a wild policy drives the arm", () => {
    const world = worldOf(
      TABLE,
      box("sheet", [0.3, 0.25, 0.2], [0.2, 0.0005, 0.2]),
      box("wire", [0.3, -0.2, 0.4], [0.001, 0.001, 0.4]),
    );
    const [clearance, oracle, random] = [
      new Clearance(arm, world, stepLimits),
      new Oracle(world),
      new Random(5, "drive"),
    ];
    const [state, candidate, next] = [new MotionState(7), new MotionState(7), new Float64Array(7)];
    const seen = { edges: 0, codes: new Set<string>() };
    const lastAccepted = new MotionState(7);
    let target = READY;
    let refusedAt = -Infinity;
    state.restAt(READY);
    for (let tick = 0; tick < 60_000; tick++) {
      if (tick % 500 === 0)
        target = READY.map((value, joint) =>
          joint === 6 ? random.uniform(0, 0.04) : value + random.normal(1.3),
        );
      for (let joint = 0; joint < 7; joint++) {
        const clamp = (value: number, size: number): number => Math.max(-size, Math.min(size, value));
        const goal = Math.max(limits.lower[joint], Math.min(limits.upper[joint], target[joint]));
        const velocity = clamp(0.004 * (goal - state.position[joint]), 0.9 * stepLimits.velocity[joint]);
        const wanted = clamp(0.02 * (velocity - state.velocity[joint]), stepLimits.acceleration[joint]);
        const acceleration =
          state.acceleration[joint] + clamp(wanted - state.acceleration[joint], stepLimits.jerk[joint]);
        next[joint] = state.position[joint] + state.velocity[joint] + acceleration;
      }
      candidate.copyFrom(state);
      candidate.push(next);
      const finding = clearance.checkStop(candidate);
      // The first refusal of a run and the state before it straddle the boundary.
      if (finding && tick > refusedAt + 100) {
        expect(oracle.slackM(stopFrom(candidate))).toBeLessThan(1e-5);
        expect(oracle.slackM(stopFrom(lastAccepted))).toBeGreaterThan(-2e-6);
        seen.edges++;
        seen.codes.add(finding.code);
      }
      if (finding) {
        refusedAt = tick;
        brakeStep(state, stepLimits, next);
      } else lastAccepted.copyFrom(candidate);
      state.push(next);
      if (tick % 50 === 0) expect(oracle.slackM([state.position])).toBeGreaterThan(-2e-6);
    }
    expect(seen.edges).toBeGreaterThan(25);
    expect([...seen.codes].sort()).toEqual(["COLLISION", "SELF_COLLISION"]);
  });

  it("names the pair, the distance and the clearance", () => {
    expect(move(overTable(), [0.4, 0, 0.02], [0.4, 0, 0]).finding).toMatchObject({
      code: "COLLISION",
      message: expect.stringMatching(
        /^(left|right) and table: (9\.9|10\.0) mm apart, the clearance is 10.0 mm$/,
      ),
      bound: 0.01,
    });
  });

  it("keeps the tool in the workspace on all six sides, and the robot out of a keep-out volume", () => {
    const centre: Vec3 = [0.4, 0, 0.2];
    const workspace = { min: [0.39, -0.01, 0.19], max: [0.41, 0.01, 0.21] } as const;
    for (const [axis, sign] of [0, 1, 2].flatMap((axis) => [
      [axis, 1],
      [axis, -1],
    ])) {
      const to = centre.with(axis, centre[axis] + sign * 0.02) as [number, number, number];
      const { finding, at } = move(new Clearance(arm, { ...worldOf(), workspace }, stepLimits), centre, to);
      expect(finding).toMatchObject({
        code: "WORKSPACE_LIMIT",
        subject: expect.stringContaining(`${sign > 0 ? "max" : "min"} ${"xyz"[axis]}`),
      });
      expect(sign * (toolAt(at)[axis] - centre[axis])).toBeCloseTo(0.0097, 3);
    }
    const clearance = new Clearance(arm, worldOf({ ...TABLE, keepOut: true }), stepLimits);
    clearance.configure([PRESS], null);
    expect(move(clearance, [0.4, 0, 0.02], [0.4, 0, 0]).finding?.code).toBe("KEEP_OUT");
  });

  it("refuses a state that is not finite", () => {
    const state = new MotionState(7);
    state.restAt(READY.with(2, Number.NaN));
    expect(overTable().checkStop(state)).toMatchObject({ code: "NON_FINITE", subject: "elbow" });
  });

  it("lets a touch go to its depth, and only slowly", () => {
    const clearance = overTable();
    clearance.configure([PRESS], null);
    const slow = move(clearance, [0.4, 0, 0.02], [0.4, 0, -0.01], 0.027);
    expect(slow.finding).toMatchObject({ code: "COLLISION", bound: -0.004 });
    expect(toolAt(slow.at)[2]).toBeCloseTo(-0.0037, 3);
    const fast = move(clearance, [0.4, 0, 0.02], [0.4, 0, -0.01], 0.033);
    expect(fast.finding).toMatchObject({ code: "TOUCH_SPEED_LIMIT", bound: 0.03 });
    expect(toolAt(fast.at)[2]).toBeCloseTo(0.0103, 3);
    expect(move(clearance, [0.4, 0, 0], [0.4, 0, 0.02], 0.1).finding).toBeNull();
  });

  it("checks a held part, but not against the hand that holds it", () => {
    const clearance = overTable();
    clearance.configure([], PEG);
    const { finding, at } = move(clearance, [0.4, 0, 0.06], [0.4, 0, 0.02]);
    expect(finding?.subject).toBe("peg and table");
    expect(toolAt(at)[2]).toBeCloseTo(0.05, 3);
    clearance.configure([], null);
    expect(move(clearance, [0.4, 0, 0.06], [0.4, 0, 0.02]).finding).toBeNull();
  });
});

describe("from outside a limit", () => {
  it.each([0.004, -0.003])("at %f m, slides and leaves but does not come back", (z) => {
    const clearance = overTable();
    expect(move(clearance, [0.4, 0, z], [0.42, 0, z]).finding).toBeNull();
    expect(move(clearance, [0.42, 0, z], [0.42, 0, 0.007]).finding).toBeNull();
    const back = move(clearance, [0.42, 0, 0.007], [0.42, 0, z]);
    expect(back.finding?.code).toBe("COLLISION");
    expect(toolAt(back.at)[2]).toBeGreaterThan(0.007 - GATE_TOLERANCE_M);
  });

  it("cannot creep inwards, however often it is configured", () => {
    const clearance = overTable();
    let z = 0.005;
    for (let attempt = 0; attempt < 20; attempt++) {
      clearance.configure([], null);
      z = toolAt(move(clearance, [0.4, 0, z], [0.4, 0, z - 1e-4], 0.001).at)[2];
    }
    expect(0.005 - z).toBeGreaterThan(GATE_TOLERANCE_M / 2);
    expect(0.005 - z).toBeLessThan(GATE_TOLERANCE_M + 1e-6);
  });

  it("pulls a peg straight out of a hole after the touch is withdrawn", () => {
    const walls = [-1, 1].flatMap((side) => [
      box("fixture", [0.4 + side * 0.031, 0, 0.015], [0.02, 0.05, 0.015]),
      box("fixture", [0.4, side * 0.031, 0.015], [0.05, 0.02, 0.015]),
    ]);
    const clearance = new Clearance(arm, worldOf(TABLE, ...walls), stepLimits);
    clearance.configure([{ ...PRESS, links: ["peg", "left", "right"], surfaces: ["table", "fixture"] }], PEG);
    expect(move(clearance, [0.4, 0, 0.09], [0.4, 0, 0.039]).finding).toBeNull();
    clearance.configure([], PEG);
    expect(move(clearance, [0.4, 0, 0.039], [0.401, 0, 0.039]).finding?.subject).toBe("peg and fixture");
    expect(move(clearance, [0.4, 0, 0.039], [0.4, 0, 0.09]).finding).toBeNull();
    expect(finish(clearance.sweep(flat(line([0.4, 0, 0.039], [0.4, 0, 0.09], 12)), 12))).toBeNull();
  });

  it("leaves a rest pose where links overlap, and returns only if it was taught", () => {
    const rest = Float64Array.of(0, 0.3, 2.7, 0, 0.75, 0, 0.02);
    expect(new Oracle(worldOf()).slackM([rest])).toBeLessThan(-0.015);
    const away = postureAt(0.4, 0, 0.2);
    const [out, back] = [densely([rest, away], 4e-4), densely([away, rest], 4e-4)];
    const approach = [...back.slice(0, -40), ...densely([back[back.length - 41], rest], 1e-5)];
    const taught = new Clearance(arm, worldOf(), stepLimits, { rest: [...rest] });
    const untaught = new Clearance(arm, worldOf(), stepLimits);
    for (const clearance of [taught, untaught]) {
      expect(play(clearance, [rest, rest, ...out]).finding).toBeNull();
      expect(finish(clearance.sweep(flat([rest, away]), 2))).toBeNull();
    }
    expect(play(taught, approach).finding).toBeNull();
    expect(finish(taught.sweep(flat([away, rest]), 2))).toBeNull();
    expect(play(untaught, approach).finding?.code).toBe("SELF_COLLISION");
    expect(finish(untaught.sweep(flat([away, rest]), 2))?.code).toBe("SELF_COLLISION");
    expect(finish(taught.sweep(flat([away, rest.with(2, 2.75)]), 2))?.code).toBe("SELF_COLLISION");
  });
});
