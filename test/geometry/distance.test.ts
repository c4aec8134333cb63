import { expect, it } from "vitest";
import { Convex } from "../../actors/geometry/distance/convex.ts";
import { Gap } from "../../actors/geometry/distance/gap.ts";
import { Hull } from "../../actors/geometry/distance/hull.ts";
import { DistanceSolver } from "../../actors/geometry/distance/solver.ts";
import type { Pose, Shape } from "../../actors/geometry/model.ts";
import { IDENTITY_POSE, quaternionFromRotationVector } from "../../actors/geometry/pose.ts";
import { transformOf } from "../../actors/geometry/transform.ts";
import { Random } from "../../actors/random.ts";
import { geomXml, mujoco } from "./arm.ts";

function pebble(count: number): number[] {
  const random = new Random(3, "pebble");
  return Array.from({ length: count }).flatMap(() => {
    const point = [random.normal(), random.normal(), random.normal()];
    return point.map((value, axis) => (0.02 * (axis + 2) * value) / Math.hypot(...point));
  });
}

const SHAPES: Shape[] = [
  { kind: "sphere", radiusM: 0.04 },
  { kind: "capsule", radiusM: 0.02, halfLengthM: 0.07 },
  { kind: "cylinder", radiusM: 0.04, halfLengthM: 0.05 },
  { kind: "box", halfSizeM: [0.03, 0.05, 0.08] },
  { kind: "hull", vertices: pebble(60) },
  { kind: "plane" },
];
const solver = new DistanceSolver();

function gapOf(first: Shape, second: Shape, pose: Pose): Gap {
  const gap = new Gap(Convex.of(first), Convex.of(second));
  gap.transform.set(transformOf(pose));
  solver.solve(gap);
  return gap;
}

const pairs = SHAPES.slice(0, -1).flatMap((first, i) => SHAPES.slice(i).map((second) => ({ first, second })));

it.each(pairs)("measures a $first.kind against a $second.kind as MuJoCo does", ({ first, second }) => {
  const geom = (shape: Shape): string =>
    shape.kind === "hull" ? '<geom type="mesh" mesh="pebble"/>' : geomXml({ shape, pose: IDENTITY_POSE });
  const model = mujoco.MjModel.from_xml_string(`<mujoco><option ccd_tolerance="1e-9" ccd_iterations="200"/>
    <asset><mesh name="pebble" vertex="${pebble(60).join(" ")}"/></asset>
    <worldbody>${geom(second)}<body><freejoint/>${geom(first)}</body></worldbody></mujoco>`);
  const [data, witness, random] = [
    new mujoco.MjData(model),
    new mujoco.DoubleBuffer(6),
    new Random(2, "poses"),
  ];
  const draw = (size: number): [number, number, number] => [
    random.normal(size),
    random.normal(size),
    random.normal(size),
  ];
  const seen = { apart: 0, overlapping: 0 };
  for (let trial = 0; trial < 300; trial++) {
    const pose = { position: draw(0.07), quaternion: quaternionFromRotationVector(draw(2)) };
    data.qpos.set([...pose.position, ...pose.quaternion]);
    mujoco.mj_kinematics(model, data);
    const theirsM = mujoco.mj_geomDistance(model, data, 0, 1, 1, witness);
    if (theirsM < -0.015) continue;
    seen[theirsM > 0 ? "apart" : "overlapping"]++;
    expect(Math.abs(gapOf(first, second, pose).atLeastM - theirsM)).toBeLessThan(theirsM > 0 ? 1e-6 : 1e-5);
  }
  expect(Math.min(seen.apart, seen.overlapping)).toBeGreaterThan(10);
});

it.each([
  ["boxes face to face", 3, 3, [0.07, 0, 0], 0.01],
  ["boxes that just touch", 3, 3, [0.06, 0.01, 0], 0],
  ["boxes in the same place", 3, 3, [0, 0, 0], -0.06],
  ["spheres in the same place", 0, 0, [0, 0, 0], -0.08],
  ["cylinders end to end", 2, 2, [0, 0, 0.098], -0.002],
  ["cylinders side by side", 2, 2, [0.06, 0.08, 0], 0.02],
  ["a cylinder standing in a box", 2, 3, [0, 0, 0.127], -0.003],
  ["parallel capsules", 1, 1, [0.05, 0, 0.01], 0.01],
] as const)("measures %s", (_, first, second, position, expectedM) => {
  expect(gapOf(SHAPES[first], SHAPES[second], { ...IDENTITY_POSE, position }).atLeastM).toBeCloseTo(
    expectedM,
    7,
  );
});

it("finds the farthest of a thousand vertices in any direction", () => {
  const [vertices, random, out] = [pebble(1000), new Random(4, "directions"), new Float64Array(3)];
  const hull = new Hull(vertices);
  for (let trial = 0; trial < 1000; trial++) {
    // Whole numbers land on the borders between cells.
    const d = out.map(() => (trial % 2 ? random.normal() : Math.round(random.normal(2))));
    const score = (v: ArrayLike<number>, at: number): number =>
      d[0] * v[at] + d[1] * v[at + 1] + d[2] * v[at + 2];
    hull.support(d, out);
    expect(score(out, 0)).toBeCloseTo(
      Math.max(...Array.from({ length: 1000 }, (_, i) => score(vertices, 3 * i))),
      14,
    );
  }
});
