import { describe, expect, it } from "vitest";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { InverseKinematics } from "../../actors/geometry/ik.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import type { Pose, RobotModel, World } from "../../actors/geometry/model.ts";
import { type Plan, Planner } from "../../actors/geometry/planner.ts";
import { poseError } from "../../actors/geometry/pose.ts";
import { Random } from "../../actors/random.ts";
import { finish, type Work } from "../../actors/work.ts";
import type { Finding } from "../../machines/reasons.ts";
import {
  arm,
  armXml,
  box,
  densely,
  limits,
  limitsOf,
  loadXml,
  Oracle,
  pointingDown,
  postureAt,
  READY,
  stepLimits,
  TABLE,
  worldOf,
} from "./arm.ts";

function poseAt(q: ArrayLike<number>, model: RobotModel = arm): Pose {
  const kinematics = new Kinematics(model);
  kinematics.update(q);
  return kinematics.toolPose();
}

function miss(from: Pose, to: Pose): { metres: number; radians: number } {
  const error = new Float64Array(6);
  poseError(from, to, error);
  return { metres: Math.hypot(...error.subarray(0, 3)), radians: Math.hypot(...error.subarray(3)) };
}

function plannerIn(world: World): Planner {
  return new Planner(arm, limits, new Clearance(arm, world, stepLimits));
}

function cornersOf(work: Work<Plan | Finding>): Float64Array[] {
  const result = finish(work);
  if ("code" in result) throw new Error(result.message);
  return result.corners;
}

describe("inverse kinematics", () => {
  const out = new Float64Array(7);

  it("finds the solution next to its seed, and leaves the gripper", () => {
    const [ik, random] = [new InverseKinematics(arm, limits), new Random(7, "ik")];
    for (let trial = 0; trial < 100; trial++) {
      const q = READY.map((value, joint) => (joint === 6 ? value : value + random.uniform(-0.4, 0.4)));
      expect(finish(ik.solve(poseAt(q), READY, out))).toBeNull();
      expect(Math.max(...q.map((value, joint) => Math.abs(value - out[joint])))).toBeLessThan(1e-4);
    }
  });

  it("says how far out of reach or range a target is", () => {
    const stretched = [0, 0, 0, 0, 0, 0, 0];
    const tooHigh: Pose = { ...poseAt(stretched), position: [0, 0, poseAt(stretched).position[2] + 0.1] };
    const finding = finish(new InverseKinematics(arm, limits).solve(tooHigh, stretched.with(2, 0.5), out));
    expect(finding).toMatchObject({ code: "UNREACHABLE", value: expect.closeTo(0.1, 3) });
    const narrow = new InverseKinematics(arm, { ...limits, upper: limits.upper.with(0, 0.2) });
    expect(finish(narrow.solve(poseAt(READY.with(0, 0.5)), READY, out))?.code).toBe("UNREACHABLE");
    expect(out[0]).toBe(0.2);
  });

  it("refuses a swing of the wrist for a small move", () => {
    const [seed, swung] = [
      [0, 0.4, 1.5, 0, 0.01, 0, 0],
      [0, 0.4, 1.5, 1, 0.01, -1, 0],
    ];
    expect(finish(new InverseKinematics(arm, limits).solve(poseAt(swung), seed, out))).toMatchObject({
      code: "SINGULARITY",
      subject: "roll",
    });
  });

  it("gives a five-joint arm the position and the nearest orientation", async () => {
    const model = await loadXml(armXml(), { tool: "tip", joints: ["pan", "lift", "elbow", "flex", "spin"] });
    const [ik, q] = [new InverseKinematics(model, limitsOf(model, "")), new Float64Array(5)];
    const tilted: Pose = { position: [0.4, 0, 0.1], quaternion: [0, 0, Math.cos(0.15), Math.sin(0.15)] };
    expect(finish(ik.solve(tilted, [0.3, 0.4, 1.5, 1, 0.5], q))).toBeNull();
    expect(miss(poseAt(q, model), tilted)).toEqual({
      metres: expect.closeTo(0, 6),
      radians: expect.closeTo(0.3, 3),
    });
  });
});

describe("the planner", () => {
  const walled = worldOf(TABLE, box("wall", [0.45, 0, 0.2], [0.25, 0.002, 0.2]));
  const [start, goal] = [postureAt(0.35, -0.2, 0.05), pointingDown(0.35, 0.2, 0.05)];

  it("goes straight when nothing is in the way", () => {
    expect(
      cornersOf(plannerIn(worldOf(TABLE)).planTo(start, READY.with(6, 0), new Random(1, "plan"))),
    ).toEqual([start, Float64Array.from(READY)]);
  });

  it.each([1, 2, 3])("goes round a wall with room to spare, the same way each time (seed %i)", (seed) => {
    const corners = cornersOf(plannerIn(walled).planTo(start, goal, new Random(seed, "plan")));
    expect(corners[0]).toEqual(start);
    expect(miss(poseAt(corners[corners.length - 1]), goal).metres).toBeLessThan(1e-4);
    expect(new Oracle(walled).slackM(densely(corners, 0.01))).toBeGreaterThan(0.003);
    expect(corners.every((corner) => corner[6] === start[6])).toBe(true);
    expect(cornersOf(plannerIn(walled).planTo(start, goal, new Random(seed, "plan")))).toEqual(corners);
  });

  it("leaves a start that is too near the table", () => {
    const corners = cornersOf(
      plannerIn(walled).planTo(postureAt(0.35, -0.2, -0.002), goal, new Random(1, "plan")),
    );
    expect(new Oracle(walled).slackM(densely(corners, 0.01))).toBeGreaterThan(-0.0122);
  });

  it("says why there is no plan", () => {
    const plan = (target: Pose | number[]): Plan | Finding =>
      finish(plannerIn(walled).planTo(start, target, new Random(1, "plan")));
    expect(plan(pointingDown(0.4, 0, 0.1))).toMatchObject({
      code: "COLLISION",
      subject: expect.stringContaining("wall"),
    });
    expect(plan(pointingDown(2, 0, 0.1))).toMatchObject({ code: "UNREACHABLE" });
    expect(plan(READY.with(1, 2.5))).toMatchObject({ code: "POSITION_LIMIT", subject: "lift" });
    const panOnly = { ...limits, lower: [-1, ...start.subarray(1)], upper: [1, ...start.subarray(1)] };
    const stuck = new Planner(arm, panOnly, new Clearance(arm, walled, stepLimits));
    expect(finish(stuck.planTo(start, [...start.with(0, 0.6)], new Random(1, "plan")))).toMatchObject({
      code: "NO_PATH",
    });
  });

  it("keeps the tool on a straight line, unless something is on it", () => {
    const corners = cornersOf(plannerIn(worldOf(TABLE)).straightTo(start, goal, 0.01));
    for (const [index, corner] of corners.entries()) {
      const off = miss(poseAt(corner), pointingDown(0.35, -0.2 + (0.4 * index) / (corners.length - 1), 0.05));
      expect(off.metres + off.radians).toBeLessThan(1e-5);
    }
    expect(corners.length).toBeGreaterThan(40);
    expect(finish(plannerIn(walled).straightTo(start, goal, 0.01))).toMatchObject({ code: "COLLISION" });
  });

  it("refuses a straight line that passes a singularity", () => {
    const [from, to] = [
      [0, 0.4, 1.5, 0.05, 0.2, 0, 0],
      [0, 0.4, 1.5, -0.05, -0.2, 0, 0],
    ];
    expect(finish(plannerIn(worldOf()).straightTo(from, poseAt(to), 0.002))).toMatchObject({
      code: "SINGULARITY",
    });
  });
});
