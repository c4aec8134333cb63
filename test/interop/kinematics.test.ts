import { join } from "node:path";
import { expect, it } from "vitest";
import { Clearance } from "../../actors/geometry/clearance.ts";
import { Kinematics } from "../../actors/geometry/kinematics.ts";
import { StepLimits } from "../../actors/motion/limits.ts";
import { Random } from "../../actors/random.ts";
import { finish } from "../../actors/work.ts";
import { compileModel } from "../../src/model/compile.ts";
import { loadRobotModel } from "../../src/model/load-model.ts";
import { densely, flat, limitsOf, mujoco, randomPosture, worldOf } from "../geometry/arm.ts";

const shared = process.env.REINS_SHARED;

it("places and sweeps the SO-101's meshes as MuJoCo does", async ({ skip }) => {
  if (!shared) return skip("REINS_SHARED is not set, so there is no SO-101 model to read.");
  const file = join(shared, "robots/so101/so101_new_calib.xml");
  const [robot, model] = [await loadRobotModel({ file, tool: "gripperframe" }), await compileModel(file)];
  const [data, witness, limits] = [
    new mujoco.MjData(model),
    new mujoco.DoubleBuffer(6),
    limitsOf(robot, "gripper"),
  ];
  const bodyOf = Array.from<number>(model.geom_bodyid);
  const geoms = [...bodyOf.keys()].filter((geom) => model.geom_contype[geom]);
  const pairs = geoms.flatMap((a) => geoms.filter((b) => bodyOf[a] > bodyOf[b] + 1).map((b) => [a, b]));
  const nearestM = (q: Float64Array): number => {
    data.qpos.set(q);
    mujoco.mj_kinematics(model, data);
    return Math.min(...pairs.map(([a, b]) => mujoco.mj_geomDistance(model, data, a, b, 0.01, witness)));
  };
  const [kinematics, random] = [new Kinematics(robot), new Random(1, "so101")];
  const clearance = new Clearance(robot, worldOf(), new StepLimits(limits, 1000));
  const seen = { accepted: 0, refused: 0 };
  while (seen.accepted + seen.refused < 60) {
    const ends = [randomPosture(random, limits), randomPosture(random, limits)];
    if (nearestM(ends[0]) < 0.007) continue;
    kinematics.update(ends[0]);
    for (let axis = 0; axis < 3; axis++)
      expect(kinematics.toolPosition[axis]).toBeCloseTo(data.site_xpos[3 + axis], 9);
    const finding = finish(clearance.sweep(flat(ends), 2));
    const leastM = Math.min(...densely(ends, 0.02).map(nearestM));
    if (finding) expect(leastM).toBeLessThan(0.0061);
    else expect(leastM).toBeGreaterThan(0.006 - 2e-5);
    seen[finding ? "refused" : "accepted"]++;
  }
  expect(Math.min(seen.accepted, seen.refused)).toBeGreaterThan(4);
});
