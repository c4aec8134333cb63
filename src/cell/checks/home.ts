import type { CellSettings } from "../../../actors/cell/cell.ts";
import { resolveWorld } from "../../../actors/cell/resolve-world.ts";
import { tooNear } from "../../../actors/geometry/clearance/findings.ts";
import type { PairCode } from "../../../actors/geometry/clearance/pair.ts";
import { PairList } from "../../../actors/geometry/clearance/pairs.ts";
import { Scene } from "../../../actors/geometry/clearance/scene.ts";
import type { RobotModel } from "../../../actors/geometry/model.ts";
import { type JointLimits, StepLimits } from "../../../actors/motion/limits.ts";
import type { Problems } from "../problem.ts";

const FIXES: Readonly<Record<PairCode, string>> = {
  COLLISION: "Move home clear of it, or teach this pose as robot.rest too.",
  SELF_COLLISION: "Move home, or list the two in robot.mayTouch if they touch by design.",
  KEEP_OUT: "Move home out of the keep-out volume.",
  WORKSPACE_LIMIT: "Move home, or widen world.workspace.",
};

/** Measures the pairs directly, since `Clearance` forgives whatever pose a motion starts from. */
export function* checkHomeIsClear(cell: CellSettings, model: RobotModel, limits: JointLimits): Problems {
  const { home, rest, rateHz } = cell.robot;
  if (rest?.every((value, index) => value === home[index])) return;
  const scene = new Scene(model, new StepLimits(limits, rateHz));
  const q = Float64Array.from(home);
  const nearestFirst = new PairList(scene, resolveWorld(cell), undefined).pairs
    .map((pair) => ({ pair, distanceM: pair.measure(q) }))
    .filter(({ pair, distanceM }) => distanceM < pair.requiredM)
    .sort((a, b) => a.distanceM - b.distanceM);
  for (const [code, fix] of Object.entries(FIXES)) {
    const worst = nearestFirst.find(({ pair }) => pair.code === code);
    if (!worst) continue;
    const { message } = tooNear(worst.pair, worst.distanceM, worst.pair.requiredM);
    yield { path: ["robot", "home"], message: `in this pose, ${message}. ${fix}` };
  }
}
