import { describe, expect, it } from "vitest";
import { rowsOf } from "../../actors/geometry/clearance/joint-box.ts";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import type { Touch } from "../../actors/geometry/model.ts";
import { MotionState } from "../../actors/motion/state.ts";
import { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import {
  arm,
  box,
  densely,
  flat,
  line,
  Oracle,
  postureAt,
  randomPosture,
  stepLimits,
  TABLE,
  worldOf,
} from "./arm.ts";

const PRESS: Touch = { links: ["left", "right"], surfaces: ["table"], depthM: 0.004, speedMps: 0.03 };

function overTable(...touches: Touch[]): Clearance {
  const clearance = new Clearance(arm, worldOf(TABLE), stepLimits);
  clearance.configure(touches, null);
  return clearance;
}

function toolPath(points: Float64Array): number[][] {
  const kinematics = new Kinematics(arm);
  return rowsOf(points, points.length / 7, 7).map((q) => {
    kinematics.update(q);
    return [...kinematics.toolPosition];
  });
}

describe("sweeping a path", () => {
  it("agrees with MuJoCo's dense samples among thin obstacles", () => {
    const world = worldOf(
      TABLE,
      box("sheet", [0.3, 0.2, 0.3], [0.2, 0.0005, 0.3]),
      ...[-0.35, -0.15, 0.15, 0.35].map((x) => box("wire", [x, -0.2, 0.5], [0.001, 0.001, 0.5])),
    );
    const [clearance, oracle, random] = [
      new Clearance(arm, world, stepLimits),
      new Oracle(world),
      new Random(6, "paths"),
    ];
    const seen = { accepted: 0, refused: 0, onlyBetweenPoints: 0 };
    while (seen.accepted + seen.refused < 120) {
      const points = [randomPosture(random)];
      if (oracle.slackM(points) < 0.002) continue;
      for (let i = 0; i < 2; i++)
        points.push(
          points[i].map((value, joint) =>
            joint === 6 ? random.uniform(0, 0.04) : value + random.normal(joint === 0 ? 0.7 : 0.2),
          ),
        );
      const finding = finish(clearance.sweep(flat(points), 3));
      const free = points.slice(0, finding?.index);
      expect(oracle.slackM(densely(free, 0.008))).toBeGreaterThan(0.001 - 2e-5);
      seen[finding ? "refused" : "accepted"]++;
      if (!finding) continue;
      expect(oracle.slackM(densely(points.slice(finding.index - 1, finding.index + 1), 0.008))).toBeLessThan(
        0.0011,
      );
      if (oracle.slackM([points[finding.index]]) > 0.002) seen.onlyBetweenPoints++;
    }
    expect(Math.min(seen.accepted, seen.refused)).toBeGreaterThan(25);
    expect(seen.onlyBetweenPoints).toBeGreaterThan(5);
  });

  it("asks a millimetre more than the gate, unless it starts with less", () => {
    expect(finish(overTable().sweep(flat(line([0.4, 0, 0.03], [0.4, 0, 0.0112], 5)), 5))).toBeNull();
    expect(finish(overTable().sweep(flat(line([0.4, 0, 0.03], [0.4, 0, 0.0105], 5)), 5))).toMatchObject({
      index: 4,
      message: expect.stringContaining(
        "10.5 mm apart, the clearance is 10.0 mm, and a path keeps 1.0 mm to spare",
      ),
    });
    expect(finish(overTable().sweep(flat(line([0.4, 0, 0.0105], [0.45, 0, 0.0105], 20)), 20))).toBeNull();
  });

  it("slides far with nothing to spare, in bounded work and short slices", () => {
    const start = postureAt(0.4, 0, 0.002);
    const work = overTable().sweep(flat([start, start.with(0, 2.5)]), 2);
    const slices: number[] = [];
    let step = work.next();
    for (; !step.done; step = work.next()) slices.push(step.value);
    expect(step.value).toBeNull();
    expect(Math.max(...slices)).toBeLessThan(50);
    expect(slices.length).toBeLessThan(200);
  });

  it("sees a swing dip between two points that are both clear", () => {
    const hanging = Float64Array.of(0, 1.2, Math.PI - 1.2, 0, 0, 0, 0.02);
    const lowestM = toolPath(hanging)[0][2];
    const swing = flat([hanging.with(2, hanging[2] - 0.3), hanging.with(2, hanging[2] + 0.2)]);
    const sweepOver = (gapM: number): string | undefined => {
      const floor = box("floor", [0.4, 0, lowestM - gapM - 0.01], [0.3, 0.3, 0.01]);
      return finish(new Clearance(arm, worldOf(floor), stepLimits).sweep(swing, 2))?.code;
    };
    expect(sweepOver(0.0108)).toBe("COLLISION");
    expect(sweepOver(0.0113)).toBeUndefined();
  });

  it("does not let a pair that has parted come back", () => {
    const points = [...line([0.4, 0, 0.002], [0.4, 0, 0.008], 4), postureAt(0.4, 0, 0.005)];
    expect(finish(overTable().sweep(flat(points), 5))).toMatchObject({ code: "COLLISION", index: 4 });
  });

  it("refuses a point that is not finite", () => {
    const start = postureAt(0.4, 0, 0.2);
    expect(finish(overTable().sweep(flat([start, start.with(1, Number.NaN)]), 2))).toMatchObject({
      code: "NON_FINITE",
      index: 1,
    });
  });
});

describe("bending a path", () => {
  const dive = (): Float64Array => flat(line([0.35, 0, 0.03], [0.45, 0.05, -0.04], 40));

  it.each([
    ["the clearance", [], 0.0115],
    ["a touch's depth", [PRESS], -0.0025],
  ])("slides a target that lies through the table along %s", (_, touches, heightM) => {
    const [clearance, points] = [overTable(...touches), dive()];
    const bend = finish(clearance.bend(points, 40, 0.3));
    expect(bend).toMatchObject({ refused: false, binding: { code: "COLLISION" } });
    expect(bend.distanceRad).toBe(Math.max(...dive().map((value, i) => Math.abs(value - points[i]))));
    expect(finish(clearance.sweep(points, 40))).toBeNull();
    const [asked, bent] = [toolPath(dive()), toolPath(points)];
    expect(bent[0]).toEqual(asked[0]);
    expect(Math.abs(bent[39][2] - heightM)).toBeLessThan(0.001);
    expect(Math.hypot(bent[39][0] - 0.45, bent[39][1] - 0.05)).toBeLessThan(0.005);
    const kinksM = bent.slice(2).map((point, i) => Math.abs(point[2] - 2 * bent[i + 1][2] + bent[i][2]));
    expect(Math.max(...kinksM)).toBeLessThan(0.0015);
  });

  it("refuses beyond its bound and leaves the points alone, as it does free ones", () => {
    const points = dive();
    expect(finish(overTable().bend(points, 40, 0.02))).toMatchObject({
      refused: true,
      binding: { code: "COLLISION" },
    });
    expect(points).toEqual(dive());
    expect(finish(overTable().bend(points, 8, 0.02))).toEqual({
      distanceRad: 0,
      binding: null,
      refused: false,
    });
    expect(points).toEqual(dive());
  });

  it("holds a pair that starts too near at its distance", () => {
    const [clearance, points] = [overTable(), flat(line([0.4, 0, 0.004], [0.45, 0, -0.01], 20))];
    expect(finish(clearance.bend(points, 20, 0.3)).refused).toBe(false);
    expect(finish(clearance.sweep(points, 20))).toBeNull();
    expect(toolPath(points)[19][2]).toBeCloseTo(0.004, 3);
  });
});

describe("speed caps", () => {
  const caps = new Float64Array(21);

  it("slow the tool to its limit", () => {
    const points = flat(line([0.3, 0, 0.2], [0.5, 0, 0.2], 21));
    expect(finish(overTable().speedCaps(points, 21, 0.02, 0.6, caps))).toBeNull();
    expect(Math.min(...caps)).toBe(1);
    expect(finish(overTable().speedCaps(points, 21, 0.02, 0.25, caps))).toMatchObject({
      code: "TOOL_SPEED_LIMIT",
      bound: 0.25,
    });
    for (const cap of caps) expect(cap).toBeCloseTo(0.5, 3);
  });

  it.each([
    ["descent", line([0.4, 0, 0.06], [0.4, 0, 0], 21), false],
    ["slide", line([0.5, 0.1, 0], [0.3, -0.1, 0], 21), true],
  ])("slow a %s to a speed that the gate accepts, and over half its limit", (_, rows, startsNear) => {
    const [clearance, state] = [overTable(PRESS), new MotionState(7)];
    const gateAt = (index: number, rate: number): string | undefined => {
      state.restAt(rows[index].map((value, joint) => (value + rows[index - 1][joint]) / 2));
      state.velocity.set(rows[index].map((value, joint) => (rate * (value - rows[index - 1][joint])) / 20));
      return clearance.checkStop(state)?.code;
    };
    expect(finish(clearance.speedCaps(flat(rows), 21, 0.02, Infinity, caps))?.code).toBe("TOUCH_SPEED_LIMIT");
    expect(caps[0] < 1).toBe(startsNear);
    expect(gateAt(19, 2 * caps[19])).toBe("TOUCH_SPEED_LIMIT");
    for (let index = 1; index < 21; index++) expect(gateAt(index, caps[index])).toBeUndefined();
  });
});
