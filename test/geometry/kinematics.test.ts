import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import {
  composePoses,
  IDENTITY_POSE,
  invertPose,
  poseError,
  quaternionFromRotationVector,
  quaternionFromRpy,
  rotateVector,
} from "../../actors/geometry/pose.ts";
import { TwistSolver } from "../../actors/geometry/twist.ts";
import { Random } from "../../actors/random.ts";
import { loadRobotModel } from "../../src/model/load-model.ts";
import { arm, armXml, loadXml, mujoco, Oracle, READY, randomPosture, worldOf } from "./arm.ts";

function worstError(a: ArrayLike<number>, b: ArrayLike<number>): number {
  expect(a.length).toBe(b.length);
  return Math.max(...Array.from(a, (value, i) => Math.abs(value - b[i])));
}

describe("kinematics", () => {
  it("agrees with MuJoCo on every link, the tool and its Jacobian", () => {
    const [oracle, kinematics, random] = [new Oracle(worldOf()), new Kinematics(arm), new Random(1, "fk")];
    const [linear, angular] = [new mujoco.DoubleBuffer(24), new mujoco.DoubleBuffer(24)];
    const jacobian = new Float64Array(42);
    for (let trial = 0; trial < 100; trial++) {
      const q = randomPosture(random);
      const { model, data } = oracle;
      kinematics.update(q);
      kinematics.jacobian(jacobian);
      oracle.place(q);
      mujoco.mj_comPos(model, data);
      mujoco.mj_jacSite(model, data, linear, angular, 0);
      const theirs = [...linear.GetView(), ...angular.GetView()].filter((_, i) => i % 8 < 7);
      const origins = arm.links.flatMap((_, link) => [...kinematics.linkTransform(link).subarray(9)]);
      const rotation: Float64Array = data.site_xmat;
      expect(worstError(origins, data.xpos.subarray(3))).toBeLessThan(1e-9);
      expect(worstError(kinematics.toolPosition, data.site_xpos)).toBeLessThan(1e-9);
      expect(worstError(kinematics.toolRotation, rotation)).toBeLessThan(1e-9);
      expect(worstError(jacobian, theirs)).toBeLessThan(1e-9);
      const turned = rotateVector(kinematics.toolPose().quaternion, [1, 2, 0]);
      expect(
        worstError(
          turned,
          [0, 3, 6].map((row) => rotation[row] + 2 * rotation[row + 1]),
        ),
      ).toBeLessThan(1e-9);
    }
  });

  it("solves for a twist, and stays bounded at a singularity", () => {
    const [kinematics, jacobian, step] = [new Kinematics(arm), new Float64Array(42), new Float64Array(7)];
    const solveAt = (q: number[], twist: number[]): number[] => {
      kinematics.update(q);
      kinematics.jacobian(jacobian);
      new TwistSolver(7).solve(jacobian, twist, step);
      return twist.map((_, row) =>
        step.reduce((sum, value, joint) => sum + value * jacobian[7 * row + joint], 0),
      );
    };
    const twist = [0.01, -0.02, 0.03, 0.1, 0, -0.1];
    expect(worstError(solveAt(READY, twist), twist)).toBeLessThan(1e-4);
    solveAt([0, 0, 0.001, 0, 0, 0, 0], [0, 0, 0.01, 0, 0, 0]);
    expect(Math.hypot(...step)).toBeLessThanOrEqual(1);
  });
});

describe("poses", () => {
  it("turns by roll, then pitch, then yaw, about fixed axes", () => {
    const quarter = Math.PI / 2;
    expect(
      worstError(rotateVector(quaternionFromRpy([quarter, quarter, quarter]), [1, 2, 3]), [3, 2, -1]),
    ).toBeLessThan(1e-12);
  });

  it("gives the error in the base frame, the short way round, and inverts", () => {
    const from = { position: [1, 2, 3], quaternion: quaternionFromRpy([0.3, -1, 2]) } as const;
    const turned = composePoses(
      { ...IDENTITY_POSE, quaternion: quaternionFromRotationVector([0, 0, 4]) },
      from,
    );
    const error = new Float64Array(6);
    poseError(from, { ...turned, position: [2, 2, 2] }, error);
    expect(worstError(error, [1, 0, -1, 0, 0, 4 - 2 * Math.PI])).toBeLessThan(1e-12);
    poseError(composePoses(from, invertPose(from)), IDENTITY_POSE, error);
    expect(Math.hypot(...error)).toBeLessThan(1e-12);
  });
});

describe("loading a model", () => {
  it("leaves out mimics, scenery, visual geoms and the inside of a mesh", async () => {
    const model = await loadXml(
      armXml('<geom size="1"/><body name="cube"><freejoint/><geom size="1"/></body>'),
      { tool: "tip" },
    );
    expect(model).toEqual(arm);
    expect(model.joints.map(({ name }) => name)).toEqual([
      "pan",
      "lift",
      "elbow",
      "roll",
      "flex",
      "spin",
      "grip",
    ]);
    expect(model.links[6].solids).toMatchObject([{ shape: { kind: "hull", vertices: { length: 24 } } }]);
  });

  it("takes joints in the order given, and either end of a mimic", async () => {
    const model = await loadXml(armXml(), { tool: "hand", joints: ["mirror", "pan"] });
    expect(model.joints[0]).toEqual({ name: "mirror", kind: "slide", lower: null, upper: null });
    expect(model.links.map(({ joint }) => joint?.source)).toEqual([
      undefined,
      1,
      ...Array(5).fill(undefined),
      0,
      0,
    ]);
    expect(model.links[7].joint?.multiplier).toBe(-1);
  });

  it("names the choices when a name is unknown", async () => {
    await expect(loadXml(armXml(), { tool: "tcp" })).rejects.toThrow(/no tool frame "tcp".*hand.*tip/);
    await expect(loadXml(armXml(), { tool: "tip", joints: ["knee"] })).rejects.toThrow(/"knee".*pan, lift/);
    await expect(loadXml(armXml(), { tool: "tip", mayTouch: [["hand", "foot"]] })).rejects.toThrow(
      /"foot".*base/,
    );
    await expect(loadXml("<mujoco><arm/></mujoco>", { tool: "tip" })).rejects.toThrow(
      /robot.xml.*unrecognized element/,
    );
  });

  it("follows includes and mesh folders, and splits a body with two joints", async () => {
    const folder = mkdtempSync(join(tmpdir(), "reins-model-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    mkdirSync(join(folder, "parts"));
    const files = {
      "robot.xml": '<mujoco><compiler meshdir="parts"/><include file="parts/body.xml"/></mujoco>',
      "parts/body.xml": `<mujoco><asset><mesh file="wedge.obj"/></asset><contact><exclude body1="a" body2="b"/></contact><worldbody>
        <body name="a"><joint/><joint type="slide" axis="1 0 0"/><geom type="mesh" mesh="wedge"/><body name="b"/></body></worldbody></mujoco>`,
      "parts/wedge.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    const model = await loadRobotModel({ file: join(folder, "robot.xml"), tool: "b" });
    const kinematics = new Kinematics(model);
    kinematics.update([Math.PI / 2, 2]);
    expect(worstError(kinematics.toolPosition, [0, 2, 0])).toBeLessThan(1e-12);
    expect(model.excludedPairs).toEqual([["a", "b"]]);
  });
});
